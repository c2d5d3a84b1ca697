#include "selection/units.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <unordered_map>

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// Names are only built where `continues(previous row, row)` is false, since a unit's rows mostly stand
/// together.
template <class Continues, class Name>
Column name_units(const Communicator& comm, const RowMask& rows, Continues continues, Name name_of) {
  Column units{.values = Buffer<double>(rows.size(), kMissing), .is_text = true};
  comm.together([&] {
    std::unordered_map<std::string, std::size_t> known;
    std::optional<std::size_t> previous;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] == 0) continue;
      if (previous && continues(*previous, row)) {
        units.values[row] = units.values[*previous];
      } else {
        const auto [entry, is_new] = known.try_emplace(name_of(row), known.size());
        if (is_new) units.levels.push_back(entry->first);
        units.values[row] = static_cast<double>(entry->second);
      }
      previous = row;
    }
  });
  share_levels(comm, units);
  return units;
}

}  // namespace

Column units_by_columns(const Communicator& comm, const Table& table, const RowMask& rows,
                        std::span<const std::string> columns) {
  std::vector<const Column*> keys;
  for (const std::string& name : columns) keys.push_back(&table.column(name));
  const auto continues = [&](std::size_t previous, std::size_t row) {
    return std::ranges::all_of(keys,
                               [&](const Column* key) { return key->values[previous] == key->values[row]; });
  };
  return name_units(comm, rows, continues, [&](std::size_t row) {
    std::string name;
    for (const Column* key : keys) {
      if (is_missing(key->values[row])) {
        throw input_error("{}, column \"{}\": the cell is empty, so the row's fold cannot be told.",
                          table.locate(row), key->name);
      }
      if (!name.empty()) name += '/';
      for (const char letter : key->spell(key->values[row])) {
        if (keys.size() > 1 && (letter == '/' || letter == '\\')) name += '\\';
        name += letter;
      }
    }
    return name;
  });
}

Column units_by_file(const Communicator& comm, const Table& table, const RowMask& rows) {
  // Without their folders where that tells them apart, so that results do not depend on where the data lies.
  std::vector<std::string> names;
  for (const SourceFile& file : table.files) names.push_back(std::filesystem::path(file.path).filename());
  if (std::set(names.begin(), names.end()).size() < names.size()) {
    // A file that is given twice stays one unit, however its path is spelled.
    std::map<std::filesystem::path, std::string> first_spellings;
    std::ranges::transform(table.files, names.begin(), [&](const SourceFile& file) {
      std::error_code problem;
      const std::filesystem::path path = std::filesystem::canonical(file.path, problem);
      return problem ? file.path : first_spellings.try_emplace(path, file.path).first->second;
    });
  }
  const auto continues = [&](std::size_t previous, std::size_t row) {
    return table.file_of(previous) == table.file_of(row);
  };
  return name_units(comm, rows, continues, [&](std::size_t row) { return names[table.file_of(row)]; });
}

}  // namespace wearcast
