// One ensemble of boosted trees for each signal. The step ahead is a feature, so it serves all steps.
#include <algorithm>

#include "built_in.hpp"
#include "forecasters/forecasters.hpp"
#include "forecasters/window_summary.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::forecasters {
namespace {

/// An ensemble learns from a sample of this many pairs of a row and a step, or in a large table from one pair
/// for each of so many rows.
constexpr std::int64_t kFewestPairs = 60000;
constexpr std::int64_t kMostRows = 300000;
/// Rows are scored in batches of about this many pairs.
constexpr std::size_t kPairsAtOnce = 4096;

/// Features that are plain columns.
FeatureMap plain_features(std::size_t count) {
  FeatureMap map;
  for (std::size_t j = 0; j < count; ++j)
    map.terms.push_back(
        {{TermPart{Variable{.expression = {.name = fmt::format("x{}", j)}}}}, {FeatureSteps()}});
  return map;
}

class BoostedForecast final : public Model {
 public:
  BoostedForecast(std::size_t features, std::size_t lookback, std::size_t horizon,
                  std::vector<std::size_t> found)
      : summary_of_window(features, lookback), periods(std::move(found)), horizon_(horizon) {}

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    return predictor(design)(design);
  }

  Predictor predictor(const Design& /*layout*/) const override {
    const Design layout{.features = plain_features(summary_of_window.size()).features()};
    std::vector<Predictor> prepared;
    prepared.reserve(ensembles.size());
    for (const auto& ensemble : ensembles) prepared.push_back(ensemble->predictor(layout));
    return [this, layout, prepared](const Design& design) {
      Predictions predictions(ensembles.size() * horizon_, Buffer<double>(design.share.rows));
      const std::size_t at_once = std::max<std::size_t>(1, kPairsAtOnce / horizon_);
      for (std::size_t signal = 0; signal < prepared.size(); ++signal) {
        for (std::size_t first = 0; first < design.share.rows; first += at_once) {
          predict_rows(design, {first, std::min(at_once, design.share.rows - first)}, signal, layout,
                       prepared[signal], predictions);
        }
      }
      return predictions;
    };
  }

  void save(Json& json) const override {
    json["periods"] = periods;
    for (const auto& ensemble : ensembles) ensemble->save(json["ensembles"].emplace_back(Json::object()));
  }
  void describe(const ModelContext& /*context*/, Json& json) const override { json["periods"] = periods; }

  WindowSummary summary_of_window;
  /// By signal.
  std::vector<std::size_t> periods;
  std::vector<std::unique_ptr<Model>> ensembles;

 private:
  void predict_rows(const Design& design, RowRange rows, std::size_t signal, Design pairs,
                    const Predictor& ensemble, Predictions& predictions) const {
    WindowSummary summary = summary_of_window;
    const std::size_t count = pairs.share.rows = rows.count * horizon_;
    // The padding keeps the columns from sharing their places in the cache.
    const std::size_t stride = (count | 15) + 9;
    Buffer<double> columns(summary.size() * stride);
    Buffer<double> bases(count);
    for (std::size_t i = 0; i < rows.count; ++i) {
      summary.take(*design.steps, design.windows[rows.first + i], signal, periods[signal]);
      for (std::size_t step = 0; step < horizon_; ++step) {
        summary.write(step + 1, &columns[i * horizon_ + step], stride);
        bases[i * horizon_ + step] = summary.base(step + 1);
      }
    }
    for (std::size_t j = 0; j < summary.size(); ++j) pairs.features[j].source = {&columns[j * stride], count};
    const Predictions changes = ensemble(pairs);
    for (std::size_t pair = 0; pair < count; ++pair)
      predictions[signal * horizon_ + pair % horizon_][rows.first + pair / horizon_] =
          bases[pair] + changes[0][pair];
  }

  std::size_t horizon_;
};

/// The training pairs of one signal, as plain rows.
struct Pairs {
  Design design;
  Buffer<double> changes;
  Buffer<double> weights;
};

/// Collective.
Pairs draw_pairs(const Communicator& comm, const Examples& examples, const BoostedForecast& model,
                 std::size_t signal, const Random& random) {
  const Design& design = examples.design;
  const std::size_t horizon = examples.horizon;
  const std::size_t each = std::clamp<std::size_t>(
      static_cast<std::size_t>(kFewestPairs / count_rows(comm, examples.rows)), 1, horizon);
  const std::vector<std::size_t> rows = sample_rows(comm, design.share, examples.rows, kMostRows);
  WindowSummary summary = model.summary_of_window;
  // The features, the change and the weight.
  const std::size_t most = rows.size() * each;
  Buffer<double> columns((summary.size() + 2) * most);
  std::size_t count = 0;
  for (const std::size_t row : rows) {
    summary.take(*design.steps, design.windows[row], signal, model.periods[signal]);
    const std::size_t start =
        random.below(horizon, signal, static_cast<std::uint64_t>(design.share.first_row) + row);
    for (std::size_t k = 0; k < each; ++k) {
      const std::size_t step = 1 + (k * horizon + start) / each;
      const double target = examples.target(row, signal, step);
      if (is_missing(target)) continue;
      summary.write(step, &columns[count], most);
      columns[summary.size() * most + count] = target - summary.base(step);
      columns[(summary.size() + 1) * most + count++] = examples.weights ? (*examples.weights)[row] : 1;
    }
  }
  const Share held = Share::holding(count, comm);
  if (held.total_rows == 0) throw input_error("One of the signals has no value to learn from in these rows.");
  Pairs pairs{
      {.share = Share::of(held.total_rows, comm), .features = plain_features(summary.size()).features()}};
  const auto column = [&](std::size_t j) {
    return fetch_share(comm, std::span(columns).subspan(j * most, count), held, pairs.design.share);
  };
  for (std::size_t j = 0; j < summary.size(); ++j)
    pairs.design.features[j].source = keep(column(j), pairs.design.computed);
  pairs.changes = column(summary.size());
  pairs.weights = column(summary.size() + 1);
  return pairs;
}

class BoostedForecastLearner final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override {
    lookback_.bind(bind);
    // The registry is still being made when this is first called.
    std::vector<Parameter> of_boosting;
    boosting_family().make()->bind(ParameterBinder::listing(of_boosting));
    for (auto& [name, value] : values_) bind(value, *std::ranges::find(of_boosting, name, &Parameter::name));
  }
  void settle(const ProblemFacts& problem) override { lookback_.settle(problem); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    auto model =
        std::make_unique<BoostedForecast>(examples.design.features.size(), lookback_.rows(), examples.horizon,
                                          find_periods(comm, examples, lookback_.rows()));
    const Random random(static_cast<std::uint32_t>(std::get<std::int64_t>(values_.at("seed"))),
                        Purpose::forecast_steps);
    const auto signals = std::ssize(examples.labels);
    for (std::int64_t signal = 0; signal < signals; ++signal) {
      const Pairs pairs = draw_pairs(comm, examples, *model, static_cast<std::size_t>(signal), random);
      const RowMask all(pairs.design.share.rows, 1);
      const Observer over_all_signals = [&](std::int64_t done, std::int64_t limit) {
        return options.observer(signal * limit + done, signals * limit);
      };
      model->ensembles.push_back(boosting(pairs.design.share.total_rows)
                                     ->fit(comm,
                                           {pairs.design,
                                            {pairs.changes},
                                            all,
                                            examples.weights ? OptionalColumn(pairs.weights) : std::nullopt,
                                            0,
                                            &all},
                                           {.observer = over_all_signals, .checkpoint = options.checkpoint}));
    }
    return model;
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    auto model = std::make_unique<BoostedForecast>(
        context.features.features().size(), lookback_.rows(), context.horizon,
        read_periods(json, context.signals.size(), lookback_.rows()));
    const FeatureMap features = plain_features(model->summary_of_window.size());
    for (const Json& ensemble : saved::list_at(json, "ensembles", context.signals.size()))
      model->ensembles.push_back(boosting(std::nullopt)->load(ensemble, {features}));
    return model;
  }

  LearnerTraits traits() const override {
    return {.rounds = boosting(std::nullopt)->traits().rounds, .lookback = lookback_.rows()};
  }
  double cost() const override { return 10 * boosting(std::nullopt)->cost(); }
  double memory(const DataShape& shape) const override {
    const auto features = static_cast<double>(
        WindowSummary(static_cast<std::size_t>(shape.indicators), lookback_.rows()).size());
    const double pairs = std::clamp<double>(shape.rows, kFewestPairs, kMostRows);
    const double own = pairs * shape.rows_per_rank / std::max(1.0, shape.rows);
    return window_bytes(shape) + 16 * features * own + boosting(std::nullopt)->memory({pairs, own, features});
  }

 private:
  std::unique_ptr<Learner> boosting(std::optional<std::int64_t> rows) const {
    Parameters parameters;
    for (const auto& [name, value] : values_) parameters.set(name, value);
    std::unique_ptr<Learner> learner = boosting_family().make();
    learner->bind(ParameterBinder::reading(parameters));
    learner->settle({.rows = rows});
    return learner;
  }

  Lookback lookback_;
  /// The parameters of boosting that it passes on.
  Parameters::Values values_{{"max-depth", std::int64_t{5}},
                             {"min-instances-per-node", "auto"},
                             {"num-trees", std::int64_t{100}},
                             {"seed", std::int64_t{1}},
                             {"step-size", 0.1},
                             {"subsampling-rate", 1.0}};
};

}  // namespace

Family boosted_forecaster() {
  return {.name = "gbt",
          .summary = "gradient-boosted trees on a summary of the window",
          .make = make_learner<BoostedForecastLearner>,
          .saves_progress = true};
}

}  // namespace wearcast::forecasters
