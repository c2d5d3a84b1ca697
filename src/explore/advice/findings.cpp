#include "wearcast/explore/findings.hpp"

#include <algorithm>
#include <map>

#include "advice/sections.hpp"
#include "advice/wording.hpp"

namespace wearcast {
namespace {

constexpr double kLeakCorrelation = 0.99;
constexpr std::int64_t kEnoughTools = 10;
constexpr std::int64_t kEnoughFailures = 5;
constexpr std::int64_t kEnoughRowsOfSeries = 100;

/// The evidence that a signal nearly determines another column. Empty if it does not.
std::string describe_leak(const Exploration& found, std::size_t signal, std::size_t other) {
  const ColumnSummary& own = found.columns[signal];
  const ColumnSummary& column = found.columns[other];
  const double r = found.correlation(signal, other);
  if (is_missing(r) || std::min(own.count, column.count) < kFewestRowsToJudge) return "";
  if (std::abs(r) >= kLeakCorrelation) return fmt::format("r = {:.3f}", r);
  if (own.is_flag() && column.is_flag() && own.missing + column.missing == 0) {
    const double both =
        r * own.sd * column.sd * (1 - 1 / static_cast<double>(own.count)) + own.mean * column.mean;
    const bool implies = both >= kLeakCorrelation * own.mean && column.mean < 0.5 &&
                         own.mean * static_cast<double>(own.count) >= kFewestRowsToJudge;
    return implies ? "1 only where that is 1" : "";
  }
  if (std::abs(r) < 0.5) return "";
  const double by_rank = rank_correlation(found.sampled(signal), found.sampled(other));
  return std::abs(by_rank) >= kLeakCorrelation ? fmt::format("rank correlation {:.3f}", by_rank) : "";
}

void add_leaks(const Exploration& found, std::size_t label, std::vector<Finding>& findings) {
  Finding finding{.kind = "leak", .is_serious = true};
  std::vector<std::string> texts;
  for (const std::size_t signal : found.signals) {
    const std::string how = describe_leak(found, signal, label);
    if (how.empty()) continue;
    finding.columns.push_back(found.columns[signal].name);
    texts.push_back(fmt::format("{} ({})", in_quotes(finding.columns.back()), how));
  }
  if (texts.empty()) return;
  finding.leave_out = finding.columns;
  finding.headline = fmt::format("{} almost {} the label", counted(std::ssize(texts), "feature"),
                                 plural(texts.size(), "equals", "equal"));
  finding.text = fmt::format(
      "{} is given away by {}. Unless a machine in service can tell {}, scores will be far too good.",
      in_quotes(found.columns[label].name), in_words(texts, 5), plural(texts.size(), "it", "them"));
  findings.push_back(finding);
}

/// Finds other outcomes that `.` took for features, and the signals that nearly equal them.
void add_outcomes(const Exploration& found, std::vector<Finding>& findings) {
  const Problem& problem = found.problem;
  Finding finding{.kind = "outcome", .is_serious = true, .headline = "Features that look like results"};
  const auto is_reported = [&](const std::string& name) {
    return find_name(finding.columns, name) ||
           (!findings.empty() && find_name(findings.back().leave_out, name));
  };
  std::vector<std::string> proxies;
  std::vector<std::size_t> outcomes;
  for (const std::size_t j : found.features) {
    const ColumnSummary& column = found.columns[j];
    const Outcome outcome = outcome_named(column.name);
    // Measured wear is a fair sign of a coming failure.
    if (outcome == Outcome::none || (outcome == Outcome::wear && problem.class_count() > 0)) continue;
    if (!column.varies() || is_reported(column.name) || !find_name(problem.terms.dot_took, column.name))
      continue;
    outcomes.push_back(j);
    finding.columns.push_back(column.name);
  }
  if (outcomes.empty()) return;
  finding.text = fmt::format("By {}, {} {} measured or known only afterwards.",
                             plural(outcomes.size(), "its name", "their names"),
                             names_in_words(finding.columns), plural(outcomes.size(), "is", "are"));
  for (const std::size_t outcome : std::span(outcomes).first(std::min<std::size_t>(outcomes.size(), 8))) {
    for (const std::size_t signal : found.signals) {
      const std::string& name = found.columns[signal].name;
      const std::string how = is_reported(name) ? "" : describe_leak(found, signal, outcome);
      if (how.empty()) continue;
      finding.columns.push_back(name);
      proxies.push_back(fmt::format("{} almost equals {} ({})", in_quotes(name),
                                    in_quotes(found.columns[outcome].name), how));
    }
  }
  if (!proxies.empty()) finding.text += fmt::format(" Also, {}.", in_words(proxies, 3));
  finding.text += " A model for machines in service must do without what they cannot tell.";
  finding.leave_out = finding.columns;
  findings.push_back(finding);
}

void add_tool_count(const Exploration& found, std::vector<Finding>& findings) {
  const std::string tools = counted(found.tools, found.tool_noun());
  if (found.tools < 2) {
    findings.push_back(
        {"few_tools", true, "Too few tools to validate on",
         message("All rows seem to be of one tool, so no score can tell how a model does on another. "
                 "If there are several, name their column with [[group]].")});
  } else if (found.tools < kEnoughTools) {
    findings.push_back({"few_tools", true, "Too few tools to validate on well",
                        fmt::format("With {}, none can be spared for a test set, and the error on unseen "
                                    "tools will be uncertain. More tools would help more than more rows.",
                                    tools)});
  }
  if (found.failed_tools && *found.failed_tools < std::min(kEnoughFailures, found.tools)) {
    findings.push_back(
        {"few_failures", true, "Too few failures",
         fmt::format("{} of {} failed. Errors are known for those alone.", *found.failed_tools, tools)});
  }
  if (!found.has_timeline) {
    findings.push_back({"no_timeline", true, "Some rows have no tool or no time",
                        "The group or the order column has gaps, or the order is text. History terms need "
                        "both in every row."});
  }
}

const char* verb_of(Anomaly::Kind kind) {
  switch (kind) {
    case Anomaly::Kind::level:
      return "averages";
    case Anomaly::Kind::noisy:
      return "has a standard deviation of";
    case Anomaly::Kind::stuck:
      return "is stuck at";
  }
  return "";
}

std::string describe_anomaly(const Anomaly& anomaly) {
  int digits = 4;
  while (digits < 12 && rounded(anomaly.value, digits) == rounded(anomaly.usual, digits)) ++digits;
  return fmt::format("{} {} {} (usually {})", in_quotes(anomaly.signal), verb_of(anomaly.kind),
                     rounded(anomaly.value, digits), rounded(anomaly.usual, digits));
}

void add_anomalies(const Exploration& found, std::vector<Finding>& findings) {
  constexpr std::size_t kMostListed = 3;
  if (found.anomalies.empty()) return;
  Finding finding{.kind = "odd_machine"};
  std::map<std::size_t, std::vector<std::string>> by_group;
  std::set<std::string> signals;
  for (const Anomaly& anomaly : found.anomalies) {
    by_group[anomaly.group].push_back(describe_anomaly(anomaly));
    if (signals.insert(anomaly.signal).second) finding.columns.push_back(anomaly.signal);
  }
  std::vector<std::pair<std::size_t, std::vector<std::string>>> groups(by_group.begin(), by_group.end());
  std::ranges::stable_sort(groups, std::greater(), [](const auto& own) { return own.second.size(); });
  const std::string& noun = found.boxes.noun;
  std::vector<std::string> names;
  for (const auto& [group, texts] : groups) {
    names.push_back(found.group_names[group]);
    if (names.size() <= kMostListed)
      finding.text += fmt::format("In {} {}, {}. ", noun, names.back(), in_words(texts, 3));
  }
  finding.headline = fmt::format("Unlike the others: {} {}", noun, in_words(names));
  finding.text += fmt::format("A model fitted on the others may not carry over to {}.",
                              plural(names.size(), "it", "them"));
  findings.push_back(finding);
}

}  // namespace

std::vector<Finding> findings_of(const Exploration& found) {
  std::vector<Finding> findings;
  if (found.label) {
    add_leaks(found, *found.label, findings);
    add_outcomes(found, findings);
  }
  if (!found.series) {
    add_tool_count(found, findings);
  } else if (found.rows < kEnoughRowsOfSeries) {
    findings.push_back({"few_rows", true, "Too few rows",
                        fmt::format("With {}, the measures behind the advice are uncertain, and it may not "
                                    "be possible to fit a model. Record a few hundred.",
                                    counted(found.rows, "row"))});
  }
  add_anomalies(found, findings);
  add_column_findings(found, findings);
  return findings;
}

}  // namespace wearcast
