#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/selection/final_fit.hpp"
#include "wearcast/selection/grid.hpp"
#include "wearcast/wearcast.hpp"

namespace wearcast::test {
namespace {

constexpr int kRows = 600;
constexpr int kRowsPerTool = 100;

int cut_of(int row) { return row % kRowsPerTool; }
double force_of(int row) { return (row * 37 % 101) / 4.0; }
double wear_of(int row) { return cut_of(row) / 8.0 + force_of(row) / 2 + row * 13 % 7; }
std::string cutter_of(int row) { return fmt::format("c{}", row / kRowsPerTool); }

std::string cuts_csv() {
  std::string text = "cutter,cut,force,wear\n";
  for (int row = 0; row < kRows; ++row)
    text += fmt::format("{},{},{},{}\n", cutter_of(row), cut_of(row), force_of(row), wear_of(row));
  return text;
}

/// The rows of `cuts_csv`, cut into equal pieces for the ranks.
DataSource cuts(const Communicator& comm = Communicator::self()) {
  std::vector<std::string> cutters;
  std::vector<double> cut;
  std::vector<double> force;
  std::vector<double> wear;
  for (int row = kRows * comm.rank() / comm.size(); row < kRows * (comm.rank() + 1) / comm.size(); ++row) {
    cutters.push_back(cutter_of(row));
    cut.push_back(cut_of(row));
    force.push_back(force_of(row));
    wear.push_back(wear_of(row));
  }
  return {.table = MemoryTable{{{"cutter", cutters}, {"cut", cut}, {"force", force}, {"wear", wear}}}};
}

ProblemOptions wear(const std::string& formula = "wear ~ cut + roll_mean(force, 3)") {
  return {.formula = formula, .group = {"cutter"}, .order = "cut"};
}

TrainOptions boosting() { return {.model = "gbt", .parameters = {{"num-trees", 5}, {"max-depth", 3}}}; }

TuneOptions small_search() {
  return {.models = {"tree", "linear"}, .grid = {{"tree.max-depth", {2, 3}}}, .validation = {.folds = 3}};
}

std::vector<double> all_predictions(const Table& table, const Communicator& comm) {
  return comm.concatenate(std::span<const double>(table.column("prediction").values));
}

TEST_CASE("rows from memory give the model and the predictions of the same rows in a file", "[ranks]") {
  const Context context{.comm = Communicator::world()};
  const ScratchFolder folder;
  const DataSource file{.paths = {folder.write("cuts.csv", cuts_csv())}};
  const Pipeline from_file = train(file, wear(), boosting(), context).model;
  const Pipeline from_memory = train(cuts(context.comm), wear(), boosting(), context).model;
  CHECK(model_text(from_memory) == model_text(from_file));

  const auto expected = all_predictions(predict(from_file, file, {}, context), context.comm);
  CHECK(expected.size() == kRows);
  CHECK(all_predictions(predict(from_file, cuts(context.comm), {}, context), context.comm) == expected);
  CHECK(all_predictions(predict(from_memory, file, {}, context), context.comm) == expected);
}

TEST_CASE("train gives the model bytes of the lower-level calls", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  const std::string path = folder.write("cuts.csv", cuts_csv());
  const DataFiles files(world, {path});
  Problem problem = define_problem(files, wear().formula, {.group = {"cutter"}, .order = "cut"});
  std::vector<ColumnRequest> columns = training_columns(problem);
  request_row_names(columns, problem.roles, true);
  Table table = files.read(columns);
  problem.reading = files.reading();
  prepare_training_rows(world, {}, problem, table);
  settle_problem(world, table, {}, problem);
  const Labels labels = settle_labels(world, table, problem);
  const Candidate candidate =
      make_candidate(family_named("gbt"), {{"num-trees", "5"}, {"max-depth", "3"}}).settled(problem);

  CHECK(model_text(train({.paths = {path}}, wear(), boosting(), {.comm = world}).model) ==
        model_text(fit_final(world, {problem, table, labels}, candidate)));
}

TEST_CASE("every call works without a communicator", "[no_mpi]") {
  const ScratchFolder folder;
  TrainOptions options = boosting();
  options.report = true;
  const TrainResult fit = train(cuts(), wear(), options);
  CHECK(fit.results["training"]["rmse"] == fit.metrics["rmse"]);
  CHECK_THAT(fit.report.page, mentions("</html>"));

  save_model(fit.model, folder.path() / "model.json");
  const Pipeline loaded = load_model(folder.path() / "model.json");
  CHECK(model_text(loaded) == model_text(fit.model));
  CHECK(predict(loaded, cuts()).names() == std::vector<std::string>{"cutter", "cut", "prediction", "flags"});

  const Evaluation errors = evaluate(loaded, cuts());
  CHECK_THAT(errors.metrics["rmse"], WithinRel(fit.metrics["rmse"], 1e-12));
  CHECK(errors.training.tools.size() == 6);
  CHECK(json_of(errors)["by_tool"].size() == 6);

  TuneOptions search = small_search();
  search.save_predictions = true;
  const TuneResult tuned = tune(cuts(), wear(), search);
  CHECK(tuned.report.page.empty());
  CHECK(tuned.model().candidate == tuned.study.best);
  CHECK(tuned.predictions.value().share.total_rows == kRows);
  CHECK_THROWS_WITH(tuned.model("gbt"), mentions("no gbt model"));

  const ExploreResult explored = explore(cuts(), {}, {.report = true});
  CHECK(explored.exploration.rows == kRows);
  CHECK(explored.results.contains("guessed"));
  CHECK_FALSE(explored.report.figures.empty());
}

TEST_CASE("groups of ranks work side by side, and get what one rank gets", "[ranks]") {
  const int half = Communicator::world().rank() % 2;
  const Context context{.comm = Communicator::world().split(half)};
  // The halves make different calls, so any use of the world would hang.
  if (half == 0) {
    CHECK(model_text(tune(cuts(context.comm), wear(), small_search(), context).model("tree")) ==
          model_text(tune(cuts(), wear(), small_search()).model("tree")));
  } else {
    const Pipeline model = train(cuts(context.comm), wear(), boosting(), context).model;
    CHECK(model_text(model) == model_text(train(cuts(), wear(), boosting()).model));
    CHECK(json_of(evaluate(model, cuts(context.comm), {}, context)) == json_of(evaluate(model, cuts())));
  }
}

TEST_CASE("one dataset serves several fits", "[no_mpi]") {
  const ProblemOptions problem = wear("wear ~ force");
  const TrainingData data = load_dataset(cuts(), problem);
  for (const TrainOptions& options : {boosting(), TrainOptions{.model = "linear"}})
    CHECK(model_text(train(data, options).model) == model_text(train(cuts(), problem, options).model));
  CHECK(tune(data, small_search()).results == tune(cuts(), problem, small_search()).results);
  CHECK(plan_tune(data, small_search()).folds == 3);
  CHECK_THROWS_WITH(train(data, {.model = "logistic"}), mentions("loaded for regression"));
}

TEST_CASE("warnings have kinds, and rank 0 alone hears them and the progress", "[ranks]") {
  std::vector<WarningKind> kinds;
  std::vector<double> progress;
  std::vector<std::string> phases;
  const Context context{.comm = Communicator::world(),
                        .warn = [&](const Warning& warning) { kinds.push_back(warning.kind); },
                        .progress = [&](double done) { progress.push_back(done); },
                        .end_phase = [&](const std::string& phase) { phases.push_back(phase); }};
  const Pipeline model = train(cuts(context.comm), wear("wear ~ I(2 * wear)"), boosting(), context).model;
  CHECK(phases == std::vector<std::string>{"read", "fit", "score"});
  CHECK(std::ranges::is_sorted(progress));
  CHECK((context.comm.is_root() ? progress.size() > 2 && progress.back() == 1 : progress.empty()));

  evaluate(model, cuts(context.comm), {}, context);
  tune(cuts(context.comm), wear(), {.models = {"linear"}, .validation = {.split_by = SplitBy::rows}},
       context);
  using enum WarningKind;
  for (const WarningKind kind : {suspicious_feature, training_tools, validation})
    CHECK((std::ranges::count(kinds, kind) > 0) == context.comm.is_root());
}

TEST_CASE("wrong options and data are input errors on every rank", "[ranks]") {
  const Context context{.comm = Communicator::world()};
  const DataSource rows = cuts(context.comm);
  const auto error_of = [](const auto& call) -> std::string {
    try {
      call();
    } catch (const Error& error) {
      return error.status() == ExitStatus::bad_input ? error.what() : "";
    }
    return "";
  };
  const auto train_error = [&](const DataSource& source, const ProblemOptions& problem,
                               const TrainOptions& options = boosting()) {
    return error_of([&] { train(source, problem, options, context); });
  };
  CHECK_THAT(train_error({}, wear()), mentions("paths or as a table"));
  CHECK_THAT(train_error(rows, {}), mentions("formula is required"));
  CHECK_THAT(train_error(rows, wear("wear ~ forse")), mentions("Did you mean \"force\"?"));
  CHECK_THAT(train_error(rows, {.formula = "wear ~ cut", .resample = -1}), mentions("resample must be"));
  CHECK_THAT(train_error(rows, {.formula = "wear ~ cut", .label_bounds = LabelBounds{2, 1}}),
             mentions("label-bounds"));
  CHECK_THAT(train_error(rows, wear(), {.model = "gtb"}), mentions("gbt"));
  CHECK_THAT(train_error(rows, wear(), {"gbt", {{"depth", 3}}}), mentions("not a parameter"));
  CHECK_THAT(train_error(rows, wear(), {"gbt", {{"max-depth", 2.5}}}), mentions("a whole number"));
  CHECK_THAT(train_error(rows, wear(), {"gbt", {{"alpha", 0.5}}}), mentions("has an effect only"));
  CHECK(
      train_error(rows, wear(), {.model = "gbt", .parameters = {{"alpha", 0.5}}, .may_be_unused = {"alpha"}})
          .empty());

  const auto tune_error = [&](const TuneOptions& options) {
    return error_of([&] { tune(rows, wear(), options, context); });
  };
  CHECK_THAT(tune_error({.validation = {.folds = 1}}), mentions("folds must be"));
  CHECK_THAT(tune_error({.validation = {.folds = 3, .train_ratio = 0.5}}), mentions("only one of"));
  CHECK_THAT(tune_error({.validation = {.test_fraction = std::nan("")}}), mentions("test-fraction must be"));
  CHECK_THAT(tune_error({.memory_budget = 0}), mentions("memory-budget must be"));
  CHECK_THAT(tune_error({.grid = {{"max-depth", {}}}}), mentions("max-depth"));
  CHECK_THAT(tune_error({.parameters = {{"max-depth", 2}}, .grid = {{"max-depth", {3, 4}}}}),
             mentions("also in the grid"));

  Pipeline model = train(rows, wear(), boosting(), context).model;
  const auto predict_error = [&](const PredictOptions& options) {
    return error_of([&] { predict(model, rows, options, context); });
  };
  CHECK_THAT(predict_error({.extras = {.quantiles = {1.5}}}), mentions("quantiles must be"));
  CHECK_THAT(predict_error({.roles = {.resample = -1}}), mentions("resample must be"));
  CHECK_THAT(predict_error({.interval = 0.9}), mentions("no interval"));
  CHECK_THAT(error_of([&] { set_threshold(model, "threshold", 0.3); }), mentions("models of classes"));
  if (context.comm.size() > 1) {
    CHECK_THAT(error_of([&] { train(load_dataset(rows, wear(), context), boosting()); }),
               mentions("was loaded on"));
  }
}

TEST_CASE("a checkpoint resumes the same fit and refuses another", "[no_mpi]") {
  const ScratchFolder folder;
  Context context{.checkpoint = CheckpointOptions{.folder = folder.path() / "work", .deadline = 0}};
  CHECK_THROWS_WITH(train(cuts(), wear(), boosting(), context), mentions("Stopped for the time limit"));

  context.checkpoint = CheckpointOptions{.folder = folder.path() / "work"};
  // These features come from the same columns, so the table alone does not tell the fits apart.
  CHECK_THROWS_WITH(train(cuts(), wear("wear ~ sqrt(cut) + roll_mean(force, 3)"), boosting(), context),
                    mentions("another run's work"));
  const TrainResult resumed = train(cuts(), wear(), boosting(), context);
  CHECK(model_text(resumed.model) == model_text(train(cuts(), wear(), boosting()).model));
  resumed.checkpoint->remove();
  CHECK_FALSE(std::filesystem::exists(folder.path() / "work"));
}

TEST_CASE("on one rank, an exception from the progress callback ends the work", "[no_mpi]") {
  struct Interrupt {};
  const Context context{.progress = [](double /*done*/) { throw Interrupt(); }};
  CHECK_THROWS_AS(train(cuts(), wear(), boosting(), context), Interrupt);
  CHECK_THROWS_AS(tune(cuts(), wear(), small_search(), context), Interrupt);
}

}  // namespace
}  // namespace wearcast::test
