#include "measure/relations.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSampledRows = 1500;

/// Whether it is a numeric column that can be scaled to unit variance without overflow.
bool is_measurable(const ColumnSummary& column) {
  return !column.is_text && !column.time && column.sd > 1e-300 &&
         column.box.maximum - column.box.minimum < 1e307;
}

/// Puts the label first, and then the others by their correlation with it.
void sort_by_strength(const Exploration& found, std::vector<std::size_t>& columns) {
  std::ranges::stable_sort(columns, std::greater(), [&](std::size_t column) {
    return column == found.label                  ? 2
           : is_missing(found.with_label[column]) ? 0
                                                  : std::abs(found.with_label[column]);
  });
}

void choose_columns(const Communicator& comm, const Table& table, Exploration& found) {
  const Problem& problem = found.problem;
  const bool has_label = found.label && is_measurable(found.columns[*found.label]);
  for (std::size_t j = 0; j < found.columns.size(); ++j) {
    if (is_measurable(found.columns[j]) &&
        (j == found.label || !find_name(problem.roles.group, found.columns[j].name)))
      found.compared.push_back(j);
  }
  found.with_label.assign(found.columns.size(), kMissing);
  if (has_label) {
    std::vector<std::size_t> columns = found.compared;
    columns.insert(columns.begin(), *found.label);
    const std::vector<double> values = correlations(comm, signals_of(table, found, columns), 1).front();
    for (std::size_t i = 0; i < columns.size(); ++i) found.with_label[columns[i]] = values[i];
  }
  const auto is_feature = [&](std::size_t j) { return std::ranges::binary_search(found.features, j); };
  if (found.compared.size() > kMostCompared)
    std::erase_if(found.compared, [&](std::size_t j) { return j != found.label && !is_feature(j); });
  sort_by_strength(found, found.compared);
  found.compared.resize(std::min(found.compared.size(), kMostCompared));
  std::ranges::sort(found.compared);
  std::ranges::copy_if(found.compared, std::back_inserter(found.signals), [&](std::size_t j) {
    const std::string& name = found.columns[j].name;
    return is_feature(j) && name != problem.roles.order && !find_name(found.guesses.counters, name);
  });
}

/// Draws all signals or, if there are too many, distinct ones that are most correlated with the label.
void choose_drawn(Exploration& found) {
  found.drawn = found.signals;
  if (found.signals.size() > kMostDrawn) {
    found.drawn = distinct_signals(found, found.signals, kMostDrawn / 2 - 1);
    std::ranges::sort(found.drawn);
  }
  if (found.label && std::ranges::binary_search(found.compared, *found.label))
    found.drawn.insert(found.drawn.begin(), *found.label);
}

/// Adds the first row that has each signal's minimum, and its maximum.
void add_extreme_rows(const Communicator& comm, const Share& share, std::span<const Signal> signals,
                      std::vector<std::size_t>& rows) {
  std::vector<std::int64_t> firsts;
  for (const Signal& signal : signals) {
    for (const double extreme : {signal.summary->box.minimum, signal.summary->box.maximum}) {
      const auto found = std::ranges::find(signal.values, extreme);
      firsts.push_back(found == signal.values.end() ? share.total_rows
                                                    : share.first_row + (found - signal.values.begin()));
    }
  }
  comm.min(firsts);
  for (const std::int64_t row : firsts) {
    if (row >= share.first_row && row < share.end_row())
      rows.push_back(static_cast<std::size_t>(row - share.first_row));
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
}

Feature standardized(std::span<const double> values, const ColumnSummary& summary) {
  // As scikit-learn's StandardScaler does after a SimpleImputer: the filled gaps count as rows.
  const double spread = summary.sd * std::sqrt(static_cast<double>(summary.count - 1) /
                                               static_cast<double>(summary.count + summary.missing));
  return {.source = values, .fill = summary.mean, .offset = summary.mean, .factor = 1 / spread};
}

void add_components(const Communicator& comm, const Table& table, Exploration& found) {
  if (found.signals.size() < 2) return;
  std::vector<Feature> all;
  std::vector<Feature> sampled;
  for (const std::size_t j : found.signals) {
    all.push_back(standardized(table.columns[j].values, found.columns[j]));
    sampled.push_back(standardized(found.sampled(j), found.columns[j]));
  }
  found.components = fit_components(comm, all, RowMask(table.share.rows, 1), static_cast<double>(all.size()));
  Components drawn = found.components;
  drawn.loadings.resize(std::min<std::size_t>(2, drawn.size()));
  for (const Buffer<double>& scores : drawn.scores(sampled, found.sample.groups.size()))
    found.sample.scores.emplace_back(scores.begin(), scores.end());
}

}  // namespace

std::vector<Signal> signals_of(const Table& table, const Exploration& found,
                               std::span<const std::size_t> columns) {
  std::vector<Signal> signals;
  for (const std::size_t j : columns) signals.push_back({table.columns[j].values, &found.columns[j]});
  return signals;
}

void add_relations(const Communicator& comm, const Table& table, const Column& groups, Exploration& found) {
  choose_columns(comm, table, found);
  found.correlations = correlations(comm, signals_of(table, found, found.compared), found.compared.size());
  choose_drawn(found);
  std::vector<std::size_t> rows = sample_rows(comm, table.share, RowMask(table.share.rows, 1), kSampledRows);
  add_extreme_rows(comm, table.share, signals_of(table, found, found.drawn), rows);
  for (const std::size_t j : found.compared)
    found.sample.values.push_back(gather_rows(comm, table.columns[j].values, rows));
  found.sample.groups = gather_rows(comm, groups.values, rows);
  if (found.label && table.columns[*found.label].is_text) {
    const Column& label = table.columns[*found.label];
    const std::vector<double> classes = gather_rows(comm, label.values, rows);
    found.sample.classes = label.with({classes.begin(), classes.end()});
  }
  add_components(comm, table, found);
}

std::vector<std::size_t> distinct_signals(const Exploration& found, std::vector<std::size_t> columns,
                                          std::size_t most) {
  constexpr double kAlike = 0.95;
  sort_by_strength(found, columns);
  std::vector<std::size_t> chosen;
  const auto is_new = [&](std::size_t j) {
    return std::ranges::none_of(chosen, [&](std::size_t k) {
      return k != found.label && std::abs(found.correlation(j, k)) > kAlike;
    });
  };
  while (!columns.empty() && chosen.size() < most) {
    auto next = std::ranges::find_if(columns, is_new);
    if (next == columns.end()) next = columns.begin();
    chosen.push_back(*next);
    columns.erase(next);
  }
  return chosen;
}

double Exploration::correlation(std::size_t first, std::size_t second) const {
  const auto row = std::ranges::lower_bound(compared, first);
  const auto column = std::ranges::lower_bound(compared, second);
  if (row == compared.end() || *row != first || column == compared.end() || *column != second)
    return kMissing;
  return correlations[static_cast<std::size_t>(row - compared.begin())]
                     [static_cast<std::size_t>(column - compared.begin())];
}

const std::vector<double>& Exploration::sampled(std::size_t column) const {
  return sample.values.at(static_cast<std::size_t>(std::ranges::find(compared, column) - compared.begin()));
}

}  // namespace wearcast
