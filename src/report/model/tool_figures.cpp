#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/model_figures.hpp"
#include "wearcast/chart/plot.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostToolBars = 20;

/// The value of the group's first column, from a tool's name.
std::string machine_of(std::string_view tool) {
  std::string name;
  for (std::size_t i = 0; i < tool.size() && tool[i] != '/'; ++i) name += tool[tool[i] == '\\' ? ++i : i];
  return name;
}

void add_to(ToolSums& total, const ToolSums& part) {
  total = {0, total.weight + part.weight, total.errors + part.errors, total.squares + part.squares};
}

void add_bars(const ReportedModel& reported, const std::map<std::string, ToolSums>& sums,
              const std::string& noun, const std::string& file, Page& page) {
  if (sums.size() < 2) return;
  const bool has_classes = reported.pipeline.problem.class_count() > 0;
  const auto error_of = [&](const ToolSums& own) {
    return has_classes ? own.errors / own.weight : std::sqrt(own.squares / own.weight);
  };
  std::vector<std::pair<std::string, ToolSums>> ranked(sums.begin(), sums.end());
  std::ranges::stable_sort(ranked, std::greater(), [&](const auto& entry) { return error_of(entry.second); });
  ToolSums all;
  for (const auto& entry : ranked) add_to(all, entry.second);
  Plot plot{
      has_classes ? Axis{"share of wrong classes", Axis::Kind::share} : Axis{"error in " + reported.label()},
      {noun}};
  std::vector<Point> biases;
  for (const auto& [name, own] : std::span(ranked).first(std::min(ranked.size(), kMostToolBars))) {
    const double error = error_of(own);
    biases.push_back(
        {own.errors / own.weight, plot.bar(name, error, series_colour(5),
                                           has_classes ? percent_text(error) : number_text(error, 3, true))});
  }
  if (!has_classes) {
    plot.marks.front().name = "RMSE";
    plot.dots(biases, {kInk, 6}, "bias");
  }
  plot.guides.push_back({Guide::Kind::vertical, error_of(all), "all together"});
  std::string caption =
      reported.is_held_out ? "Of all out-of-fold predictions." : "Of the training rows that were scored.";
  if (ranked.size() > kMostToolBars)
    caption += fmt::format(" The worst {} of {} are drawn.", kMostToolBars, ranked.size());
  if (!has_classes) caption += " A positive bias means that the model predicts too much.";
  page.figure({file, "Errors by " + noun, caption, draw(plot, kHalf)});
}

}  // namespace

void add_tool_errors(const ReportedModel& reported, Page& page) {
  const auto group =
      reported.sample.by_group ? reported.pipeline.problem.roles.group : std::vector<std::string>();
  std::map<std::string, ToolSums> tools;
  std::map<std::string, ToolSums> machines;
  for (const ToolSums& sums : reported.diagnostics.tools) {
    const std::string& name = reported.sample.labels.tools.levels[static_cast<std::size_t>(sums.tool)];
    add_to(tools[name], sums);
    if (group.size() > 1) add_to(machines[machine_of(name)], sums);
  }
  if (group.size() > 1) add_bars(reported, machines, group[0], "errors-by-machine", page);
  add_bars(reported, tools, group.empty() ? "file" : "tool", "errors-by-tool", page);
}

}  // namespace wearcast::report
