#include "wearcast/explore/exploration.hpp"

#include "measure/by_group.hpp"
#include "measure/condition_search.hpp"
#include "measure/relations.hpp"
#include "measure/row_order.hpp"
#include "measure/series_sample.hpp"
#include "measure/trivial_labels.hpp"
#include "roles/column_names.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kMostGroupingLevels = 12;

void count_tools(const Communicator& comm, const Table& table, const Column& tools, const Labels& labels,
                 Exploration& found) {
  const auto tools_where = [&](auto holds) {
    return std::ranges::count(
        most_by_tool(comm, tools, [&](std::size_t row) { return labels.present[row] != 0 && holds(row); }),
        1);
  };
  found.tools = tools_where([](std::size_t /*row*/) { return true; });
  const Problem& problem = found.problem;
  const std::string event = problem.remaining() != nullptr ? derived::kEvent : problem.roles.event;
  if (!event.empty()) {
    const Buffer<double>& events = table.column(event).values;
    found.failed_tools = tools_where([&](std::size_t row) { return events[row] == 1; });
  }
  found.counts = labels.counts;
  if (problem.per_group.empty()) found.common_life = find_common_life(comm, labels);
  if (problem.class_count() > 0)
    found.class_rows = count_codes(comm, labels.values, labels.present, problem.class_count());
}

/// Drops the columns that were computed for the labels, and adds the label unless it is a column already.
void keep_data_and_label(Table& table, const Labels* labels, Exploration& found) {
  const Problem& problem = found.problem;
  const Expression& label = problem.terms.label;
  std::optional<Column> added;
  if (labels != nullptr) {
    const Column* own = label.is_column() ? &table.column(label.name) : nullptr;
    found.label = own != nullptr ? static_cast<std::size_t>(own - table.columns.data()) : found.data_columns;
    if (own == nullptr || (own->is_text && problem.class_count() == 2)) {
      found.label = found.data_columns;
      added = Column{own == nullptr ? label.title() : own->name + " = " + problem.class_names()[1],
                     {labels->values.begin(), labels->values.end()}};
      added->is_text = problem.class_count() > 2;
      if (added->is_text) added->levels.assign(problem.class_names().begin(), problem.class_names().end());
    }
  }
  // A problem without a label has none of those, but may have the reports of a pivot.
  if (!has_no_label(problem.task)) table.columns.resize(found.data_columns);
  if (added) table.columns.push_back(std::move(*added));
}

std::vector<std::size_t> features_of(const Table& table, const Exploration& found) {
  const Problem& problem = found.problem;
  const NameIndex names(columns_in(problem.terms.features));
  std::vector<std::size_t> features;
  for (std::size_t j = 0; j < found.data_columns; ++j) {
    const std::string& name = table.columns[j].name;
    if (j != found.label && (found.label || has_no_label(problem.task) ? names.find_exact(name).has_value()
                                                                       : !has_role(problem.roles, name)))
      features.push_back(j);
  }
  return features;
}

/// The groups that box plots and colours tell apart, and whether they should be alike, as machines should.
std::pair<Column, bool> grouping_of(const Communicator& comm, const Table& table, const Column& tools,
                                    const Exploration& found) {
  const auto by_column = [&](const std::string& name) {
    Column groups = tools_of(comm, table, {.group = {name}});
    groups.name = name;
    return groups;
  };
  const std::vector<std::string>& group = found.problem.roles.group;
  for (std::size_t j = 0; j < found.data_columns; ++j) {
    const ColumnSummary& column = found.columns[j];
    const bool is_machine = (group.size() > 1 && column.name == group[0]) ||
                            (NameWords(column.name).is({"machine"}) && (column.is_text || column.is_whole));
    if (is_machine && column.varies()) return {by_column(column.name), true};
  }
  if (tools.levels.size() > 1) {
    Column groups = tools;
    groups.name = found.tool_noun();
    return {groups, true};
  }
  if (found.label && found.problem.class_count() > 0)
    return {by_column(found.columns[*found.label].name), false};
  for (const std::size_t j : found.features) {
    const ColumnSummary& column = found.columns[j];
    if (column.distinct > 1 && column.distinct <= kMostGroupingLevels) return {by_column(column.name), false};
  }
  return {tools_of(comm, table, {.one_series = true}), false};
}

/// Measures the signals' memories again, adjusted for the problem's conditions.
void adjust_memories(const Communicator& comm, const Table& table, const Column& tools, const Column* order,
                     std::vector<Signal> signals, Exploration& found) {
  const std::vector<std::string>& conditions = found.problem.conditions;
  std::vector<Expression> all;
  std::vector<Expression> measured;
  for (const Signal& signal : signals) {
    all.push_back({.name = signal.summary->name});
    if (!find_name(conditions, all.back().name)) measured.push_back(all.back());
  }
  const RowMask rows(table.share.rows, 1);
  const ConditionAdjustment adjustment = ConditionAdjustment::fit(
      comm, table, conditions, measured,
      {rows, tools.values, order != nullptr ? OptionalColumn(order->values) : std::nullopt});
  if (!adjustment.is_fitted()) return;
  ConditionEffect& effect = found.condition_effect.emplace(ConditionEffect{adjustment.description()});
  std::vector<Buffer<double>> values = adjustment.apply(table, all);
  for (std::size_t i = 0; i < signals.size(); ++i) {
    if (!adjustment.adjusts(all[i])) continue;
    const ColumnSummary& summary = *signals[i].summary;
    // Memories are summed in fixed point, which needs values within the column's range.
    for (double& value : values[i]) value = std::clamp(value, summary.box.minimum, summary.box.maximum);
    signals[i].values = values[i];
    const Moments left = moments(comm, values[i], rows);
    effect.shares.push_back(
        std::max(0.0, 1 - left.squares / static_cast<double>(left.count) / (summary.sd * summary.sd)));
  }
  found.timing.memories = measure_timing(comm, tools, order, signals, {}).memories;
}

}  // namespace

Exploration explore(const Communicator& comm, Table table, std::size_t data_columns, const Problem& problem,
                    const Labels* labels, Guesses guesses) {
  Exploration found{.problem = problem,
                    .guesses = std::move(guesses),
                    .files = table.files.size(),
                    .data_columns = data_columns};
  const RowMask kept = rows_kept(comm, table, problem);
  Column tools = tools_of(comm, table, problem.roles, kept);
  found.tools = std::ssize(tools.levels);
  if (labels != nullptr) count_tools(comm, table, tools, *labels, found);
  keep_data_and_label(table, labels, found);
  found.rows = count_rows(comm, kept);
  found.filtered_rows = table.share.total_rows - found.rows;
  if (found.filtered_rows > 0) {
    table.columns.push_back(std::move(tools));
    table =
        RowSubset(comm, table.share, sample_rows(comm, table.share, kept, found.rows)).take_columns(table);
    tools = std::move(table.columns.back());
    table.columns.pop_back();
  }

  const auto first_report =
      table.columns.begin() +
      static_cast<std::ptrdiff_t>(has_no_label(problem.task) ? data_columns : table.columns.size());
  const Table reports{.columns = {std::move_iterator(first_report), std::move_iterator(table.columns.end())}};
  table.columns.erase(first_report, table.columns.end());

  found.columns = summarize_columns(comm, table);
  found.features = features_of(table, found);
  found.deciding_texts = find_deciding_texts(comm, table, found);
  const auto [groups, should_be_alike] = grouping_of(comm, table, tools, found);
  found.group_names = groups.levels;
  add_relations(comm, table, groups, found);
  const std::vector<Signal> signals = signals_of(table, found, found.signals);
  const std::vector<Signal> drawn = signals_of(table, found, found.drawn);
  if (should_be_alike) found.anomalies = find_anomalies(comm, groups, signals);
  found.boxes = boxes_by_group(comm, groups, drawn, found.anomalies);

  const Column* order = nullptr;
  for (std::size_t j = 0; j < data_columns; ++j) {
    const ColumnSummary& column = found.columns[j];
    const bool is_order = column.name == problem.roles.order;
    if (is_order && !column.is_text && column.missing == 0) order = &table.columns[j];
    if (is_order ? order == nullptr : column.missing > 0 && find_name(problem.roles.group, column.name))
      found.has_timeline = false;
  }
  found.timing = measure_timing(comm, tools, order, signals, drawn);
  found.unsorted = find_unsorted_rows(comm, table, tools, order, found);
  if (has_no_label(problem.task)) found.series = measure_series(comm, table, reports, tools, order, found);
  std::vector<std::string>& conditions = found.problem.conditions;
  if (conditions.empty() && found.has_timeline && problem.task != Task::forecast) {
    conditions = find_conditions(comm, table, tools, order, found);
    if (!conditions.empty())
      found.guesses.made.push_back(
          {"conditions", list_names(conditions), "because the signals jump when it changes"});
  }
  if (!conditions.empty()) adjust_memories(comm, table, tools, order, signals, found);
  return found;
}

}  // namespace wearcast
