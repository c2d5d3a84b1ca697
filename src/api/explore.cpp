#include "wearcast/api/explore.hpp"

#include <algorithm>

#include "fitting.hpp"
#include "latency.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/explore/results.hpp"
#include "wearcast/report/explore_report.hpp"

namespace wearcast {
namespace {

/// Sets the problem's roles, as far as they are given, and its filters.
Table read_all_columns(const DataFiles& files, const DataSource& source, const ProblemOptions& options,
                       Problem& problem) {
  Roles& roles = problem.roles = {options.group, options.order, options.event, options.weight};
  if (options.formula.empty() || has_no_label(options.known_task())) {
    take_failure_times(files, nullptr, roles);
    std::vector<std::string> outcomes;
    for (const PathField& field : files.path_fields()) {
      if (outcome_named(field.name) != Outcome::none) outcomes.push_back(field.name);
    }
    if (roles.group.empty()) roles.group = usual_group(files, roles.order, outcomes);
    resolve_roles(files, roles);
  } else {
    // So a mistake in the formula does not wait for the rows.
    roles = define_problem(files, options.formula, roles).roles;
  }
  std::vector<ColumnRequest> requests;
  for (const std::string& name : files.column_names()) {
    if (roles.has_failure_times && same_name(name, kNextFailure)) continue;
    const bool is_number = name == roles.event || name == roles.weight;
    requests.push_back({name, std::ranges::count(roles.group, name) > 0 ? ColumnKind::identifier
                              : is_number                               ? ColumnKind::number
                                                                        : ColumnKind::inferred});
    requests.back().keep.long_digits = name != roles.order;
  }
  for (const std::string& name : roles.group) request_column(requests, {name, ColumnKind::identifier});
  Table table = read_rows(files, source, requests, problem);
  // The failures' times come last, since they are no part of what is described.
  std::ranges::stable_partition(table.columns,
                                [&](const Column& column) { return column.name != kNextFailure; });
  return table;
}

/// If a wear that falls back tells the tools apart, the table gets a column that numbers them.
Guesses guess_all(const Communicator& comm, const ProblemOptions& options, Roles& roles, Table& table) {
  const Roles given = roles;
  Guesses guesses = guess_roles(comm, table, options.formula, roles);
  const std::optional<Guess> changes =
      options.group.empty() ? guess_tool_changes(comm, guesses, roles, table) : std::nullopt;
  if (!changes) return guesses;
  // What is guessed within tools may now turn out otherwise.
  roles = {roles.group, given.order, given.event, given.weight};
  guesses = guess_roles(comm, table, options.formula, roles);
  guesses.made.insert(guesses.made.begin(), *changes);
  return guesses;
}

/// Gives `problem`, which has its roles and filters, the formula of the guesses.
Labels add_labels(const Communicator& comm, const DataFiles& files, const DataSource& source,
                  const ProblemOptions& given, Guesses& guesses, Problem& problem, Table& table) {
  const Roles& roles = problem.roles;
  Problem labelled =
      api::problem_of(files, source,
                      {guesses.formula, roles.one_series ? std::vector<std::string>{"none"} : roles.group,
                       roles.order, roles.event, roles.weight, given.fold_column, given.resample});
  labelled.where = problem.where;
  labelled.per_group = problem.per_group;
  leave_out_timestamps(table, labelled);
  std::vector<Sibling> siblings = leave_out_siblings(comm, table, labelled);
  // History terms take time and memory, and only their columns are looked at.
  std::vector<Expression> features = std::exchange(labelled.terms.features, {});
  prepare_training_rows(comm, api::life_left(files, source, labelled, !given.event.empty()), labelled, table);
  settle_problem(comm, table, api::choose_task(given, {}), labelled);
  Labels labels = read_labels(comm, table, labelled);
  labelled.terms.features = std::move(features);
  problem = std::move(labelled);
  guesses.siblings = std::move(siblings);
  return labels;
}

Exploration explore_labels(const Context& context, const DataFiles& files, const DataSource& source,
                           const ProblemOptions& problem, Problem guessed, Table table) {
  const Communicator& comm = context.comm;
  Guesses guesses = guess_all(comm, problem, guessed.roles, table);
  const std::size_t columns_read = table.columns.size();
  const std::size_t data_columns = columns_read - (guessed.roles.has_failure_times ? 1 : 0);
  std::optional<Labels> labels;
  try {
    if (!guesses.formula.empty()) labels = add_labels(comm, files, source, problem, guesses, guessed, table);
  } catch (const Error& error) {
    // A guess must not keep the user from seeing the data.
    if (!problem.formula.empty() || source.remaining.given() || error.status() != ExitStatus::bad_input)
      throw;
    api::warn(context, WarningKind::data_preparation,
              fmt::format("The guessed formula {} cannot be used. {}", guesses.formula, error.what()));
    std::erase_if(guesses.made, [](const Guess& guess) { return guess.role == "label"; });
    table.columns.resize(columns_read);
  }
  if (!labels) prepare_training_rows(comm, {}, guessed, table);
  guessed.conditions = define_conditions(files, guessed, problem.conditions);
  return explore(comm, std::move(table), data_columns, guessed, labels ? &*labels : nullptr,
                 std::move(guesses));
}

/// All columns of numbers, but for the empty ones.
std::string forecast_of_all_signals(const Communicator& comm, const Table& table) {
  std::string signals = ".";
  for (const Column& column : table.columns) {
    if (comm.sum(std::int64_t{std::ranges::all_of(column.values, is_missing) ? 0 : 1}) == 0)
      signals += " - " + formula_name(column.name);
  }
  return signals + " ~ " + signals;
}

/// For a forecast or a detector.
Exploration explore_series(const Context& context, const DataFiles& files, const DataSource& source,
                           const ProblemOptions& given, Problem problem, Table table) {
  const Communicator& comm = context.comm;
  ProblemOptions options = given;
  const std::size_t data_columns = table.columns.size();
  // With a constant as the label, none is guessed.
  Guesses guesses = guess_roles(comm, table, "0 ~ .", problem.roles);
  if (options.formula.empty())
    options.formula = options.known_task() == Task::forecast ? forecast_of_all_signals(comm, table) : "~ .";
  if (options.group.empty()) options.group = problem.roles.group;
  options.order = problem.roles.order;
  const std::optional<Expression> where = std::move(problem.where);
  problem = api::problem_of(files, source, options);
  problem.where = where;
  settle_signals(comm, files, table, {}, problem);
  if (problem.resample > 0 && problem.roles.order.empty()) throw input_error("[[resample]] needs [[order]].");
  std::vector<ColumnRequest> requests;
  for (const std::string& name : files.pivoted_names()) {
    if (!table.column(name).is_text) requests.push_back({reports_column(name), ColumnKind::number});
  }
  if (!requests.empty()) std::ranges::move(files.read(requests).columns, std::back_inserter(table.columns));
  return explore(comm, std::move(table), data_columns, problem, nullptr, std::move(guesses));
}

/// The advice on a series needs the data again if it measures latency.
Wishes wishes_of(const ExploreOptions& options, const DataSource& source, const Problem& problem,
                 const Communicator& comm) {
  const auto data = std::make_shared<std::optional<TrainingData>>();
  const auto measure = [&, data](const SeriesPlan& plan, const std::string& family) {
    if (!*data) {
      const Roles& roles = problem.roles;
      data->emplace(load_dataset(
          source,
          {.formula = plan.formula,
           .group = roles.one_series ? std::vector<std::string>{"none"} : roles.group,
           .order = roles.order,
           .resample = plan.resample > 0 ? std::optional(plan.resample) : std::nullopt,
           .task = problem.task,
           .conditions = problem.conditions,
           .horizon = problem.horizon > 0 ? std::optional(static_cast<std::int64_t>(problem.horizon))
                                          : std::nullopt},
          {.comm = comm}, {.report = false, .windows = true}));
    }
    return api::measure_latency(comm, data->value(), family, plan.lookback, plan.seeds);
  };
  return {options.effort.value_or(Effort::medium), options.latency_budget, measure};
}

void check_wishes(const DataSource& source, const ProblemOptions& problem, const ExploreOptions& options) {
  api::check_value("resample", problem.resample);
  api::check_value("latency-budget", options.latency_budget);
  api::check_series_options(source, problem);
  api::choose_task(problem, {});
  if ((options.effort || options.latency_budget) && !has_no_label(problem.known_task()))
    throw input_error(
        "{} is for the advice on a forecaster or a detector. Add [[task forecast]] or [[task anomaly]].",
        spell_option(options.effort ? "effort" : "latency-budget"));
}

std::string advised_options(std::span<const Advice> advice) {
  std::string text;
  for (const Advice& item : advice) {
    for (const auto& [name, value] : item.settings) text += spell_option(name, value) + '\n';
  }
  return text;
}

}  // namespace

ExploreResult explore(DataSource source, const ProblemOptions& problem, const ExploreOptions& options,
                      const Context& context) {
  check_wishes(source, problem, options);
  const Communicator& comm = context.comm;
  // Opening the data takes a table out of its source.
  const DataSource for_latency = options.latency_budget ? source : DataSource();
  const DataFiles files = open_data(source, context);
  const DisplayNames display_names =
      api::with_units_of_files(files, api::match_display_names(files, problem.display_names));
  Problem guessed;
  Table table = read_all_columns(files, source, problem, guessed);
  const Provenance provenance = api::provenance_of(context, table, "");
  api::log_rows_read(context, table);
  api::end_phase(context, "read");

  ExploreResult result{(has_no_label(problem.known_task()) ? explore_series : explore_labels)(
      context, files, source, problem, std::move(guessed), std::move(table))};
  api::end_phase(context, "measure");
  if (!comm.is_root() && !options.latency_budget) return result;

  result.findings = findings_of(result.exploration);
  result.advice = advise(result.exploration, result.findings,
                         wishes_of(options, for_latency, result.exploration.problem, comm));
  if (!comm.is_root()) return result;
  result.results = exploration_results(result.exploration, result.findings, result.advice);
  if (options.report) {
    result.report = api::draw_report(context, [&] {
      const std::string settings =
          options.spell_advice ? options.spell_advice(result.advice) : advised_options(result.advice);
      return explore_report(result.exploration, result.findings, result.advice, settings, provenance,
                            display_names);
    });
  }
  return result;
}

}  // namespace wearcast
