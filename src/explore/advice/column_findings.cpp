#include <algorithm>
#include <functional>
#include <map>

#include "advice/sections.hpp"
#include "advice/wording.hpp"

namespace wearcast {
namespace {

using Columns = std::vector<const ColumnSummary*>;

constexpr double kCollinear = 0.98;

template <class Test>
Columns columns_where(const Exploration& found, Test passes) {
  Columns columns;
  for (const ColumnSummary& column : std::span(found.columns).first(found.data_columns)) {
    if (passes(column)) columns.push_back(&column);
  }
  return columns;
}

template <class Words>
std::vector<std::string> each(const Columns& columns, Words words_for) {
  std::vector<std::string> texts;
  for (const ColumnSummary* column : columns) texts.push_back(std::invoke(words_for, *column));
  return texts;
}

std::vector<std::string> names_of(const Columns& columns) { return each(columns, &ColumnSummary::name); }

double share_of(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

void add_useless(const Exploration& found, std::vector<Finding>& findings) {
  const auto add = [&](const char* kind, const char* noun, const char* one, const char* several,
                       auto passes) {
    const std::vector<std::string> names = names_of(columns_where(found, passes));
    if (names.empty()) return;
    findings.push_back({kind, false, counted(std::ssize(names), noun),
                        fmt::format("{} {}", names_in_words(names), plural(names.size(), one, several)),
                        names, names});
  };
  add("empty", "empty column", "is empty in every row.", "are empty in every row.",
      [](const ColumnSummary& column) { return column.count == 0; });
  add("constant", "constant column", "has the same value in every row, so a model can learn nothing from it.",
      "each have the same value in every row, so a model can learn nothing from them.",
      [&](const ColumnSummary& column) {
        return column.count > 0 && !column.varies() && column.name != found.problem.roles.event;
      });
  add("identifier", "identifier column",
      "only names or numbers the rows. A model could memorise it, which would not help with new rows.",
      "only name or number the rows. A model could memorise them, which would not help with new rows.",
      [&](const ColumnSummary& column) {
        if (find_name(found.problem.roles.group, column.name) || column.name == found.problem.roles.order)
          return false;
        return find_name(found.guesses.counters, column.name) ||
               (found.rows >= kFewestRowsToJudge && 2 * column.distinct > column.count);
      });
}

/// Returns the names of the columns that repeat an earlier one.
std::set<std::string> add_duplicates(const Exploration& found, std::vector<Finding>& findings) {
  std::map<std::uint64_t, const ColumnSummary*> firsts;
  // The label is never the copy.
  if (found.label && *found.label < found.data_columns)
    firsts[found.columns[*found.label].hash] = &found.columns[*found.label];
  Finding finding{.kind = "duplicate"};
  std::vector<std::string> pairs;
  for (const ColumnSummary* column : columns_where(found, std::mem_fn(&ColumnSummary::varies))) {
    const ColumnSummary* first = firsts.try_emplace(column->hash, column).first->second;
    if (first == column) continue;
    pairs.push_back(fmt::format("{} is a duplicate of {}", in_quotes(column->name), in_quotes(first->name)));
    finding.columns.insert(finding.columns.end(), {first->name, column->name});
    finding.leave_out.push_back(column->name);
  }
  finding.headline = counted(std::ssize(pairs), "duplicated column");
  finding.text = in_words(pairs, 5) + ". The values are equal in every row, so one column is enough.";
  if (!pairs.empty()) findings.push_back(finding);
  return {finding.leave_out.begin(), finding.leave_out.end()};
}

void add_collinear(const Exploration& found, const std::set<std::string>& copies,
                   std::vector<Finding>& findings) {
  std::vector<std::size_t> left = found.signals;
  std::erase_if(left, [&](std::size_t j) { return copies.contains(found.columns[j].name); });
  Finding finding{.kind = "collinear"};
  std::vector<std::string> sets;
  while (!left.empty()) {
    const std::size_t leader = left.front();
    std::vector<std::string> names;
    double weakest = 1;
    std::erase_if(left, [&](std::size_t j) {
      const double strength = std::abs(found.correlation(leader, j));
      if (!(strength >= kCollinear) || (j != leader && found.columns[j].count < kFewestRowsToJudge))
        return false;
      names.push_back(found.columns[j].name);
      weakest = std::min(weakest, strength);
      return true;
    });
    if (names.size() < 2) continue;
    sets.push_back(fmt::format("{} (correlation {:.3f}{})", names_in_words(names, 4), weakest,
                               names.size() > 2 ? " or more" : ""));
    finding.columns.insert(finding.columns.end(), names.begin(), names.end());
  }
  if (!sets.empty()) {
    constexpr std::size_t kMostSets = 4;
    finding.headline = counted(std::ssize(sets), "set") + " of signals with nearly the same information";
    finding.text = "These signals move together (they are collinear): ";
    for (std::size_t i = 0; i < std::min(sets.size(), kMostSets); ++i)
      finding.text += (i > 0 ? "; " : "") + sets[i];
    if (sets.size() > kMostSets) finding.text += fmt::format("; and {} more", sets.size() - kMostSets);
    finding.text +=
        ". You can keep them all. But a model may credit any signal of a set, so do not read much into the "
        "importance of a single one.";
    findings.push_back(finding);
  }
}

void add_redundant(const Exploration& found, const std::set<std::string>& copies,
                   std::vector<Finding>& findings) {
  std::vector<std::size_t> complete = found.signals;
  std::erase_if(complete, [&](std::size_t j) {
    return found.columns[j].missing > 0 || copies.contains(found.columns[j].name);
  });
  // With too few rows, any signal is a weighted sum of the others.
  if (found.rows < kFewestRowsToJudge + 2 * std::ssize(complete)) return;
  std::vector<std::vector<double>> matrix(complete.size());
  for (std::size_t i = 0; i < complete.size(); ++i) {
    for (const std::size_t j : complete) matrix[i].push_back(found.correlation(complete[i], j));
  }
  std::vector<std::string> names;
  for (const std::size_t i : dependent_variables(matrix)) names.push_back(found.columns[complete[i]].name);
  if (names.empty()) return;
  findings.push_back(
      {"dependent", false, counted(std::ssize(names), "redundant signal"),
       fmt::format(
           "{} can {}be computed as a weighted sum of earlier columns, in the way that a range is a maximum "
           "minus a minimum. This does not harm the predictions.",
           names_in_words(names), plural(names.size(), "", "each ")),
       names});
}

void add_gaps(const Exploration& found, std::vector<Finding>& findings) {
  Columns columns = columns_where(
      found, [](const ColumnSummary& column) { return column.count > 0 && column.missing > 0; });
  if (columns.empty()) return;
  std::ranges::stable_sort(columns, std::greater(), &ColumnSummary::missing);
  const auto words = [&](const ColumnSummary& column) {
    return fmt::format("{} ({}, {})", in_quotes(column.name), counted(column.missing, "row"),
                       percent(share_of(column.missing, found.rows)));
  };
  findings.push_back(
      {"gaps", false, "Missing values in " + counted(std::ssize(columns), "column"),
       fmt::format(
           "Values are missing in {}. You do not need to fill them. Tree models can use rows with missing "
           "values, and linear models put in the column's mean. Rows without a label are left out.",
           in_words(each(columns, words), 5)),
       names_of(columns)});
}

void add_outliers(const Exploration& found, std::vector<Finding>& findings) {
  Columns columns = columns_where(found, [&](const ColumnSummary& column) {
    return column.box.outliers > 0 && !column.time && column.name != found.problem.roles.order &&
           !find_name(found.problem.roles.group, column.name);
  });
  if (columns.empty()) return;
  const auto furthest = [](const Box& box) {
    return box.maximum - box.q75 > box.q25 - box.minimum ? box.maximum : box.minimum;
  };
  std::ranges::stable_sort(columns, std::greater(), [&](const ColumnSummary* column) {
    const Box& box = column->box;
    return std::abs(furthest(box) / 2 - box.median / 2) / (box.q75 - box.q25);
  });
  const auto words = [&](const ColumnSummary& column) {
    return fmt::format("{} ({}, as {} as {})", in_quotes(column.name), counted(column.box.outliers, "row"),
                       furthest(column.box) < column.box.median ? "low" : "high",
                       rounded(furthest(column.box)));
  };
  findings.push_back(
      {"outliers", false, "Outliers in " + counted(std::ssize(columns), "column"),
       fmt::format(
           "Some values are far from the rest in {}. They may be sensor faults, or another state of the "
           "machine, such as idling. They disturb linear models more than tree models.",
           in_words(each(columns, words), 3)),
       names_of(columns)});
}

}  // namespace

void add_column_findings(const Exploration& found, std::vector<Finding>& findings) {
  add_useless(found, findings);
  const std::set<std::string> copies = add_duplicates(found, findings);
  add_collinear(found, copies, findings);
  add_redundant(found, copies, findings);
  add_gaps(found, findings);
  add_outliers(found, findings);
}

}  // namespace wearcast
