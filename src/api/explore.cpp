#include "wearcast/api/explore.hpp"

#include <algorithm>

#include "fitting.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/explore/results.hpp"
#include "wearcast/report/explore_report.hpp"

namespace wearcast {
namespace {

/// Sets the problem's roles, as far as they are given, and its filters.
Table read_all_columns(const DataFiles& files, const DataSource& source, const ProblemOptions& options,
                       Problem& problem) {
  Roles& roles = problem.roles = {options.group, options.order, options.event, options.weight};
  if (options.formula.empty()) {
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

/// Gives `problem`, which has its roles and filters, a formula.
Labels add_labels(const Communicator& comm, const DataFiles& files, const DataSource& source,
                  const ProblemOptions& given, const std::string& formula, Problem& problem, Table& table) {
  const Roles& roles = problem.roles;
  Problem labelled =
      api::problem_of(files, source,
                      {formula, roles.one_series ? std::vector<std::string>{"none"} : roles.group,
                       roles.order, roles.event, roles.weight, given.fold_column, given.resample});
  labelled.where = problem.where;
  labelled.per_group = problem.per_group;
  leave_out_timestamps(table, labelled);
  // History terms take time and memory, and only their columns are looked at.
  std::vector<Expression> features = std::exchange(labelled.terms.features, {});
  prepare_training_rows(comm, api::life_left(files, source, labelled, !given.event.empty()), labelled, table);
  settle_problem(comm, table, api::choose_task(given, {}), labelled);
  Labels labels = read_labels(comm, table, labelled);
  labelled.terms.features = std::move(features);
  problem = std::move(labelled);
  return labels;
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
  api::check_value("resample", problem.resample);
  const Communicator& comm = context.comm;
  const DataFiles files = open_data(source, context);
  Problem guessed;
  Table table = read_all_columns(files, source, problem, guessed);
  const Provenance provenance = api::provenance_of(context, table, "");
  api::log_rows_read(context, table);
  api::end_phase(context, "read");

  Guesses guesses = guess_all(comm, problem, guessed.roles, table);
  const std::size_t columns_read = table.columns.size();
  const std::size_t data_columns = columns_read - (guessed.roles.has_failure_times ? 1 : 0);
  std::optional<Labels> labels;
  try {
    if (!guesses.formula.empty())
      labels = add_labels(comm, files, source, problem, guesses.formula, guessed, table);
  } catch (const Error& error) {
    // A guess must not keep the user from seeing the data.
    if (!problem.formula.empty() || source.remaining.given() || error.status() != ExitStatus::bad_input)
      throw;
    if (!guesses.label_is_arbitrary)
      api::warn(context, WarningKind::data_preparation,
                fmt::format("The guess {} is of no use. {}", guesses.formula, error.what()));
    std::erase_if(guesses.made, [](const Guess& guess) { return guess.role == "label"; });
    table.columns.resize(columns_read);
  }
  if (!labels) prepare_training_rows(comm, {}, guessed, table);
  guessed.conditions = define_conditions(files, guessed, problem.conditions);
  ExploreResult result{explore(comm, std::move(table), data_columns, guessed, labels ? &*labels : nullptr,
                               std::move(guesses))};
  api::end_phase(context, "measure");
  if (!comm.is_root()) return result;

  result.findings = findings_of(result.exploration);
  result.advice = advise(result.exploration, result.findings);
  result.results = exploration_results(result.exploration, result.findings, result.advice);
  if (options.report) {
    result.report = api::draw_report(context, [&] {
      const std::string settings =
          options.spell_advice ? options.spell_advice(result.advice) : advised_options(result.advice);
      return explore_report(result.exploration, result.findings, result.advice, settings, provenance);
    });
  }
  return result;
}

}  // namespace wearcast
