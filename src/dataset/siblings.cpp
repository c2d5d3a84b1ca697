#include "wearcast/dataset/siblings.hpp"

#include <algorithm>
#include <array>

#include "dot_columns.hpp"
#include "measurement_pair.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/name_words.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

constexpr std::size_t kFewestPairedRows = 12;
/// Columns that correlate less are not examined.
constexpr double kWeakCorrelation = 0.4;
constexpr double kStrongCorrelation = 0.8;

/// Sampled rows that have the measurement, on every rank.
class PairedSample {
 public:
  PairedSample(const Communicator& comm, const Table& table, const Column& measured, const RowMask& mask,
               std::int64_t most)
      : comm_(comm), own_(sample_rows(comm, table.share, mask, most)) {
    std::vector<PairedRow> rows;
    for (const std::size_t row : own_) {
      const auto position = static_cast<double>(table.share.first_row + static_cast<std::int64_t>(row));
      rows.push_back({.time = position, .position = position, .measured = measured.values[row]});
    }
    rows_ = comm.concatenate(rows);
  }

  void fill(double PairedRow::*member, std::span<const double> column) {
    const std::vector<double> values = gather_rows(comm_, column, own_);
    for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i].*member = values[i];
  }

  /// The rows in which the other column has a value too, or none if they are too few.
  std::vector<PairedRow> beside(const Column& other) {
    fill(&PairedRow::other, other.values);
    std::vector<PairedRow> rows = rows_;
    std::erase_if(rows, [](const PairedRow& row) { return is_missing(row.other); });
    if (rows.size() < kFewestPairedRows) rows.clear();
    return rows;
  }

 private:
  const Communicator& comm_;
  std::vector<std::size_t> own_;
  std::vector<PairedRow> rows_;
};

/// Of many tools it takes only some, so that each has enough sampled rows to show its course.
PairedSample sample_by_tool(const Communicator& comm, const Table& table, const Roles& roles,
                            const Column& measured, RowMask mask) {
  constexpr std::int64_t kSampledRows = 4096;
  constexpr std::int64_t kFewestTools = 32;
  const Column tools = tools_of(comm, table, roles, mask);
  const std::int64_t stride = std::max<std::int64_t>(
      1, std::min(std::ssize(tools.levels) / kFewestTools, count_rows(comm, mask) / kSampledRows));
  for (std::size_t row = 0; row < mask.size(); ++row) {
    if (mask[row] != 0 && static_cast<std::int64_t>(tools.values[row]) % stride != 0) mask[row] = 0;
  }
  PairedSample sample(comm, table, measured, mask, kSampledRows);
  sample.fill(&PairedRow::tool, tools.values);
  if (const OptionalColumn order = complete_numbers(comm, table, roles.order))
    sample.fill(&PairedRow::time, *order);
  return sample;
}

/// Whether the measurement has many gaps, and the other column has nearly the same ones.
bool has_same_gaps(const Communicator& comm, const Column& other, const RowMask& measured) {
  std::array<std::int64_t, 3> counts{};
  for (std::size_t row = 0; row < measured.size(); ++row) {
    ++counts[measured[row] != 0 ? 0 : 1];
    counts[2] += (measured[row] != 0) == is_missing(other.values[row]) ? 1 : 0;
  }
  comm.sum(counts);
  const auto [present, gaps, differences] = counts;
  return gaps >= 5 && 10 * gaps >= present && 10 * differences <= std::min(present, gaps);
}

bool are_within(double factor, double first, double second) {
  return first <= factor * second && second <= factor * first;
}

/// A high correlation alone is no evidence, since a good sensor has that too. But a sensor has its own unit
/// and its own noise. Empty if the other column is no sibling.
std::string sibling_evidence(const PairTraits& pair, const NameWords& measured_name,
                             const NameWords& other_name, bool same_gaps) {
  const Course& measured = pair.measured;
  const Course& other = pair.other;
  if (measured.rising_steps <= 0.1 && pair.is_rescaled_by_tool)
    return "it is the same countdown, multiplied by a factor for each tool";
  if (other.is_clock && !measured.is_clock) return "";

  constexpr double kSimilarSize = 2.5;
  const bool similar_size = pair.correlation >= kStrongCorrelation &&
                            are_within(kSimilarSize, measured.mean, other.mean) &&
                            are_within(kSimilarSize, measured.sd, other.sd);
  constexpr double kMostlyRising = 0.7;
  const bool rises = measured.rising_stretches >= kMostlyRising;
  // Differences in roughness below this are rounding.
  constexpr double kSmooth = 0.001;
  const bool equally_smooth = are_within(3, measured.roughness + kSmooth, other.roughness + kSmooth);
  const bool named_alike =
      (!measured_name.stem().empty() && measured_name.stem() == other_name.stem()) ||
      (measured_name.has({"wear"}) && other_name.has({"wear"}) && !other_name.suggests_age());
  constexpr double kNeverFalling = 0.95;
  const bool rise_alike = rises && other.rising_stretches >= kMostlyRising && equally_smooth &&
                          (measured.rising_steps < kNeverFalling || other.rising_steps >= kNeverFalling);
  if (named_alike && (similar_size || same_gaps || rise_alike))
    return fmt::format("it has a similar name, and their correlation is {:.2f}", pair.correlation);
  if (other.is_clock || other_name.suggests_age()) return "";

  const bool nearly_equal = pair.concordance >= kStrongCorrelation;
  if (same_gaps && (nearly_equal || (similar_size && equally_smooth)))
    return "it was recorded in the same rows, and has similar values";
  const bool never_fall =
      pair.rows_per_tool >= 20 && std::min(measured.rising_steps, other.rising_steps) >= kNeverFalling;
  if (rises && equally_smooth && (nearly_equal || (similar_size && never_fall)))
    return "it has similar values, and rises just as smoothly over each tool's life";
  // Shuffled rows show no course over time. An exact straight line is a formula, and no second measurement.
  constexpr double kStraightLine = 0.9999;
  if (nearly_equal && pair.tools > 1 && pair.rows_per_tool >= 20 && !rises &&
      pair.rising_with_measured >= kNeverFalling && pair.correlation < kStraightLine)
    return "it has similar values, and puts each tool's rows in the same order";
  return "";
}

void collect_measured_columns(const Expression& label, std::vector<std::string>& names) {
  if (label.is_call("remaining")) return;
  if (label.is_column()) label.collect_columns(names);
  for (const Expression& part : label.arguments) collect_measured_columns(part, names);
}

Terms terms_without(const Table& table, const Problem& problem, std::span<const Sibling> siblings) {
  std::vector<std::string> names;
  for (const Sibling& sibling : siblings) names.push_back(sibling.column);
  return expand_without(table, problem, names);
}

}  // namespace

std::vector<Sibling> find_siblings(const Communicator& comm, const Table& table, const Roles& roles,
                                   const Column& measured, std::span<const std::string> candidates) {
  if (measured.is_text || measured.time) return {};
  RowMask present(table.share.rows);
  std::ranges::transform(measured.values, present.begin(),
                         [](double value) { return is_missing(value) ? 0 : 1; });
  PairedSample first_look(comm, table, measured, present, 512);
  std::optional<PairedSample> by_tool;
  const NameIndex wanted(candidates);
  std::vector<Sibling> siblings;
  for (const Column& other : table.columns) {
    if (other.is_text || other.time || &other == &measured || !wanted.find_exact(other.name)) continue;
    if (moments_of_pair(first_look.beside(other)).correlation < kWeakCorrelation) continue;
    if (!by_tool) by_tool.emplace(sample_by_tool(comm, table, roles, measured, present));
    std::vector<PairedRow> rows = by_tool->beside(other);
    std::ranges::stable_sort(rows, {}, [](const PairedRow& row) { return std::pair(row.tool, row.time); });
    std::string evidence = sibling_evidence(traits_of_pair(rows), NameWords(measured.name),
                                            NameWords(other.name), has_same_gaps(comm, other, present));
    if (!evidence.empty()) siblings.push_back({other.name, measured.name, std::move(evidence)});
  }
  return siblings;
}

std::vector<Sibling> leave_out_siblings(const Communicator& comm, const Table& table, Problem& problem) {
  if (has_no_label(problem.task) || problem.terms.dot_took.empty()) return {};
  std::vector<std::string> of_label;
  collect_measured_columns(problem.terms.label, of_label);
  std::erase(of_label, problem.roles.order);
  std::vector<std::string> candidates = problem.terms.dot_took;
  std::vector<Sibling> siblings;
  for (const std::string& name : of_label) {
    for (Sibling& sibling : find_siblings(comm, table, problem.roles, table.column(name), candidates)) {
      std::erase(candidates, sibling.column);
      siblings.push_back(std::move(sibling));
    }
  }
  if (siblings.empty()) return {};
  const std::vector<Expression> named = terms_without(table, problem, siblings).features;
  std::erase_if(siblings, [&](const Sibling& sibling) {
    return std::ranges::any_of(
        named, [&](const Expression& term) { return term.is_column() && term.name == sibling.column; });
  });
  if (!siblings.empty()) problem.terms = terms_without(table, problem, siblings);
  return siblings;
}

std::string describe_siblings(std::span<const Sibling> siblings) {
  std::vector<std::string> names;
  for (const Sibling& sibling : siblings) names.push_back('"' + sibling.column + '"');
  const Sibling& first = siblings.front();
  const bool is_one = siblings.size() == 1;
  return fmt::format(
      "{} {} of \"{}\", which a machine in service would not have, so \".\" leaves {} out. The evidence{}: "
      "{}. If {} known when you predict, add \"+ {}\" to the formula.",
      list_names(names, 6), is_one ? "looks like another measurement" : "look like other measurements",
      first.of, is_one ? "it" : "them", is_one ? "" : " for " + names[0], first.evidence,
      is_one ? "it is" : "that one is", formula_name(first.column));
}

}  // namespace wearcast
