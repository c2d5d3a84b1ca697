#include "matching.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {
namespace {

/// `clashes` are the folded names that some file has twice, as with t for time and T for temperature. Those
/// must be spelled exactly.
std::optional<std::size_t> position_in(const NameIndex& index, const std::string& name,
                                       const std::set<std::string>& clashes) {
  return !clashes.empty() && clashes.contains(fold_name(name)) ? index.find_exact(name) : index.find(name);
}

/// Most files have the names of the one before.
bool has_new_header(std::span<const Source> sources, std::size_t file) {
  return file == 0 || sources[file].names != sources[file - 1].names;
}

std::set<std::string> find_clashes(std::span<const Source> sources) {
  std::set<std::string> clashes;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    if (!has_new_header(sources, file)) continue;
    std::unordered_set<std::string> folded;
    for (const std::string& name : sources[file].names) {
      if (const auto [entry, is_new] = folded.insert(fold_name(name)); !is_new) clashes.insert(*entry);
    }
  }
  return clashes;
}

Error absent_column_error(const Source& source, const std::string& name) {
  std::string hint = suggestion(source.names, name);
  if (hint.empty()) hint = fmt::format(" Its columns are {}.", list_names(source.names));
  return input_error("No column \"{}\" in {}.{}", name, source.path, hint);
}

}  // namespace

std::vector<std::string> all_column_names(std::span<const Source> sources) {
  const std::set<std::string> clashes = find_clashes(sources);
  std::vector<std::string> names;
  NameIndex known;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    if (!has_new_header(sources, file)) continue;
    for (const std::string& name : sources[file].names) {
      if (!position_in(known, name, clashes)) known.add(names.emplace_back(name));
    }
    check_column_count("The files up to " + sources[file].path, names.size());
  }
  return names;
}

std::vector<MatchedColumn> match_columns(std::span<const Source> sources,
                                         std::span<const ColumnRequest> requests) {
  const std::set<std::string> clashes = find_clashes(sources);
  struct Search {
    std::vector<std::size_t> positions;
    const Source* lacking = nullptr;
    bool declared_text = true;
  };
  std::vector<Search> searches(requests.size());
  NameIndex index;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const Source& source = sources[file];
    if (has_new_header(sources, file)) index = NameIndex(source.names);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      Search& search = searches[i];
      if (const auto position = position_in(index, requests[i].name, clashes)) {
        search.positions.push_back(*position);
        search.declared_text =
            search.declared_text && !source.declared_text.empty() && source.declared_text[*position] != 0;
      } else if (search.lacking == nullptr) {
        search.lacking = &source;
      }
    }
  }
  std::vector<MatchedColumn> matches;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    auto& [positions, lacking, declared_text] = searches[i];
    // A column that only names rows is left out unless all files have it.
    const bool only_names_rows = requests[i].names_tool || requests[i].orders_rows;
    if (!requests[i].required && (positions.empty() || (lacking != nullptr && only_names_rows))) continue;
    if (lacking != nullptr) throw absent_column_error(*lacking, requests[i].name);
    matches.push_back({requests[i], std::move(positions)});
    matches.back().request.keep.numbers = declared_text;
  }
  return matches;
}

void check_units(std::span<const Source> sources, const MatchedColumn& column) {
  std::optional<std::size_t> first;
  const auto unit_in = [&](std::size_t file) {
    return sources[file].units.empty() ? "" : sources[file].units[column.positions[file]];
  };
  for (std::size_t file = 0; file < sources.size(); ++file) {
    if (!is_unit(unit_in(file))) continue;
    if (!first) first = file;
    if (is_same_unit(unit_in(file), unit_in(*first))) continue;
    throw input_error(
        "{}, line {}, column \"{}\": the unit is {}, but {} has {}. Convert one, or spell them alike.",
        sources[file].path, sources[file].dialect.units_line, column.request.name, in_quotes(unit_in(file)),
        sources[*first].path, in_quotes(unit_in(*first)));
  }
}

}  // namespace wearcast::io
