#include <algorithm>
#include <array>

#include "advice/sections.hpp"
#include "advice/wording.hpp"
#include "measure/trivial_labels.hpp"

namespace wearcast {
namespace {

/// A good sensor can reach this, so it is only reported.
constexpr double kCloseCorrelation = 0.99;
/// From here on, a column was most likely computed from the other, or the other from it.
constexpr double kExactCorrelation = 0.9999;
constexpr double kVarianceLeftByExact = 1 - kExactCorrelation * kExactCorrelation;
/// Several good sensors together leave less than one does, so a sum must be exact but for rounding.
constexpr double kVarianceLeftBySum = 1e-7;

struct Resemblance {
  double strength = 0;
  std::string evidence;
};

Resemblance resemblance_of(const Exploration& found, std::size_t signal, std::size_t other) {
  const ColumnSummary& own = found.columns[signal];
  const ColumnSummary& column = found.columns[other];
  const double r = found.correlation(signal, other);
  if (is_missing(r) || std::min(own.count, column.count) < kFewestRowsToJudge) return {};
  if (own.is_flag() && column.is_flag() && own.missing + column.missing == 0) {
    const double both =
        r * own.sd * column.sd * (1 - 1 / static_cast<double>(own.count)) + own.mean * column.mean;
    if (std::abs(r) >= kCloseCorrelation) return {1, fmt::format("correlation {:.4f}", r)};
    if (both >= kCloseCorrelation * own.mean && column.mean < 0.5 &&
        own.mean * static_cast<double>(own.count) >= kFewestRowsToJudge)
      return {1, fmt::format("it is 1 only when {} is 1", in_quotes(column.name))};
  }
  const double by_rank =
      std::abs(r) < 0.5 ? 0 : rank_correlation(found.sampled(signal), found.sampled(other));
  if (std::abs(by_rank) > std::abs(r))
    return {std::abs(by_rank), fmt::format("rank correlation {:.4f}", by_rank)};
  return {std::abs(r), fmt::format("correlation {:.4f}", r)};
}

std::optional<std::size_t> compared_order(const Exploration& found) {
  for (const std::size_t j : found.compared) {
    if (j != found.label && found.columns[j].name == found.problem.roles.order) return j;
  }
  return std::nullopt;
}

bool is_left_out(std::span<const Finding> findings, const std::string& name) {
  return std::ranges::any_of(
      findings, [&](const Finding& finding) { return std::ranges::count(finding.leave_out, name) > 0; });
}

/// Returns whether the tool's age alone gives the label.
bool add_trivial_label(const Exploration& found, std::size_t label, std::vector<Finding>& findings) {
  Finding finding{.kind = "trivial_label", .is_serious = true, .rules_out_label = true};
  const std::optional<std::size_t> order = compared_order(found);
  if (found.common_life && found.tools == 1) {
    finding.headline = "There is only one tool life to learn from";
    finding.text = message(
        "The remaining life of a single tool is just a countdown, and says nothing about the next tool. If "
        "the rows are from several tools, name their column with [[group]].");
  } else if (found.common_life) {
    finding.headline = "All tools ran for the same time";
    finding.text = fmt::format(
        "The remaining life is about {} minus the tool's age in every case, so a model would score perfectly "
        "without using any sensor. The tools were probably stopped on a schedule, and did not fail. Predict "
        "the measured wear instead, or add tools that ran until they failed.",
        rounded(*found.common_life));
  } else if (order && !find_exact_sum(found, {&*order, 1}, kVarianceLeftByExact).empty()) {
    finding.headline = "The label only follows the clock";
    finding.columns = {found.problem.roles.order};
    finding.text = fmt::format(
        "{} is the same straight-line function of {} in all rows, so a model would score perfectly without "
        "using any sensor. Check whether the label was measured, or only computed from the time.",
        in_quotes(found.columns[label].name), in_quotes(found.problem.roles.order));
  } else {
    return false;
  }
  findings.push_back(finding);
  return true;
}

void add_siblings(const Exploration& found, std::vector<Finding>& findings) {
  const std::vector<Sibling>& siblings = found.guesses.siblings;
  if (siblings.empty()) return;
  Finding finding{"sibling", true, counted(std::ssize(siblings), "other measurement") + " of the label",
                  describe_siblings(siblings)};
  for (const Sibling& sibling : siblings) finding.columns.push_back(sibling.column);
  finding.leave_out = finding.columns;
  findings.push_back(finding);
}

std::string how_to_keep(std::span<const std::string> names) {
  return fmt::format("If {} known when you predict, keep it by adding \"+ {}\" to the formula.",
                     names.size() == 1 ? "it is" : in_quotes(names[0]) + " is", formula_name(names[0]));
}

void add_copies_of_label(const Exploration& found, std::size_t label, std::vector<Finding>& findings) {
  Finding finding{.kind = "leak", .is_serious = true};
  std::vector<std::string> texts;
  const auto add = [&](std::size_t j, const std::string& evidence) {
    finding.columns.push_back(found.columns[j].name);
    texts.push_back(fmt::format("{} ({})", in_quotes(found.columns[j].name), evidence));
  };
  for (const std::size_t signal : found.signals) {
    const Resemblance resemblance = resemblance_of(found, signal, label);
    if (resemblance.strength >= kExactCorrelation) add(signal, resemblance.evidence);
  }
  for (const std::size_t j : found.deciding_texts) add(j, "each of its texts always has the same label");
  if (texts.empty()) return;
  finding.leave_out = finding.columns;
  finding.headline = fmt::format("{} {} the label away", counted(std::ssize(texts), "column"),
                                 plural(texts.size(), "gives", "give"));
  finding.text = fmt::format(
      "{} can be read from {}. Such a column was usually computed from the label, or recorded together with "
      "it. A model that uses it scores far better than it could in service (data leakage). {}",
      in_quotes(found.columns[label].name), in_words(texts, 5), how_to_keep(finding.columns));
  findings.push_back(finding);
}

/// Finds a label that is a sum of features, such as a tool's whole life less its age.
void add_parts_of_label(const Exploration& found, std::size_t label, std::vector<Finding>& findings) {
  std::vector<std::size_t> columns = found.signals;
  std::erase_if(columns, [&](std::size_t j) { return is_left_out(findings, found.columns[j].name); });
  const std::optional<std::size_t> order = compared_order(found);
  std::vector<std::size_t> parts;
  for (std::size_t i = 0; order && i < columns.size(); ++i) {
    if (!find_exact_sum(found, std::array{columns[i], *order}, kVarianceLeftByExact).empty())
      parts.push_back(columns[i]);
  }
  bool needs_order = !parts.empty();
  if (parts.empty()) {
    if (order) columns.push_back(*order);
    parts = find_exact_sum(found, columns, kVarianceLeftBySum);
    needs_order = order && std::erase(parts, *order) > 0;
  }
  if (parts.empty()) return;
  Finding finding{"exact_sum", true, "The label can be computed from other columns"};
  for (const std::size_t j : parts) finding.columns.push_back(found.columns[j].name);
  finding.leave_out = finding.columns;
  finding.text = fmt::format(
      "{} is a weighted sum of {}{}. A model would only find that sum again, and score far better than it "
      "could in service (data leakage). {}",
      in_quotes(found.columns[label].name), names_in_words(finding.columns),
      needs_order ? ", together with " + in_quotes(found.problem.roles.order) : "",
      how_to_keep(finding.columns));
  findings.push_back(finding);
}

/// Finds other outcomes that `.` took for features, and the signals that are computed from them.
void add_outcomes(const Exploration& found, std::vector<Finding>& findings) {
  const Problem& problem = found.problem;
  Finding finding{.kind = "outcome", .is_serious = true};
  const auto is_reported = [&](const std::string& name) {
    return find_name(finding.columns, name) || is_left_out(findings, name);
  };
  std::vector<std::size_t> outcomes;
  bool all_by_name = true;
  for (const std::size_t j : found.features) {
    const ColumnSummary& column = found.columns[j];
    const Outcome named = outcome_named(column.name);
    const Outcome outcome =
        named == Outcome::none && find_name(found.guesses.measured_wear, column.name) ? Outcome::wear : named;
    // Measured wear is a fair sign of a coming failure.
    if (outcome == Outcome::none || (outcome == Outcome::wear && problem.class_count() > 0)) continue;
    if (!column.varies() || is_reported(column.name) || !find_name(problem.terms.dot_took, column.name) ||
        is_named_in_formula(found, column.name))
      continue;
    all_by_name = all_by_name && named != Outcome::none;
    outcomes.push_back(j);
    finding.columns.push_back(column.name);
  }
  if (outcomes.empty()) return;
  finding.text = fmt::format(
      "Judging by {}, {} {}, such as a measured wear or a time to failure. A machine in service does not "
      "know those yet.",
      all_by_name ? plural(outcomes.size(), "its name", "their names")
                  : "how the values rise over a tool's life",
      names_in_words(finding.columns), plural(outcomes.size(), "is a result", "are results"));
  std::vector<std::string> proxies;
  for (const std::size_t outcome : std::span(outcomes).first(std::min<std::size_t>(outcomes.size(), 8))) {
    for (const std::size_t signal : found.signals) {
      const std::string& name = found.columns[signal].name;
      if (is_reported(name)) continue;
      const Resemblance resemblance = resemblance_of(found, signal, outcome);
      if (resemblance.strength < kExactCorrelation) continue;
      finding.columns.push_back(name);
      proxies.push_back(fmt::format("{} gives {} away ({})", in_quotes(name),
                                    in_quotes(found.columns[outcome].name), resemblance.evidence));
    }
  }
  if (!proxies.empty()) finding.text += fmt::format(" Also, {}.", in_words(proxies, 3));
  finding.headline = counted(std::ssize(finding.columns), "column") + " may not be known when you predict";
  finding.text += ' ' + how_to_keep(finding.columns);
  finding.leave_out = finding.columns;
  findings.push_back(finding);
}

void add_close_signals(const Exploration& found, std::size_t label, std::vector<Finding>& findings) {
  Finding finding{.kind = "close_signal", .is_serious = true};
  std::vector<std::string> texts;
  for (const std::size_t signal : found.signals) {
    const std::string& name = found.columns[signal].name;
    const Resemblance resemblance = resemblance_of(found, signal, label);
    if (resemblance.strength < kCloseCorrelation || is_left_out(findings, name)) continue;
    finding.columns.push_back(name);
    texts.push_back(fmt::format("{} ({})", in_quotes(name), resemblance.evidence));
  }
  if (texts.empty()) return;
  finding.headline = fmt::format("{} {} the label very closely", counted(std::ssize(texts), "signal"),
                                 plural(texts.size(), "follows", "follow"));
  finding.text = fmt::format(
      "This holds for {}. A good sensor can do that, so the advised study keeps {}. If {} is not known when "
      "you predict, add \"- {}\" to the formula.",
      in_words(texts, 5), plural(texts.size(), "it", "them"), in_quotes(finding.columns[0]),
      formula_name(finding.columns[0]));
  findings.push_back(finding);
}

bool adds_column(const Expression& terms, const std::string& column) {
  if (terms.is_column()) return same_name(terms.name, column);
  return terms.kind == Expression::Kind::sum &&
         std::ranges::any_of(terms.arguments,
                             [&](const Expression& part) { return adds_column(part, column); });
}

}  // namespace

bool is_named_in_formula(const Exploration& found, const std::string& column) {
  return adds_column(parse_formula(found.problem.formula, found.problem.task).terms, column);
}

void add_leak_findings(const Exploration& found, std::size_t label, std::vector<Finding>& findings) {
  if (add_trivial_label(found, label, findings)) return;
  add_siblings(found, findings);
  add_copies_of_label(found, label, findings);
  add_outcomes(found, findings);
  add_parts_of_label(found, label, findings);
  add_close_signals(found, label, findings);
}

}  // namespace wearcast
