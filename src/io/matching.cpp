#include "matching.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {
namespace {

/// Finds names as `find_name` does, in a time that does not grow with their number.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names = {}) {
    for (const std::string& name : names) add(name);
  }

  void add(const std::string& name) {
    const std::size_t position = exact_.size();
    exact_.emplace(name, position);
    const auto [entry, is_new] = folded_.try_emplace(fold_name(name), position);
    if (!is_new) entry->second.reset();
  }

  /// `clashes` are the folded names that some file has twice, as with t for time and T for temperature.
  std::optional<std::size_t> find(const std::string& name, const std::set<std::string>& clashes) const {
    if (const auto exact = exact_.find(name); exact != exact_.end()) return exact->second;
    const auto folded = folded_.find(fold_name(name));
    return folded == folded_.end() || clashes.contains(folded->first) ? std::nullopt : folded->second;
  }

  void add_clashes_to(std::set<std::string>& clashes) const {
    for (const auto& [name, position] : folded_) {
      if (!position) clashes.insert(name);
    }
  }

 private:
  std::unordered_map<std::string, std::size_t> exact_;
  /// Nothing where several names fold alike.
  std::unordered_map<std::string, std::optional<std::size_t>> folded_;
};

/// Visits each file with an index of its names. Most files can reuse the one before.
template <class Visit>
void for_each_header(std::span<const Source> sources, Visit visit) {
  NameIndex index;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const bool is_new = file == 0 || sources[file].names != sources[file - 1].names;
    if (is_new) index = NameIndex(sources[file].names);
    visit(sources[file], index, is_new);
  }
}

std::set<std::string> find_clashes(std::span<const Source> sources) {
  std::set<std::string> clashes;
  for_each_header(sources, [&](const Source& /*source*/, const NameIndex& index, bool is_new) {
    if (is_new) index.add_clashes_to(clashes);
  });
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
  for_each_header(sources, [&](const Source& source, const NameIndex& /*index*/, bool is_new) {
    if (!is_new) return;
    for (const std::string& name : source.names) {
      if (!known.find(name, clashes)) known.add(names.emplace_back(name));
    }
    check_column_count("The files up to " + source.path, names.size());
  });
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
  for_each_header(sources, [&](const Source& source, const NameIndex& index, bool /*is_new*/) {
    for (std::size_t i = 0; i < requests.size(); ++i) {
      Search& search = searches[i];
      if (const auto position = index.find(requests[i].name, clashes)) {
        search.positions.push_back(*position);
        search.declared_text =
            search.declared_text && !source.declared_text.empty() && source.declared_text[*position] != 0;
      } else if (search.lacking == nullptr) {
        search.lacking = &source;
      }
    }
  });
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
        sources[file].path, sources[file].dialect.first_line - 1, column.request.name,
        in_quotes(unit_in(file)), sources[*first].path, in_quotes(unit_in(*first)));
  }
}

}  // namespace wearcast::io
