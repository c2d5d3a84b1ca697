// A model from outside the library, written against its public headers alone.

#include <algorithm>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/stream/score.hpp"
#include "wearcast/wearcast.hpp"

namespace wearcast::test {
namespace {

/// For each target, a straight line in the first feature.
class LineModel final : public Model {
 public:
  std::vector<double> intercepts;
  std::vector<double> slopes;
  // These show what the examples carried.
  std::vector<std::string> tools;
  double latest_time = 0;

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    Predictions predictions(slopes.size(), Buffer<double>(design.share.rows));
    for (std::size_t k = 0; k < slopes.size(); ++k) {
      for (std::size_t row = 0; row < design.share.rows; ++row)
        predictions[k][row] = intercepts[k] + slopes[k] * design.features[0].at(row);
    }
    return predictions;
  }

  void save(Json& json) const override {
    json.update({{"intercepts", intercepts}, {"slopes", slopes}, {"tools", tools}, {"latest", latest_time}});
  }

  void describe(const ModelContext& /*context*/, Json& description) const override { save(description); }
};

/// Draws the line through the least and the largest values, and then flattens it.
class LineLearner final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override {
    bind(shrinkage_, {.name = "shrinkage", .help = "the share of the slope to drop", .maximum = 1});
  }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    auto model = std::make_unique<LineModel>();
    const Moments x = moments(comm, std::array{examples.design.features[0].reader()}, examples.rows)[0];
    for (const std::span<const double> label : examples.labels) {
      const Moments y = moments(comm, label, examples.rows);
      const double slope = (1 - shrinkage_) * (y.maximum - y.minimum) / (x.maximum - x.minimum);
      model->slopes.push_back(slope);
      model->intercepts.push_back(y.minimum - slope * x.minimum);
    }
    if (examples.tools != nullptr) model->tools = examples.tools->levels;
    if (examples.order) model->latest_time = moments(comm, *examples.order, examples.rows).maximum;
    if (shrinkage_ == 1) options.warn({.text = "The line is flat."});
    return model;
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& /*context*/) const override {
    auto model = std::make_unique<LineModel>();
    saved::list_at(json, "intercepts", 1).get_to(model->intercepts);
    saved::list_at(json, "slopes", 1).get_to(model->slopes);
    json.at("tools").get_to(model->tools);
    json.at("latest").get_to(model->latest_time);
    return model;
  }

 private:
  double shrinkage_ = 0.5;
};

const Family& line_family() {
  static const Family& family = register_family({.name = "line",
                                                 .summary = "a line through the extremes",
                                                 .make = make_learner<LineLearner>,
                                                 .default_grid = {"shrinkage=0.5,0,1"},
                                                 .encoding = Encoding::indicators,
                                                 .only_task = Task::regression,
                                                 .is_default = false,
                                                 .uses_order = true});
  return family;
}

/// Four drills of 200 holes each, whose wear is 3 + 2 torque. Rank 0 holds all rows.
DataSource drills(const Communicator& comm) {
  std::vector<double> drill;
  std::vector<double> hole;
  std::vector<double> torque;
  std::vector<double> worn;
  for (int row = 0; row < 800 && comm.is_root(); ++row) {
    const int number = row / 200;
    drill.push_back(number);
    hole.push_back(row % 200);
    torque.push_back(row % 9);
    worn.push_back(3 + 2 * torque.back());
  }
  return {.table = MemoryTable{{{"drill", drill}, {"hole", hole}, {"torque", torque}, {"wear", worn}}}};
}

const ProblemOptions drill_wear{.formula = "wear ~ torque", .group = {"drill"}, .order = "hole"};

TEST_CASE("a registered model is trained, saved, loaded, applied, streamed and reported", "[ranks]") {
  const Context context{Communicator::world()};
  const TrainResult trained =
      train(drills(context.comm), drill_wear, {.model = line_family().name, .report = true}, context);
  const Json description = describe(trained.model);
  CHECK(description.at("parameters").at("shrinkage") == 0.5);
  CHECK(description.at("slopes") == Json{1.0});
  CHECK(description.at("tools") == Json{"0", "1", "2", "3"});
  CHECK(description.at("latest") == 199);
  if (context.comm.is_root()) {
    CHECK_THAT(trained.report.page, mentions("A line through the extremes") &&
                                        mentions("Predicted against actual") && mentions("Errors by tool"));
  }

  const ScratchFolder folder;
  save_model(trained.model, folder.path() / "model.json", context);
  const Pipeline loaded = load_model(folder.path() / "model.json", context);
  CHECK(model_text(loaded) == model_text(trained.model));

  const Table scored = predict(loaded, drills(context.comm), {}, context);
  const std::vector<double> predictions =
      context.comm.concatenate<double>(scored.column("prediction").values);
  CHECK(predictions == generate(800, [](std::size_t row) { return 3.0 + static_cast<double>(row % 9); }));
  // The errors are the torques, which run from 0 to 8 in 88 whole cycles, and then to 7.
  CHECK_THAT(evaluate(loaded, drills(context.comm), {}, context).metrics["mae"],
             WithinRel((88 * 36 + 28) / 800.0, 1e-12));

  const std::vector<std::string> messages =
      stream::score_text(loaded, {}, "drill,hole,torque\n7,1,2.5\n7,2,4\n");
  REQUIRE(messages.size() == 2);
  CHECK(Json::parse(messages[0]).at("prediction") == 5.5);
  CHECK(Json::parse(messages[1]).at("prediction") == 7);
}

TEST_CASE("a registered model is tuned beside a built-in one", "[ranks]") {
  const Context context{Communicator::world()};
  const TuneResult tuned =
      tune(drills(context.comm), drill_wear,
           {.models = {"tree", line_family().name}, .grid = {{"max-depth", {1}}}, .report = true}, context);
  const Json best = describe(tuned.model());
  CHECK(best.at("model") == "line");
  CHECK(best.at("parameters").at("shrinkage") == 0);
  if (!context.comm.is_root()) return;
  const Json& line = tuned.results.at("models").at("line");
  CHECK(line.at("cv").at("rmse") == 0);
  CHECK(line.at("candidates").at(2).at("notes").at(0) == "Fold 1: The line is flat.");
  CHECK_THAT(tuned.report.page, mentions("Line: shrinkage") && mentions("Predicted against actual"));
}

TEST_CASE("a learner can fit a label of several columns") {
  const std::vector<double> torque{0, 1, 4};
  const std::vector<double> flank{1, 3, 9};
  const std::vector<double> crater{0, 4, 16};
  const Design design{Share::of(3, 0, 1), {{.name = "torque", .source = torque}}};
  const RowMask rows(3, 1);
  const Candidate candidate{&line_family(), Parameters().set("shrinkage", 0.0)};
  const auto model = candidate.learner()->fit(Communicator::self(), {design, {flank, crater}, rows}, {});
  CHECK(model->predict(design, nullptr) == Predictions{{1, 3, 9}, {0, 4, 16}});
}

TEST_CASE("a family that would clash with the library is refused") {
  const auto refusal = [](const char* name, std::function<std::unique_ptr<Learner>()> make) {
    return register_family({.name = name, .make = std::move(make)}).name;
  };
  CHECK_THROWS_WITH(refusal("gbt", make_learner<LineLearner>), mentions("already"));
  CHECK_THROWS_WITH(refusal("../line", make_learner<LineLearner>), mentions("small letters"));
  CHECK_THROWS_WITH(train(drills(Communicator::self()), drill_wear,
                          {.model = line_family().name, .parameters = {{"shrinkage", 2}}}),
                    mentions("shrinkage must be a number from 0 to 1"));
}

/// Predicts 0, with the fault that its parameter names.
struct FaultyModel final : Model {
  std::string fault;

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    const std::size_t rows = fault == "rows" ? design.share.rows / 2 : design.share.rows;
    Predictions zeros(fault == "outputs" ? 2 : 1, Buffer<double>(rows, 0.0));
    return zeros;
  }
  void save(Json& json) const override { json[fault == "saved-key" ? "offsets" : "own"] = 1; }
  void describe(const ModelContext& /*context*/, Json& description) const override {
    description[fault == "described-key" ? "parameters" : "own"] = 1;
  }
};

struct FaultyLearner final : Learner {
  std::string fault = "none";
  std::int64_t rounds = 3;

  void bind(const ParameterBinder& bind) override {
    bind(fault, {.name = "fault", .choices = {"none", "rows", "outputs", "saved-key", "described-key"}});
    bind(rounds, {.name = "rounds", .minimum = 1});
  }
  LearnerTraits traits() const override { return {.rounds = static_cast<std::size_t>(rounds)}; }
  std::unique_ptr<Model> fit(const Communicator& /*comm*/, const Examples& /*examples*/,
                             const FitOptions& /*options*/) const override {
    auto model = std::make_unique<FaultyModel>();
    model->fault = fault;
    return model;
  }
  std::unique_ptr<Model> load(const Json& /*json*/, const ModelContext& /*context*/) const override {
    return std::make_unique<FaultyModel>();
  }
};

TEST_CASE("a registered model's mistakes are errors that name it") {
  Family family{.name = "faulty", .make = make_learner<FaultyLearner>, .is_default = false};
  for (const char* axis : {"round=1,2", "rounds=0", "rounds"}) {
    family.default_grid = {axis};
    CHECK_THROWS_WITH(register_family(family), mentions("default grid of faulty"));
  }
  family.default_grid = {"rounds=1,2"};
  family.rounds_parameter = "fault";
  CHECK_THROWS_WITH(register_family(family), mentions("rounds_parameter of faulty"));
  family.rounds_parameter = "rounds";
  register_family(family);

  const auto fit = [](const char* fault) {
    return train(drills(Communicator::self()), drill_wear,
                 {.model = "faulty", .parameters = {{"fault", fault}}});
  };
  CHECK_THROWS_WITH(fit("rows"), mentions("faulty must predict 1 column with a value for each row"));
  CHECK_THROWS_WITH(fit("outputs"), mentions("faulty must predict 1 column"));
  CHECK_THROWS_WITH(fit("described-key"), mentions("faulty writes the key \"parameters\""));
  CHECK_THROWS_WITH(model_text(fit("saved-key").model), mentions("faulty writes the key \"offsets\""));
  // It has no `predict_stages`.
  CHECK_THROWS_WITH(tune(drills(Communicator::self()), drill_wear, {.models = {"faulty"}}),
                    mentions("one stage for each limit"));
  CHECK_THROWS_WITH(predict(Pipeline(), drills(Communicator::self())),
                    mentions("neither trained nor loaded"));
}

}  // namespace
}  // namespace wearcast::test
