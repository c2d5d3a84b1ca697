#include "wearcast/io/read.hpp"

#include <algorithm>
#include <utility>

#include "io/libsvm.hpp"
#include "io/listing.hpp"
#include "io/matching.hpp"
#include "io/readers.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast {
namespace io {
namespace {

/// Gives every rank the sources that only rank 0 has.
std::vector<Source> broadcast(const Communicator& comm, const std::vector<Source>& originals) {
  struct Fixed {
    std::ptrdiff_t columns;
    Format format;
    Dialect dialect;
    std::int64_t rows;
  };
  std::vector<Fixed> fixed;
  std::vector<std::string> texts;
  std::vector<std::uint8_t> flags;
  for (const Source& source : originals) {
    fixed.push_back({std::ssize(source.names), source.format, source.dialect, source.rows});
    texts.push_back(source.path);
    texts.insert(texts.end(), source.names.begin(), source.names.end());
    flags.insert(flags.end(), source.declared_text.begin(), source.declared_text.end());
  }
  texts = comm.concatenate(texts);
  flags = comm.concatenate(flags);

  std::vector<Source> sources;
  auto text = texts.begin();
  auto flag = flags.begin();
  for (const auto& [columns, format, dialect, rows] : comm.concatenate(fixed)) {
    sources.push_back({*text, {text + 1, text + 1 + columns}, format, dialect, rows, {flag, flag + columns}});
    text += 1 + columns;
    flag += columns;
  }
  return sources;
}

/// The table without its columns.
Table place_rows(const Communicator& comm, std::span<const Source> sources,
                 std::span<const RowIndex> indices) {
  Table table;
  std::int64_t total = 0;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    table.files.push_back({sources[file].path, total});
    total += indices[file].rows;
  }
  if (total == 0) {
    throw input_error("There are no rows in {}{}, only column names.", sources[0].path,
                      sources.size() > 1 ? " or the other files" : "");
  }
  table.share = Share::of(total, comm);
  return table;
}

struct PendingColumn {
  std::vector<std::size_t> positions;
  ColumnBuilder builder;
  bool needs_rows = true;
};

/// Sets this rank's rows of the columns that need them, and the table's lines. Returns the first malformed
/// line.
Fault read_share(std::span<const Source> sources, std::span<const RowIndex> indices,
                 std::span<PendingColumn> columns, Table& table) {
  Fault fault;
  table.lines.clear();
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const std::int64_t file_start = table.files[file].first_row;
    const std::int64_t first = std::max(file_start, table.share.first_row);
    const std::int64_t end = std::min(file_start + indices[file].rows, table.share.end_row());
    if (first >= end) continue;
    const FileRows rows{
        first - file_start,
        {static_cast<std::size_t>(first - table.share.first_row), static_cast<std::size_t>(end - first)}};
    std::vector<Target> targets;
    for (PendingColumn& column : columns) {
      if (column.needs_rows) targets.push_back({column.positions[file], &column.builder});
    }
    if (sources[file].format == Format::hdf5) {
      read_hdf5_rows(sources[file], rows, targets);
      continue;
    }
    const TextNotes notes = read_text_rows(sources[file], indices[file], rows, targets);
    for (const auto& [row, line] : notes.anchors) table.lines.push_back({file_start + row, line});
    fault.merge(notes.fault);
  }
  return fault;
}

}  // namespace
}  // namespace io

DataFiles::DataFiles(const Communicator& comm, const std::vector<std::string>& paths,
                     const ReadOptions& options)
    : comm_(comm) {
  std::vector<io::Source> sources;
  comm.together([&] {
    if (!comm.is_root()) return;
    for (const std::string& path : io::list_data_files(paths))
      sources.push_back(io::inspect_file(path, options.skip));
  });
  sources = io::broadcast(comm, sources);
  libsvm_ = io::settle_libsvm(comm, sources, options.libsvm);
  sources_ = std::make_shared<const std::vector<io::Source>>(std::move(sources));
  column_names_ = io::all_column_names(*sources_);
}

const std::string& DataFiles::first_path() const { return sources_->front().path; }

Table DataFiles::read(const std::vector<ColumnRequest>& columns) const {
  std::vector<io::MatchedColumn> matches = io::match_columns(*sources_, columns);
  const std::vector<io::RowIndex> indices = io::index_rows(comm_, *sources_);
  Table table = io::place_rows(comm_, *sources_, indices);
  const double cells = static_cast<double>(table.share.total_rows) * static_cast<double>(matches.size());
  memory_limit(comm_).require(cells * sizeof(double) / comm_.size(), "The data alone");

  std::vector<io::PendingColumn> pending;
  pending.reserve(matches.size());
  for (auto& [request, positions] : matches)
    pending.push_back({std::move(positions), {request, table.share.rows}});
  io::Fault fault;
  comm_.together([&] { fault = io::read_share(*sources_, indices, pending, table); });
  for (io::PendingColumn& column : pending) {
    column.needs_rows = column.builder.settle(comm_);
    fault.merge(column.builder.fault());
  }
  comm_.together([&] {
    if (fault) throw input_error("{}{}", table.locate(fault.row), fault.text);
    if (std::ranges::any_of(pending, &io::PendingColumn::needs_rows)) {
      io::read_share(*sources_, indices, pending, table);
    }
  });
  for (io::PendingColumn& column : pending) table.columns.push_back(std::move(column.builder).finish(comm_));
  return table;
}

}  // namespace wearcast
