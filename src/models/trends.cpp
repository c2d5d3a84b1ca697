#include "wearcast/models/trends.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

using RowGroups = std::vector<std::vector<std::size_t>>;

std::vector<double> values_at(std::span<const double> values, std::span<const std::size_t> rows) {
  std::vector<double> chosen(rows.size());
  std::ranges::transform(rows, chosen.begin(), [&](std::size_t row) { return values[row]; });
  return chosen;
}

/// The sampled rows of each tool whose labels vary. `tools` may be empty.
RowGroups rows_by_tool(std::span<const double> tools, std::span<const double> labels) {
  constexpr std::size_t kFewestRows = 3;
  std::map<double, std::vector<std::size_t>> by_tool;
  for (std::size_t row = 0; row < labels.size(); ++row)
    by_tool[tools.empty() ? 0 : tools[row]].push_back(row);
  RowGroups groups;
  std::size_t kept = 0;
  for (auto& [tool, rows] : by_tool) {
    const auto [least, most] = std::ranges::minmax(values_at(labels, rows));
    if (rows.size() < kFewestRows || least == most) continue;
    kept += rows.size();
    groups.push_back(std::move(rows));
  }
  return tools.empty() || 2 * kept >= labels.size() ? groups : rows_by_tool({}, labels);
}

/// "force=+, roll_mean(load, 5)=-": a term may hold commas itself.
std::vector<std::pair<std::string, int>> parse_directions(const std::string& text) {
  std::vector<std::pair<std::string, int>> entries;
  std::string entry;
  for (const std::string& piece : split_list(text)) {
    entry += (entry.empty() ? "" : ", ") + piece;
    for (const auto& [ending, direction] :
         {std::pair("=+", 1), {"=-", -1}, {"=1", 1}, {"=+1", 1}, {"=-1", -1}}) {
      if (!entry.ends_with(ending)) continue;
      entries.emplace_back(entry.substr(0, entry.rfind('=')), direction);
      entry.clear();
    }
  }
  if (!entry.empty() || entries.empty())
    throw input_error(
        "[[monotone]] takes none, auto, or features with signs as in force=+,speed=-, not \"{}\".", text);
  return entries;
}

}  // namespace

std::vector<Trend> feature_trends(const Communicator& comm, const Examples& examples) {
  const Design& design = examples.design;
  const auto most = std::clamp<std::int64_t>(2000000 / (std::ssize(design.features) + 1), 1000, 20000);
  const std::vector<std::size_t> sample = sample_rows(comm, design.share, examples.rows, most);
  const std::vector<double> labels = gather_rows(comm, examples.label(), sample);
  const RowGroups groups = rows_by_tool(
      examples.tools != nullptr ? gather_rows(comm, examples.tools->values, sample) : std::vector<double>(),
      labels);
  std::vector<std::vector<double>> label_groups;
  for (const std::vector<std::size_t>& rows : groups) label_groups.push_back(values_at(labels, rows));

  std::vector<Trend> trends;
  double largest = 0;
  for (const Feature& feature : design.features) {
    const std::vector<double> values = comm.concatenate(feature.at(sample));
    double total = 0;
    bool varies = false;
    for (std::size_t k = 0; k < groups.size() && feature.categories == 0; ++k) {
      const double correlation = rank_correlation(values_at(values, groups[k]), label_groups[k]);
      varies = varies || !is_missing(correlation);
      total += is_missing(correlation) ? 0 : correlation / static_cast<double>(groups.size());
    }
    const bool is_constant =
        std::ranges::all_of(values, [&](double value) { return is_missing(value) || value == values[0]; });
    trends.push_back({varies || is_constant ? std::abs(total) : kMissing, total > 0   ? 1
                                                                          : total < 0 ? -1
                                                                                      : 0});
    largest = std::max(largest, std::abs(total));
  }
  for (Trend& trend : trends)
    trend.strength = largest == 0 ? 1 : is_missing(trend.strength) ? largest : trend.strength;
  return trends;
}

std::vector<std::size_t> strongest_features(std::span<const Trend> trends, double share) {
  std::vector<std::size_t> kept;
  if (trends.empty()) return kept;
  const double least = share * std::ranges::max_element(trends, {}, &Trend::strength)->strength;
  for (std::size_t j = 0; j < trends.size(); ++j) {
    if (trends[j].strength >= least) kept.push_back(j);
  }
  return kept;
}

Parameter monotone_parameter(std::vector<Condition> needs) {
  return {
      .name = "monotone",
      .help =
          "the features with which predictions may only rise (+) or only fall (-). With auto, each keeps the "
          "direction that it has within the training tools",
      .choices = {"none", "auto"},
      .pattern = "FEATURE=+,FEATURE=-,...",
      .needs = std::move(needs),
      .is_after_version_1 = true};
}

std::vector<int> monotone_directions(const Communicator& comm, const Examples& examples,
                                     const std::string& value) {
  if (value == "none") return {};
  if (examples.classes > 2) throw input_error("[[monotone]] takes at most two classes.");
  const std::vector<Feature>& features = examples.design.features;
  std::vector<int> directions(features.size());
  if (value == "auto") {
    std::ranges::transform(feature_trends(comm, examples), directions.begin(), &Trend::direction);
    return directions;
  }
  const auto without_spaces = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  const std::vector<std::string> names = names_of(features);
  std::vector<std::string> compact(names.size());
  std::ranges::transform(names, compact.begin(), without_spaces);
  for (const auto& [name, direction] : parse_directions(value)) {
    auto position = find_name(names, name);
    if (!position) position = find_name(compact, without_spaces(name));
    if (!position && examples.is_screened) continue;
    if (!position)
      throw input_error("[[monotone]]: \"{}\" is not among the features, which are {}.", name,
                        list_names(names));
    if (features[*position].categories > 0)
      throw input_error("[[monotone]]: the levels of \"{}\" have no order.", name);
    if (std::exchange(directions[*position], direction) == -direction)
      throw input_error("[[monotone]] gives \"{}\" both signs.", name);
  }
  return directions;
}

}  // namespace wearcast
