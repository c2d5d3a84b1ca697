#include "wearcast/dataset/units.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/tools.hpp"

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
                        std::span<const std::string> columns, bool allows_gaps) {
  std::vector<const Column*> keys;
  for (const std::string& name : columns) keys.push_back(&table.column(name));
  const auto continues = [&](std::size_t previous, std::size_t row) {
    return std::ranges::all_of(keys,
                               [&](const Column* key) { return key->values[previous] == key->values[row]; });
  };
  return name_units(comm, rows, continues, [&](std::size_t row) {
    std::string name;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const Column* key = keys[i];
      if (is_missing(key->values[row]) && !allows_gaps) {
        throw input_error(
            "{}, column \"{}\": the cell is empty, so the row cannot be assigned to a tool or fold.",
            table.locate(row), key->name);
      }
      append_name_part(name, key->spell(key->values[row]), i, keys.size());
    }
    return name;
  });
}

Column units_by_file(const Communicator& comm, const Table& table, const RowMask& rows) {
  // Without their folders where that tells them apart, so that results do not depend on where the data lies.
  std::vector<std::string> names;
  names.reserve(table.files.size());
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
  // Where the file of the latest named row ends, counted in this share.
  std::int64_t end = 0;
  const auto continues = [&](std::size_t /*previous*/, std::size_t row) { return std::cmp_less(row, end); };
  return name_units(comm, rows, continues, [&](std::size_t row) {
    const std::size_t file = table.file_of(row);
    end = (file + 1 < names.size() ? table.files[file + 1].first_row : table.share.total_rows) -
          table.share.first_row;
    return names[file];
  });
}

std::vector<Stratum> strata(const Communicator& comm, std::span<const double> labels, const RowMask& rows,
                            std::size_t classes) {
  std::vector<Stratum> all(std::max<std::size_t>(1, classes));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0) all[classes > 0 ? static_cast<std::size_t>(labels[row]) : 0].rows.push_back(row);
  }
  for (Stratum& stratum : all) stratum.sequence = Share::holding(stratum.rows.size(), comm);
  return all;
}

std::vector<std::size_t> shuffled_units(const Column& units, const Random& random) {
  std::vector<std::uint64_t> keys(units.levels.size());
  std::ranges::transform(units.levels, keys.begin(),
                         [&](const std::string& name) { return random.bits(0, hash_text(name)); });
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t unit) { return keys[unit]; });
  return order;
}

}  // namespace wearcast
