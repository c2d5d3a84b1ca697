#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::test {

using Texts = std::vector<std::string>;

inline Table read_all(const Texts& paths, ColumnKind kind = ColumnKind::inferred,
                      const ReadOptions& options = {}) {
  const DataFiles files(Communicator::world(), paths, options);
  std::vector<ColumnRequest> requests;
  for (const std::string& name : files.column_names()) requests.push_back({name, kind});
  return files.read(requests);
}

/// All ranks' rows. Text is in angle brackets, so that it differs from a number.
inline Texts cells_of(const Column& column) {
  Texts cells;
  for (const double value : column.values) {
    cells.push_back(column.is_text && !is_missing(value) ? "<" + column.spell(value) + ">"
                                                         : column.spell(value));
  }
  return Communicator::world().concatenate(cells);
}

/// "a: 1 2 | b: <x> _", where _ is a missing value.
inline std::string show(const Table& table) {
  std::string shown;
  for (const Column& column : table.columns) {
    shown += (shown.empty() ? "" : " | ") + column.name + ":";
    for (const std::string& cell : cells_of(column)) shown += " " + (cell.empty() ? "_" : cell);
  }
  return shown;
}

/// The message of the error that `work` throws, which must have `status`.
template <class Work>
std::string failure_of(Work work, ExitStatus status = ExitStatus::bad_input) {
  try {
    work();
  } catch (const Error& error) {
    CHECK(error.status() == status);
    return error.what();
  }
  return "no error";
}

inline std::string refusal(const Texts& paths, ColumnKind kind = ColumnKind::inferred,
                           const ReadOptions& options = {}) {
  return failure_of([&] { read_all(paths, kind, options); });
}

/// A file's content, and what `show` gives for it or what its refusal mentions.
using Cases = std::vector<std::pair<std::string, std::string>>;

inline void check_tables(const Cases& cases, ColumnKind kind = ColumnKind::inferred,
                         const ReadOptions& options = {}) {
  const ScratchFolder folder;
  for (const auto& [content, expected] : cases) {
    CAPTURE(content);
    CHECK(show(read_all({folder.write("t.csv", content)}, kind, options)) == expected);
  }
}

inline void check_refusals(const Cases& cases, ColumnKind kind = ColumnKind::inferred,
                           const ReadOptions& options = {}) {
  const ScratchFolder folder;
  for (const auto& [content, expected] : cases) {
    CAPTURE(content.substr(0, 100));
    CHECK_THAT(refusal({folder.write("t.csv", content)}, kind, options), mentions(expected));
  }
}

inline std::string fixture(const std::string& name) { return WEARCAST_TESTS_DIR "/io/fixtures/" + name; }

}  // namespace wearcast::test
