#include "wearcast/frontend/evaluation_summary.hpp"

#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/frontend/score_summary.hpp"
#include "wearcast/frontend/text_table.hpp"

namespace wearcast::frontend {

namespace {

std::string alarms_text(const Metrics& metrics, const Problem& problem) {
  constexpr std::size_t kMostListed = 20;
  const Alarms& alarms = metrics.alarms;
  std::string text =
      fmt::format("Alarms on {}, in {}:\n\n{}", counted(metrics.rows, "row"),
                  counted(std::ssize(alarms.episodes), "episode"), metrics_summary(metrics, problem));
  const std::vector<Episode>& listed = alarms.has_labels ? alarms.faults : alarms.episodes;
  if (listed.empty()) return text;
  TextRows rows{
      {"tool", "from", "to", "rows", "highest score", "its signal", alarms.has_labels ? "first alarm" : ""}};
  for (const Episode& own : std::span(listed).first(std::min(kMostListed, listed.size()))) {
    rows.push_back({own.tool, own.start, own.end, std::to_string(own.rows), figure(own.score), own.cause,
                    !alarms.has_labels ? ""
                    : own.is_matched   ? "after " + counted(own.delay_rows, "row")
                                       : "missed"});
  }
  if (alarms.has_labels)
    text += fmt::format("\nFound {} of {}.", std::ranges::count(listed, true, &Episode::is_matched),
                        counted(std::ssize(listed), "labelled fault"));
  if (listed.size() > kMostListed) text += fmt::format("\nThe first {} follow.", kMostListed);
  return text + "\n\n" + text_table(rows, "lllrrll");
}

}  // namespace

std::string evaluation_text(const Evaluation& found) {
  if (found.problem.task == Task::anomaly) return alarms_text(found.metrics, found.problem);
  const auto section = [&](const char* kind, const Metrics& metrics, const std::string& remark) {
    return fmt::format("{} in {} on {}{}:\n\n{}", kind, errors_subject(found.problem),
                       counted(metrics.rows, "row"), remark, metrics_summary(metrics, found.problem));
  };
  const Evaluation::Subset& training = found.training;
  const Evaluation::Subset& unseen = found.unseen;
  std::string text;
  if (training.tools.empty()) text = section("Errors", found.metrics, "");
  if (!unseen.tools.empty())
    text = section("Errors", unseen.metrics, " of " + counted(std::ssize(unseen.tools), "other tool")) + '\n';
  if (!training.tools.empty())
    text += section("Training errors", training.metrics,
                    is_for_later_rows(found.problem) ? ", some or all of which the model was trained on"
                                                     : " of tools that the model was trained on");
  if (found.counts.censored > 0) text += '\n' + censoring_remark(found.metrics);
  return text + (found.by_tool.empty() ? "" : '\n' + tools_summary(found.by_tool));
}

}  // namespace wearcast::frontend
