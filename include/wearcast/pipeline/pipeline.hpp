#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wearcast/dataset/labels.hpp"
#include "wearcast/models/candidate.hpp"
#include "wearcast/models/weibull_lives.hpp"
#include "wearcast/pipeline/drift.hpp"
#include "wearcast/pipeline/forecasts.hpp"
#include "wearcast/pipeline/input_ranges.hpp"
#include "wearcast/pipeline/interval.hpp"
#include "wearcast/pipeline/replacement.hpp"
#include "wearcast/pipeline/row_hashes.hpp"
#include "wearcast/pipeline/supported_age.hpp"
#include "wearcast/pipeline/tool_course.hpp"

namespace wearcast {

/// Fitted features and a fitted model: all that a model file holds.
struct Pipeline {
  Problem problem;
  /// Settled for `problem`.
  Candidate candidate;
  std::int64_t training_rows = 0;
  FeatureMap features;
  std::shared_ptr<const Model> model;
  /// What the fit had to tell the user.
  Warnings warnings;
  /// The tools or files that early stopping held out.
  std::vector<std::string> held_out;
  std::optional<Interval> interval;
  LabelBounds bounds;
  std::optional<MonotoneFilter> filter;
  std::optional<ReplacementPlan> replacement;
  // What scoring checks its rows against. The fits of folds have none of these, and files of version 1 only
  // the first.
  std::optional<std::vector<InputRange>> input_ranges;
  std::optional<SupportedAge> supported_age;
  std::optional<RowHashes> row_hashes;
  std::optional<DriftCheck> drift;
  LabelBounds plausible_measurements;
  // Only for a forecast; see `signal_scales`.
  std::vector<double> signal_scales;
  std::optional<ForecastInterval> forecast_interval;
  /// Whether the forecaster has learnt from the first rows of tools, whose windows are not whole.
  bool knows_short_windows = false;
  /// Whether it has learnt from one series that `has_repeated_times`.
  bool knows_repeated_times = false;

  /// It refers to this object.
  ModelContext context() const;
  /// What is done to its predictions along each tool. `predict` below leaves that to a `ToolFollower`.
  CourseRules course(std::int64_t measure_every = 0) const {
    return {filter, bounds, measure_every, plausible_measurements};
  }
  /// If not, a short window is flagged only for a tool that was first seen in mid-life.
  bool needs_whole_windows() const { return problem.task == Task::forecast && !knows_short_windows; }
  /// Set if all predictions are the same. It says why.
  std::optional<Warning> constant_warning() const;
};

/// The parts of a `Dataset` that a fit may free as soon as its learner has read them.
struct FreeableRows {
  Table& table;
  Column& tools;
  /// Collective. It is called before the first is freed, with a pipeline that lacks only its model.
  std::function<void(const Pipeline&)> before_freeing;
};

/// Fits every step on the masked rows that have a label. Throws an input error on all ranks if no model can
/// be had. Of the `options`, it sets `held_out`, `warn` and `release` itself. Fits that share `life_models`
/// estimate the same censored labels only once.
Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const FitOptions& options = {},
                      KnownLifeModels* life_models = nullptr, const FreeableRows* freeable = nullptr);

/// Collective. For each row of the share. Those of rows that are not `wanted` are meaningless.
Predictions predict(const Communicator& comm, const Pipeline& pipeline, const Dataset& data,
                    const RowMask& wanted);

// The next three are not collective, and so are not for a model with windows.

Predictions predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted = nullptr);

/// Visits the predictions that it would make with each of the ascending limits on its
/// rounds.
void predict_stages(const Pipeline& pipeline, const Table& table, const RowMask* wanted,
                    std::span<const std::size_t> limits, const std::function<void(Predictions)>& visit);

/// Predicts one table after another, with the model prepared just once, and leaves the bounds to
/// `result_columns`. It refers to `pipeline`.
std::function<Predictions(const Table&)> predictor(const Pipeline& pipeline);

/// Throws if the model gave other than a value for each output and each of so many rows. A registered model's
/// mistake here would otherwise be a crash, or a wrong class.
void check_outputs(const Pipeline& pipeline, std::size_t rows, const Predictions& predictions);

/// `prediction` and, for classes, `probability_CLASS` for each, or those of `forecast_columns`. They are
/// missing where they are not finite.
std::vector<Column> prediction_columns(const Pipeline& pipeline, Predictions predictions);

/// Collective. Set if the predictions of some masked rows have no meaning, as beyond the range of a GLM's
/// link.
std::optional<Warning> range_warning(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                                     const RowMask& rows);

/// Collective. On the masked rows that have unknown levels, values that are not finite, or gaps that are
/// filled, and then any `range_warning`. The `ranges` of these very rows save a search for gaps.
Warnings input_warnings(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                        const RowMask& rows, std::span<const InputRange> ranges = {});

}  // namespace wearcast
