#include "io/matching.hpp"

#include <algorithm>
#include <optional>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

bool contains(std::span<const std::string> names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Whether some file has both, as with t for time and T for temperature.
bool are_distinct(std::span<const Source> sources, const std::string& one, const std::string& other) {
  return one != other && std::ranges::any_of(sources, [&](const Source& source) {
           return contains(source.names, one) && contains(source.names, other);
         });
}

std::optional<std::size_t> find_column(std::span<const Source> sources, std::span<const std::string> names,
                                       const std::string& wanted) {
  const auto position = find_name(names, wanted);
  return position && !are_distinct(sources, wanted, names[*position]) ? position : std::nullopt;
}

Error absent_column_error(const Source& source, const std::string& name) {
  std::string hint = suggestion(source.names, name);
  if (hint.empty()) hint = fmt::format(" Its columns are {}.", list_names(source.names));
  return input_error("No column \"{}\" in {}.{}", name, source.path, hint);
}

}  // namespace

std::vector<std::string> all_column_names(std::span<const Source> sources) {
  std::vector<std::string> names = sources[0].names;
  for (const Source& source : sources) {
    if (source.names == sources[0].names) continue;
    for (const std::string& name : source.names) {
      if (!find_column(sources, names, name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<MatchedColumn> match_columns(std::span<const Source> sources,
                                         std::span<const ColumnRequest> requests) {
  std::vector<MatchedColumn> matches;
  for (const ColumnRequest& request : requests) {
    MatchedColumn match{request};
    const Source* lacking = nullptr;
    bool declared_text = true;
    for (const Source& source : sources) {
      if (const auto position = find_column(sources, source.names, request.name)) {
        match.positions.push_back(*position);
        declared_text = declared_text && source.declared_text[*position] != 0;
      } else if (lacking == nullptr) {
        lacking = &source;
      }
    }
    if (match.positions.empty() && !request.required) continue;
    if (lacking != nullptr) throw absent_column_error(*lacking, request.name);
    if (declared_text && request.kind == ColumnKind::inferred) match.request.kind = ColumnKind::text;
    matches.push_back(std::move(match));
  }
  return matches;
}

}  // namespace wearcast::io
