#include <algorithm>

#include "fitting.hpp"
#include "wearcast/dataset/adjusted_history.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/partly_seen_lives.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/dataset/unnamed_gaps.hpp"
#include "wearcast/features/screening.hpp"
#include "wearcast/io/time_zone.hpp"

namespace wearcast {
namespace {

void check_clock(const Communicator& comm, const Table& table, const Roles& roles, const std::string& name) {
  const Column* column = table.find(name);
  if (column == nullptr || column->time.clock != Clock::local) return;
  std::vector<const Column*> group;
  group.reserve(roles.group.size());
  for (const std::string& key : roles.group) group.push_back(&table.column(key));
  io::check_no_clock_change(comm, table, io::ToolKeys(group), *column);
}

/// The reader has checked the order column. Durations may also come from others, as in remaining(time).
void check_clocks(const Communicator& comm, const Table& table, const Problem& problem) {
  std::vector<Expression> computed{problem.terms.label};
  std::ranges::remove_copy_if(problem.terms.features, std::back_inserter(computed), &Expression::is_column);
  for (const std::string& name : columns_in(computed)) {
    if (name != problem.roles.order) check_clock(comm, table, problem.roles, name);
  }
}

void check_series(const Problem& problem, bool files_are_tools) {
  const Roles& roles = problem.roles;
  if (problem.resample > 0 &&
      (roles.order.empty() ||
       !follows_tools({.terms = problem.terms, .has_windows = problem.has_windows}, false)))
    throw input_error("[[resample]] needs [[order]], and history terms in the formula or a [[lookback]].");
  if (!follows_tools(problem, true) || !roles.group.empty() || roles.one_series || files_are_tools) return;
  throw input_error(
      "{} to know each row's tool. Name the tools' column with [[group]], or write [[group none]] if all "
      "rows are one series.",
      problem.has_windows ? message("A model with a [[lookback]] needs")
                          : message("History terms, remaining() and [[per-group]] need"));
}

/// With an event column, a censored row's label is a lower bound. That suits a life, and not a measured wear.
void check_label_is_life(const Communicator& comm, const Dataset& data) {
  const auto& [problem, table, labels] = data;
  if (!problem.has_censored_rows || !labels.lives || labels.position || problem.roles.group.empty()) return;
  constexpr std::size_t kRowsApart = 10;
  constexpr std::int64_t kFewestRises = 20;
  const Buffer<double> steps = steps_by_tool(comm, tools_of(comm, table, problem.roles), labels.lives->values,
                                             complete_numbers(comm, table, problem.roles.order), kRowsApart);
  const std::int64_t rises = comm.sum(std::ranges::count_if(steps, [](double step) { return step > 0; }));
  const std::int64_t falls = comm.sum(std::ranges::count_if(steps, [](double step) { return step < 0; }));
  if (rises < kFewestRises || rises < 2 * falls) return;
  throw input_error(
      "[[event]] is for a label that is a lifetime, but {} rises within each tool, as wear does. Leave out "
      "[[event]] to learn from all rows as they are. If the label really is a lifetime, add [[censored "
      "correct]].",
      problem.terms.label.title());
}

/// Collective. A detector would take the faults among its training rows for healthy, and miss them later.
void warn_of_marked_faults(const Context& context, const Table& table, const RowMask& rows) {
  for (const Column& column : table.columns) {
    if (column.is_text || !api::marks_faulty_rows(column.name)) continue;
    std::int64_t marked = 0;
    for (const std::size_t row : rows_in(rows)) marked += column.values[row] == 1 ? 1 : 0;
    marked = context.comm.sum(marked);
    if (marked == 0) continue;
    api::warn(
        context, WarningKind::data_preparation,
        message("Warning: \"{}\" is 1 in {}, which the detector will learn as healthy. If they are faulty, "
                "leave them out with [[where]] '{} == 0'.",
                column.name, counted(marked, "row"), formula_name(column.name)));
  }
}

std::vector<ColumnRequest> columns_to_read(const DataFiles& files, const Problem& problem,
                                           const ProblemOptions& options, const DataNeeds& needs) {
  std::vector<ColumnRequest> columns = training_columns(problem);
  request_row_names(columns, {problem.roles.group}, needs.folds || !options.group.empty());
  if (needs.order) request_row_names(columns, {.order = problem.roles.order}, true);
  if (has_no_label(problem.task)) request_possible_orders(columns, files, problem.roles);
  for (const std::string& name : files.column_names()) {
    if (problem.task == Task::anomaly && api::marks_faulty_rows(name))
      request_column(columns, {.name = name, .required = false});
  }
  if (needs.folds && !options.fold_column.empty()) {
    request_column(columns, {resolve_column(files.column_names(), options.fold_column, files.first_path()),
                             ColumnKind::identifier});
  }
  return columns;
}

/// Whether a fit or its rows depend on the order column.
bool fit_needs_order(const DataFiles& files, const DataSource& source, std::vector<ColumnRequest> columns,
                     Problem problem) {
  if (!source.where.empty())
    request_filter_inputs(columns, problem.where.emplace(define_filter(files, source.where)));
  return follows_tools(problem, true) || source.per_group || problem.roles.has_failure_times ||
         std::ranges::any_of(problem.roles.group,
                             [](const std::string& name) { return resets_named(name).has_value(); }) ||
         std::ranges::count(columns, problem.roles.order, &ColumnRequest::name) > 0;
}

/// The columns without a role that are no features either.
std::vector<std::string> other_reserved(const DataFiles& files, const DataSource& source,
                                        const ProblemOptions& options) {
  std::vector<std::string> reserved;
  if (!options.fold_column.empty()) reserved.push_back(options.fold_column);
  const std::string& remaining = source.remaining.column;
  if (!remaining.empty() && find_name(files.column_names(), remaining)) reserved.push_back(remaining);
  return reserved;
}

}  // namespace

bool api::marks_faulty_rows(const std::string& column) {
  return is_named_like_fault_label(column) && !same_name(column, "changepoint");
}

void api::check_series_options(const DataSource& source, const ProblemOptions& options) {
  check_value("horizon", options.horizon);
  const char* option = !options.event.empty()                                             ? "event"
                       : options.label_bounds                                             ? "label-bounds"
                       : source.per_group                                                 ? "per-group"
                       : options.known_task() == Task::anomaly && !options.weight.empty() ? "weight"
                                                                                          : nullptr;
  if (has_no_label(options.known_task()) && option != nullptr)
    throw input_error("{} cannot be used in training for {}.", spell_option(option),
                      plural_of(options.known_task()));
}

std::optional<Task> ProblemOptions::known_task() const {
  if (task) return task;
  if (horizon) return Task::forecast;
  return lacks_label(formula) ? std::optional(Task::anomaly) : std::nullopt;
}

Problem api::problem_of(const DataFiles& files, const DataSource& source, const ProblemOptions& options) {
  Problem problem =
      define_problem(files, options.formula,
                     {.group = options.group,
                      .order = options.order,
                      .event = options.event,
                      .weight = options.weight,
                      .entry_age = options.entry_age,
                      .failed_after = options.failed_after},
                     other_reserved(files, source, options), options.known_task().value_or(Task::regression));
  if (problem.task == Task::forecast) problem.horizon = static_cast<std::size_t>(options.horizon.value_or(1));
  problem.resample = options.resample.value_or(0);
  problem.conditions = define_conditions(files, problem, options.conditions);
  return problem;
}

TrainingData load_dataset(DataSource source, const ProblemOptions& options, const Context& context,
                          const DataNeeds& needs) {
  if (options.formula.empty()) throw input_error("[[formula]] is required.");
  api::check_value("resample", options.resample);
  api::check_series_options(source, options);
  if (options.label_bounds && !(options.label_bounds->least < options.label_bounds->most))
    throw input_error("[[label-bounds]] needs a lower bound that is below the upper.");
  const TaskChoice task = needs.task ? *needs.task : api::choose_task(options, {});
  const Communicator& comm = context.comm;
  const DataFiles files = open_data(source, context);

  TrainingData data;
  data.options = options;
  data.ranks = comm.size();
  Problem& problem = data.problem = api::problem_of(files, source, options);
  problem.display_names = api::match_display_names(files, options.display_names);
  data.display_names = api::with_units_of_files(files, problem.display_names);
  problem.label_bounds = options.label_bounds;
  problem.has_windows |= needs.windows;
  std::vector<ColumnRequest> columns = columns_to_read(files, problem, options, needs);
  const std::string& order = problem.roles.order;
  data.order_is_extra = !order.empty() && !fit_needs_order(files, source, columns, problem);
  if (data.order_is_extra) request_row_names(columns, {.order = order}, false);
  const bool event_given = !options.event.empty();
  Table& table = data.table = api::read_labelled_rows(files, source, columns, event_given, problem);
  if (needs.report) data.report_columns.emplace();
  std::erase_if(problem.roles.group, [&](const std::string& name) {
    if (table.find(name) != nullptr) return false;
    api::warn(
        context, WarningKind::data_preparation,
        fmt::format("Only some of the files have the column \"{}\", so it is not used to tell tools apart.",
                    name));
    return true;
  });
  if (!source.reading.failures.empty() && !follows_tools(problem, true)) {
    api::warn(
        context, WarningKind::data_preparation,
        message(
            "Warning: [[failures]] has no effect without a label such as remaining({}), or history terms.",
            formula_name(order)));
  }
  if (has_no_label(problem.task)) {
    const bool had_order = !order.empty();
    data.warnings = settle_signals(comm, files, table, other_reserved(files, source, options), problem);
    if (!had_order && !order.empty()) check_clock(comm, table, problem.roles, order);
  }
  // This may expand the formula again. Its warnings come when the rows are prepared.
  leave_out_timestamps(table, problem);
  data.siblings = leave_out_siblings(comm, table, problem);
  if (!data.siblings.empty() && problem.terms.features.empty())
    throw input_error("No feature is left to learn from. {}", describe_siblings(data.siblings));
  time_reports_of_pivot(files, problem.terms);
  check_no_unnamed_gaps(comm, table, problem, GapMarks(source.not_missing));
  check_clocks(comm, table, problem);
  problem.reading = files.reading();
  check_series(problem, table.files.size() > 1 && needs.files_are_tools && options.fold_column.empty());

  std::ranges::move(
      prepare_training_rows(comm, api::life_left(files, source, problem, event_given), problem, table),
      std::back_inserter(data.warnings));
  if (const auto uneven = uneven_steps_warning(problem)) data.warnings.push_back(*uneven);
  settle_problem(comm, table, task, problem);
  const Labels& labels = data.labels = settle_labels(comm, table, problem);
  std::ranges::move(adjust_training_rows(comm, labels, problem, table), std::back_inserter(data.warnings));
  check_partly_seen_lives(comm, data.dataset());
  if (needs.check_label_is_life) check_label_is_life(comm, data.dataset());
  check_features_defined(comm, table, problem, labels.present);
  if (problem.task == Task::anomaly) warn_of_marked_faults(context, table, labels.present);
  if (has_no_label(problem.task)) return data;
  data.feature_warnings =
      screen_terms(comm, table, problem.terms.features, labels.values, labels.present, problem.roles.order);
  if (!data.siblings.empty())
    data.feature_warnings.insert(data.feature_warnings.begin(), describe_siblings(data.siblings));
  return data;
}

}  // namespace wearcast
