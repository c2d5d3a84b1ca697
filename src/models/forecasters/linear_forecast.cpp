// One matrix, shared by all signals, takes a signal's window to its coming steps, both less the window's
// mean. Where it helps on later rows, a signal also gets a correction of its own, which sees the other
// features too.
#include <algorithm>

#include "built_in.hpp"
#include "forecasters/forecasters.hpp"
#include "forecasters/ridge.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"
#include "windows/feature_scaling.hpp"

namespace wearcast::forecasters {
namespace {

/// A correction sees about this many values of the features, from their last steps.
constexpr std::size_t kRecentValues = 128;

struct RidgeFit {
  /// Empty if there is no fit.
  std::vector<double> coefficients;
  double penalty = 0;
};

class LinearForecast final : public Model {
 public:
  LinearForecast(FeatureScaling scaling, std::size_t signals, std::size_t lookback, std::size_t horizon)
      : corrections(signals),
        scaling_(std::move(scaling)),
        lookback_(lookback),
        horizon_(horizon),
        recent_steps_(std::clamp<std::size_t>(kRecentValues / scaling_.offsets.size(), 1, lookback)) {}

  /// The window, and a constant.
  std::size_t shared_inputs() const { return lookback_ + 1; }
  /// Those, and then the features' last steps.
  std::size_t all_inputs() const { return shared_inputs() + recent_steps_ * scaling_.offsets.size(); }

  /// Writes the shared inputs or all, and returns the window's mean.
  double write_inputs(const Design& design, std::size_t row, std::size_t signal,
                      std::span<double> inputs) const {
    const StepFeatures& steps = *design.steps;
    const RowWindow window = design.windows[row];
    const double mean = window_mean(steps, window, signal);
    const double factor = scaling_.factors[signal];
    for (std::size_t lag = 0; lag < lookback_; ++lag)
      inputs[lag] = (steps.at(window.before(lag))[signal] - mean) * factor;
    inputs[lookback_] = 1;
    for (std::size_t i = shared_inputs(), lag = 0; i < inputs.size(); ++lag) {
      for (std::size_t j = 0; j < steps.width; ++j)
        inputs[i++] = (steps.at(window.before(lag))[j] - scaling_.offsets[j]) * scaling_.factors[j];
    }
    return mean;
  }

  /// Adds or subtracts the outputs of one fit. `inputs` may have more columns than that takes.
  void apply(const RidgeFit& fit, numeric::MatrixView<const double> inputs,
             numeric::MatrixView<double> outputs, numeric::Update update) const {
    const std::size_t count = fit.coefficients.size() / horizon_;
    if (count > 0)
      multiply(inputs.block(0, 0, inputs.rows, count), {fit.coefficients.data(), count, horizon_}, outputs,
               update);
  }

  double factor_of(std::size_t signal) const { return scaling_.factors[signal]; }

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    Predictions predictions(corrections.size() * horizon_, Buffer<double>(design.share.rows));
    const std::size_t most = std::min(kBlockRows, design.share.rows);
    Buffer<double> inputs(most * all_inputs());
    Buffer<double> outputs;
    std::vector<double> means(most);
    for_each_block(design.share.rows, [&](RowRange block) {
      for (std::size_t signal = 0; signal < corrections.size(); ++signal) {
        const std::size_t count = corrections[signal].coefficients.empty() ? shared_inputs() : all_inputs();
        for (std::size_t i = 0; i < block.count; ++i)
          means[i] = write_inputs(design, block.first + i, signal, {&inputs[i * count], count});
        outputs.assign(block.count * horizon_, 0);
        for (const RidgeFit* fit : {&shared, &corrections[signal]})
          apply(*fit, {inputs.data(), block.count, count}, {outputs.data(), block.count, horizon_},
                numeric::Update::add);
        const double scale = factor_of(signal) > 0 ? 1 / factor_of(signal) : 0;
        for (std::size_t step = 0; step < horizon_; ++step) {
          double* values = &predictions[signal * horizon_ + step][block.first];
          for (std::size_t i = 0; i < block.count; ++i)
            values[i] = means[i] + scale * outputs[i * horizon_ + step];
        }
      }
    });
    return predictions;
  }

  void save(Json& json) const override {
    scaling_.save(json);
    const auto json_of = [](const RidgeFit& fit) {
      return Json{{"penalty", fit.penalty}, {"coefficients", fit.coefficients}};
    };
    json["shared"] = json_of(shared);
    for (const RidgeFit& fit : corrections) json["corrections"].push_back(json_of(fit));
  }

  void describe(const ModelContext& context, Json& json) const override {
    json["penalty"] = shared.penalty;
    json["corrected_signals"] = Json::array();
    for (std::size_t signal = 0; signal < corrections.size(); ++signal) {
      if (!corrections[signal].coefficients.empty())
        json["corrected_signals"].push_back(context.signals[signal]);
    }
  }

  ModelSummary summary(const Json& description) const override {
    const std::vector<std::string> corrected = description["corrected_signals"];
    return {.facts = {
                {"penalty", figure(shared.penalty)},
                {"corrections", corrected.empty() ? "none helps, so each signal is forecast from its own past"
                                                  : "from all inputs, for " + list_names(corrected)}}};
  }

  RidgeFit shared;
  /// By signal.
  std::vector<RidgeFit> corrections;

 private:
  FeatureScaling scaling_;
  std::size_t lookback_;
  std::size_t horizon_;
  std::size_t recent_steps_;
};

/// Collective. Fits each of the `penalties` without the first or the last quarter of the rows, which is the
/// last tools or times. Returns the error on that quarter of predicting 0, and then that of each fit.
std::vector<double> errors_on_quarter(const Communicator& comm, const Examples& examples,
                                      const RidgeExamples& own, std::span<const double> penalties,
                                      bool is_last) {
  RowMask fitted = examples.rows;
  RowMask scored(fitted.size());
  const std::vector<std::size_t> rows = rows_in(fitted);
  const Share share = Share::holding(rows.size(), comm);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::int64_t position = share.first_row + static_cast<std::int64_t>(i);
    if ((is_last ? share.total_rows - 1 - position : position) < share.total_rows / 4)
      std::swap(fitted[rows[i]], scored[rows[i]]);
  }
  const Ridge ridge(comm, examples, own, fitted);
  std::vector<std::vector<double>> candidates(1);
  for (const double penalty : penalties) candidates.push_back(ridge.solve(penalty, 1e-3));
  return ridge.errors(scored, candidates);
}

/// Collective. Takes the penalty with the least error on the last quarter. If it `is_optional`, there is no
/// fit unless that lowers the error by a twentieth, and on the first quarter too. Slow signals often seem to
/// explain each other over one stretch.
RidgeFit fit_ridge(const Communicator& comm, const Examples& examples, const RidgeExamples& own,
                   std::span<const double> penalties, bool is_optional) {
  constexpr double kMostErrorLeft = 0.95;
  RidgeFit fit{.penalty = penalties.front()};
  if (penalties.size() > 1 || is_optional) {
    const std::vector<double> errors = errors_on_quarter(comm, examples, own, penalties, true);
    const auto best = std::min_element(errors.begin() + 1, errors.end());
    if (is_optional && !(*best < kMostErrorLeft * errors[0])) return {};
    fit.penalty = penalties[static_cast<std::size_t>(best - errors.begin()) - 1];
  }
  if (is_optional) {
    const std::vector<double> errors = errors_on_quarter(comm, examples, own, {&fit.penalty, 1}, false);
    if (!(errors[1] < kMostErrorLeft * errors[0])) return {};
  }
  fit.coefficients = Ridge(comm, examples, own, examples.rows).solve(fit.penalty, 1e-7);
  return fit;
}

class LinearForecastLearner final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override {
    lookback_.bind(bind);
    bind(penalty_, {.name = "reg-param",
                    .help = "the ridge penalty, relative to the inputs' variance. With auto, it is chosen by "
                            "validation on the last quarter of the training rows",
                    .choices = {"auto"},
                    .takes_numbers = true});
  }
  void settle(const ProblemFacts& problem) override { lookback_.settle(problem); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    const std::size_t signals = examples.labels.size();
    const Design& design = examples.design;
    auto model = std::make_unique<LinearForecast>(FeatureScaling::fit(comm, design, examples.rows), signals,
                                                  lookback_.rows(), examples.horizon);
    const std::string text = to_string(penalty_);
    const std::vector<double> penalties =
        text == "auto" ? std::vector{10.0, 1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-6} : std::vector{std::stod(text)};
    RidgeExamples own{.signals = signals, .inputs = model->shared_inputs()};
    own.write_inputs = [&](std::size_t row, std::size_t signal, double* inputs) {
      model->write_inputs(design, row, signal, {inputs, own.inputs});
    };
    // Once there is a shared fit, the targets are its errors.
    own.write_targets = [&](std::span<const std::size_t> rows, std::size_t signal,
                            numeric::MatrixView<const double> inputs, numeric::MatrixView<double> targets) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double mean = window_mean(*design.steps, design.windows[rows[i]], signal);
        for (std::size_t step = 0; step < targets.columns; ++step)
          targets(i, step) = (examples.target(rows[i], signal, step + 1) - mean) * model->factor_of(signal);
      }
      model->apply(model->shared, inputs, targets, numeric::Update::subtract);
    };
    model->shared = fit_ridge(comm, examples, own, penalties, false);

    own.signals = 1;
    own.inputs = model->all_inputs();
    const auto steps = static_cast<std::int64_t>(signals) + 1;
    for (std::int64_t done = 1; options.observer(done, steps) && done < steps; ++done, ++own.first_signal)
      model->corrections[own.first_signal] = fit_ridge(comm, examples, own, penalties, true);
    return model;
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    auto model =
        std::make_unique<LinearForecast>(FeatureScaling::load(json, context.features.features().size()),
                                         context.signals.size(), lookback_.rows(), context.horizon);
    const auto read = [&](const Json& fit, std::size_t inputs) {
      const std::size_t count = fit.at("coefficients").empty() ? 0 : inputs * context.horizon;
      return RidgeFit{saved::list_at(fit, "coefficients", count).get<std::vector<double>>(),
                      fit.at("penalty").get<double>()};
    };
    model->shared = read(json.at("shared"), model->shared_inputs());
    std::ranges::transform(saved::list_at(json, "corrections", context.signals.size()),
                           model->corrections.begin(),
                           [&](const Json& fit) { return read(fit, model->all_inputs()); });
    return model;
  }

  LearnerTraits traits() const override { return {.lookback = lookback_.rows()}; }
  double cost() const override { return static_cast<double>(lookback_.rows() * lookback_.rows()) / 10; }
  double memory(const DataShape& shape) const override {
    const double inputs = static_cast<double>(lookback_.rows() + kRecentValues) + shape.indicators;
    const double horizon = shape.outputs / shape.signals;
    return window_bytes(shape) + inputs * (40 * inputs + 120 * horizon + 16 * shape.outputs);
  }

 private:
  Lookback lookback_;
  ParameterValue penalty_ = "auto";
};

}  // namespace

Family linear_forecaster() {
  return {.name = "linear",
          .summary = "ridge regression from a window to the coming steps",
          .make = make_learner<LinearForecastLearner>,
          .default_grid = {"lookback=short,auto"}};
}

}  // namespace wearcast::forecasters
