#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/model_figures.hpp"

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
  total = {part.tool, total.weight + part.weight, total.errors + part.errors, total.squares + part.squares};
}

/// The RMSE or, with classes, the share of wrong ones.
double error_of(const ReportedModel& reported, const ToolSums& sums) {
  return reported.has_classes() ? sums.errors / sums.weight : std::sqrt(sums.squares / sums.weight);
}

void add_bars(const ReportedModel& reported, const std::map<std::string, ToolSums>& sums,
              const std::string& noun, const std::string& file, double width, Page& page) {
  if (sums.size() < 2) return;
  const bool has_classes = reported.has_classes();
  std::vector<std::pair<std::string, ToolSums>> ranked(sums.begin(), sums.end());
  std::ranges::stable_sort(ranked, std::greater(),
                           [&](const auto& entry) { return error_of(reported, entry.second); });
  ToolSums all;
  for (const auto& entry : ranked) add_to(all, entry.second);
  Plot plot{has_classes ? Axis{"share of rows with a wrong class", Axis::Kind::share}
                        : Axis{reported.label().axis("error in ")},
            {noun}};
  std::vector<Point> biases;
  for (const auto& [name, own] : std::span(ranked).first(std::min(ranked.size(), kMostToolBars))) {
    const double error = error_of(reported, own);
    biases.push_back(
        {own.errors / own.weight, plot.bar(name, error, series_colour(5),
                                           has_classes ? percent_text(error) : number_text(error, 3, true))});
  }
  if (!has_classes) {
    plot.marks.front().name = "RMSE";
    plot.dots(biases, {kInk, 6}, "mean error");
  }
  plot.guides.push_back({Guide::Kind::vertical, error_of(reported, all),
                         "all " + std::string(noun == "file" ? "files" : "tools")});
  std::string caption = fmt::format("From {}.", reported.scored_rows());
  if (ranked.size() > kMostToolBars)
    caption += fmt::format(" The worst {} of {} are drawn.", kMostToolBars, ranked.size());
  if (!has_classes) caption += " A positive mean error means that the predictions are too high.";
  page.figure({file, "Errors by " + noun, caption, picture(plot, width)});
}

}  // namespace

std::vector<ToolSums> tools_by_error(const ReportedModel& reported) {
  std::map<std::int64_t, ToolSums> by_tool;
  for (const ToolSums& sums : reported.diagnostics.tools) add_to(by_tool[sums.tool], sums);
  std::vector<ToolSums> ranked;
  ranked.reserve(by_tool.size());
  for (const auto& [tool, sums] : by_tool) ranked.push_back(sums);
  std::ranges::stable_sort(ranked, std::greater(),
                           [&](const ToolSums& sums) { return error_of(reported, sums); });
  return ranked;
}

std::string tool_error_text(const ReportedModel& reported, const ToolSums& sums) {
  const double error = error_of(reported, sums);
  return reported.has_classes() ? percent_text(error) + " of the rows get a wrong class"
                                : "the RMSE is " + reported.label().amount(number_text(error, 3, true));
}

Answer worst_tool_answer(const ReportedModel& reported) {
  const std::vector<ToolSums> ranked = tools_by_error(reported);
  if (ranked.size() < 2 || error_of(reported, ranked[0]) == 0) return {};
  const ToolSums& worst = ranked[0];
  std::string text = fmt::format("On {} {}, where {}.", reported.sample.by_group ? "tool" : "file",
                                 reported.sample.labels.tools.levels[static_cast<std::size_t>(worst.tool)],
                                 tool_error_text(reported, worst));
  if (!reported.has_classes()) {
    text += fmt::format(" On average, its predictions there are {} too {}.",
                        reported.label().amount(number_text(std::abs(worst.errors / worst.weight), 3, true)),
                        worst.errors > 0 ? "high" : "low");
  }
  return {"Where is it worst?", text};
}

void add_tool_errors(const ReportedModel& reported, Page& page) {
  const auto group = reported.sample.by_group ? reported.problem.roles.group : std::vector<std::string>();
  std::map<std::string, ToolSums> tools;
  std::map<std::string, ToolSums> machines;
  for (const ToolSums& sums : reported.diagnostics.tools) {
    const std::string& name = reported.sample.labels.tools.levels[static_cast<std::size_t>(sums.tool)];
    add_to(tools[name], sums);
    if (group.size() > 1) add_to(machines[machine_of(name)], sums);
  }
  if (group.size() > 1)
    add_bars(reported, machines, reported.quantities.listed(group[0]), "errors-by-machine", kHalf, page);
  add_bars(reported, tools, group.empty() ? "file" : "tool", "errors-by-tool",
           machines.size() > 1 ? kHalf : kWhole, page);
}

}  // namespace wearcast::report
