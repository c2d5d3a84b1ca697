#include <algorithm>

#include "console.hpp"
#include "options/input.hpp"
#include "options/model.hpp"
#include "output/recipe.hpp"
#include "output/run_folder.hpp"
#include "output/suggestion.hpp"
#include "training.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/explore/results.hpp"
#include "wearcast/report/explore_report.hpp"

namespace wearcast::cli {
namespace {

/// Sets the problem's roles, as far as they are given, and its filters.
Table read_all_columns(const Arguments& arguments, const DataFiles& files, Problem& problem) {
  Roles& roles = problem.roles = given_roles(arguments);
  if (roles.group.empty()) roles.group = usual_group(files);
  resolve_roles(files, roles);
  // A mistake in it should not wait for the rows.
  if (const auto formula = arguments.text("formula")) define_problem(files, *formula, roles);
  std::vector<ColumnRequest> requests;
  for (const std::string& name : files.column_names()) {
    const bool is_number = name == roles.event || name == roles.weight;
    requests.push_back({name, std::ranges::count(roles.group, name) > 0 ? ColumnKind::identifier
                              : is_number                               ? ColumnKind::number
                                                                        : ColumnKind::inferred});
    requests.back().keep.long_digits = name != roles.order;
  }
  return read_rows(arguments, files, requests, false, problem);
}

/// Gives `problem`, which has its roles and filters, a formula.
Labels add_labels(const Communicator& world, const Arguments& arguments, const DataFiles& files,
                  const std::string& formula, Problem& problem, Table& table) {
  Roles roles = problem.roles;
  if (roles.one_series) roles.group = {"none"};
  Problem labelled = define_problem(files, formula, roles, remaining_column(arguments, files));
  labelled.resample = resampling_step(arguments);
  labelled.where = problem.where;
  labelled.per_group = problem.per_group;
  leave_out_timestamps(table, labelled);
  // History terms take time and memory, and only their columns are looked at.
  std::vector<Expression> features = std::exchange(labelled.terms.features, {});
  prepare_training_rows(world, life_left(arguments, files, labelled), labelled, table);
  settle_problem(world, table, choose_task(arguments, {}, {}, {}), labelled);
  Labels labels = read_labels(world, table, labelled);
  labelled.terms.features = std::move(features);
  problem = std::move(labelled);
  return labels;
}

void run_explore(const Communicator& world, const Arguments& arguments) {
  RunFolder folder(world, arguments, RunFolder::Kind::exploration);
  const DataFiles files = open_data(world, arguments);
  Problem problem;
  Table table = read_all_columns(arguments, files, problem);
  const std::size_t data_columns = table.columns.size();
  const Recipe recipe = recipe_of(arguments, table);
  tell(world, fmt::format("Read {} from {}.", counted(recipe.rows, "row"),
                          counted(std::ssize(recipe.files), "file")));
  folder.end_phase("read");

  Guesses guesses = guess_roles(world, table, arguments.text("formula").value_or(""), problem.roles);
  std::optional<Labels> labels;
  try {
    if (!guesses.formula.empty())
      labels = add_labels(world, arguments, files, guesses.formula, problem, table);
  } catch (const Error& error) {
    // A guess must not keep the user from seeing the data.
    if (arguments.text("formula") || arguments.text("remaining") || error.status() != ExitStatus::bad_input)
      throw;
    if (!guesses.label_is_arbitrary)
      tell(world, fmt::format("The guess {} is of no use. {}", guesses.formula, error.what()));
    std::erase_if(guesses.made, [](const Guess& guess) { return guess.role == "label"; });
    table.columns.resize(data_columns);
  }
  if (!labels) prepare_training_rows(world, {}, problem, table);
  const Exploration found = explore(world, std::move(table), data_columns, problem,
                                    labels ? &*labels : nullptr, std::move(guesses));
  folder.end_phase("measure");

  RunFiles saved;
  std::string summary;
  if (world.is_root()) {
    const std::vector<Finding> findings = findings_of(found);
    const std::vector<Advice> advice = advise(found, findings);
    saved.results = exploration_results(found, findings, advice);
    saved.suggestion = suggested_config(arguments, advice, true);
    saved.report = draw_report(world, arguments, [&] {
      return explore_report(found, findings, advice, suggested_config(arguments, advice, false), recipe);
    });
    summary = advice_summary(findings, advice);
  }
  folder.end_phase("report");
  folder.save(saved);
  const std::filesystem::path out = arguments.required("out");
  print(world,
        fmt::format("{}\nThe figures are in {}. To follow the advice:\n\n  wearcast tune --config {}\n",
                    summary, (out / "report.html").string(), shell_word((out / "suggested.ini").string())));
}

}  // namespace

Command explore_command() {
  OptionGroup columns = problem_options();
  columns.title = "Columns. What is not given is guessed";
  return {
      .name = "explore",
      .summary = "Describe the data in a report, and advise how to study it",
      .usage = "DATA... [--formula F] --out DIR [OPTIONS]",
      .takes_data = true,
      .groups = {columns,
                 input_options(),
                 {"Output",
                  {{"out", "DIR", "the folder for report.html, its figures, results.json and suggested.ini"},
                   {"force", "", "replace an earlier exploration"}}}},
      .examples = {"wearcast explore fleet --out look",
                   "mpirun -n 4 wearcast explore cuts.csv --formula 'wear ~ .' --group cutter --order cut "
                   "--out look"},
      .run = run_explore};
}

}  // namespace wearcast::cli
