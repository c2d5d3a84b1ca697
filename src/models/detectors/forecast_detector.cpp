// Any forecaster as a detector, through its errors one step ahead.
#include "built_in.hpp"
#include "detectors/detector.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::detectors {
namespace {

/// The windows that end one step earlier, and have that step as their target. A tool's first step has only
/// itself.
std::vector<RowWindow> windows_before(std::span<const RowWindow> windows, std::size_t lookback) {
  std::vector<RowWindow> earlier;
  earlier.reserve(windows.size());
  for (const RowWindow& window : windows) {
    earlier.push_back({static_cast<std::uint32_t>(window.before(lookback)),
                       static_cast<std::uint32_t>(window.before(1)), window.last + 1});
  }
  return earlier;
}

class ForecastCheck final : public Check {
 public:
  ForecastCheck(std::unique_ptr<Model> forecaster, std::size_t lookback, const Design& layout,
                SignalScaling scaling)
      : forecaster_(std::move(forecaster)),
        predict_(forecaster_->predictor(layout)),
        lookback_(lookback),
        scaling_(std::move(scaling)) {}

  std::size_t reach() const override { return lookback_; }
  Buffer<double> errors(const Design& design) const override {
    const std::vector<RowWindow> earlier = windows_before(design.windows, lookback_);
    const Predictions forecasts = predict_(design.with_windows(earlier));
    Buffer<double> errors;
    for (std::size_t row = 0; row < earlier.size(); ++row) {
      const double* truth = design.steps->at(design.windows[row].last);
      const bool has_past = design.windows[row].length() > 1;
      for (std::size_t signal = 0; signal < scaling_.signals(); ++signal)
        errors.push_back(has_past ? (truth[signal] - forecasts[signal][row]) * scaling_.factors[signal] : 0);
    }
    return errors;
  }
  void save(Json& json) const override { forecaster_->save(json["forecaster"] = Json::object()); }

 private:
  std::unique_ptr<Model> forecaster_;
  Model::Predictor predict_;
  std::size_t lookback_;
  SignalScaling scaling_;
};

class ForecastDetector final : public Learner {
 public:
  explicit ForecastDetector(std::unique_ptr<Learner> forecaster) : forecaster_(std::move(forecaster)) {}

  void bind(const ParameterBinder& bind) override {
    settings_.bind(bind);
    forecaster_->bind(bind);
  }
  void settle(const ProblemFacts& problem) override {
    forecaster_->settle({.rows = problem.rows, .horizon = 1});
  }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    const Design& design = examples.design;
    const auto smoothing = static_cast<std::size_t>(settings_.smoothing);
    const HealthyRows healthy(comm, examples, options, lookback() + smoothing);
    auto check =
        std::make_unique<ForecastCheck>(fit_forecaster(comm, design, healthy.fitted, options), lookback(),
                                        Design{.features = design.features}, healthy.scaling);
    std::vector<ScoredCheck::Mean> means{{smoothing}, {1}};
    for (ScoredCheck::Mean& mean : means) {
      mean.factors = ErrorSizes(comm, *check, mean, design, {&healthy.fitted, &healthy.held_out})
                         .factors(healthy.scaling);
    }
    std::vector<ScoredCheck> checks;
    checks.push_back({"forecast", std::move(check), std::move(means)});
    return calibrate_detector(comm, design, healthy, std::move(checks), settings_);
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    ModelContext of_forecast = context;
    of_forecast.horizon = 1;
    return load_detector(json, context.signals.size(), traits().lookback,
                         [&](const std::string& /*name*/, const Json& own, const SignalScaling& scaling) {
                           return std::make_unique<ForecastCheck>(
                               forecaster_->load(own.at("forecaster"), of_forecast), lookback(),
                               Design{.features = context.features.features()}, scaling);
                         });
  }

  LearnerTraits traits() const override {
    return {.rounds = forecaster_->traits().rounds,
            .lookback = lookback() + static_cast<std::size_t>(settings_.smoothing)};
  }
  double memory(const DataShape& shape) const override {
    DataShape own = shape;
    own.signals = own.outputs = shape.indicators;
    return forecaster_->memory(own);
  }

 private:
  std::size_t lookback() const { return forecaster_->traits().lookback; }

  std::unique_ptr<Model> fit_forecaster(const Communicator& comm, const Design& given, RowMask rows,
                                        FitOptions options) const {
    const std::vector<RowWindow> windows = windows_before(given.windows, lookback());
    Design design{.share = given.share, .features = given.features, .steps = given.steps, .windows = windows};
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = given.windows[row].length() > 1 ? rows[row] : 0;
    const std::optional<EarlyStopping> stopping = forecaster_->traits().early_stopping;
    const RowMask watched = stopping ? last_share(comm, rows, stopping->fraction) : RowMask(rows.size());
    std::ranges::transform(rows, watched, rows.begin(), std::minus());
    options.held_out = stopping ? &watched : nullptr;

    Examples examples{.design = design, .rows = rows, .horizon = 1};
    const StepFeatures& steps = *design.steps;
    for (std::size_t signal = 0; signal < steps.width; ++signal) {
      Buffer<double> values(steps.values.size() / steps.width);
      for (std::size_t step = 0; step < values.size(); ++step) values[step] = steps.at(step)[signal];
      examples.labels.push_back(keep(std::move(values), design.computed));
    }
    return forecaster_->fit(comm, examples, options);
  }

  DetectorSettings settings_;
  std::unique_ptr<Learner> forecaster_;
};

}  // namespace
}  // namespace wearcast::detectors

namespace wearcast {

Family detector_of(const Family& forecaster) {
  return {.name = forecaster.name,
          .summary = "the errors of a forecast by " + forecaster.summary,
          .make = [make = forecaster.make] { return std::make_unique<detectors::ForecastDetector>(make()); },
          .encoding = Encoding::indicators,
          .only_task = Task::anomaly,
          .is_default = false,
          .saves_progress = forecaster.saves_progress};
}

}  // namespace wearcast
