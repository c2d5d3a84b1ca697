#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wearcast/dataset/classes.hpp"
#include "wearcast/dataset/labels.hpp"
#include "wearcast/metrics/alarms.hpp"
#include "wearcast/metrics/censoring.hpp"
#include "wearcast/metrics/forecast_errors.hpp"

namespace wearcast {

/// A score that models can be ranked by.
struct Metric {
  std::string name;
  Task task;
  bool higher_is_better;
  /// For reports.
  std::string title;
  /// Spark's name, if it differs.
  std::string synonym;
};

std::span<const Metric> all_metrics();
/// Throws an input error that lists the metrics.
const Metric& metric_named(std::string_view name);
/// If not, the metric is of failed rows alone.
bool counts_censored_rows(const Metric& metric);

/// Figures by name, as scikit-learn defines them. One that the rows leave undefined is missing.
struct Scores {
  std::vector<std::pair<std::string, double>> values;

  double operator[](std::string_view name) const;
};

/// The range that a score would be in on all tools like the scored ones.
struct Confidence {
  static constexpr double kLevel = 0.95;

  /// "rmse" or "accuracy".
  std::string metric;
  double lower = 0;
  double upper = 0;
  std::int64_t tools = 0;
};

struct Metrics {
  std::int64_t rows = 0;
  Scores scores;
  /// For each class, against all others, with its weight as "support".
  std::vector<Scores> by_class;
  /// The weight of the rows by their true class, then by the predicted one.
  std::vector<std::vector<double>> confusion;
  ForecastErrors forecasts;
  Alarms alarms;
  std::optional<Confidence> confidence;

  double operator[](std::string_view name) const { return scores[name]; }
  /// Lower is better, and a missing figure is worst.
  double loss(const Metric& metric) const;
};

/// With labels, they are precision, recall, F1, the false alarm rate and the counts of episodes.
Metrics metrics_of(Alarms alarms);

/// Which figures to work out, beside the usual ones of the task.
struct Scoring {
  /// Adds "censored_mae" and "weighted_rmse" or, for classes, "weighted_log_loss". Censored rows then count
  /// in "pinball" too.
  std::optional<CensoringCurve> censoring;
  /// Adds "pinball", the loss of predicting this quantile.
  std::optional<double> quantile;
  /// Adds "phm08".
  bool phm08 = false;
  /// If positive, adds the "concordance" of about this many rows.
  std::int64_t concordance_rows = 0;
  /// Up to this many probabilities, the ROC and PR curves are exact. More are put into fine bins.
  std::int64_t exact_points = 1 << 17;
  /// For a forecast; see `signal_scales`.
  std::vector<double> signal_scales;
  /// If positive, every so many of a tool's labels count as measured, and correct its later predictions.
  std::int64_t measure_every = 0;
};

/// The mean and spread of weighted values.
struct Spread {
  double weight = 0;
  double mean = 0;
  /// The sum of squared distances from the mean.
  double squares = 0;
};

/// The weights of the rows that got one probability for a class: those of that class, and the others.
struct CurvePoint {
  double probability;
  double members;
  double others;
};

struct LifePoint {
  double label;
  double failed;
  double prediction;
  double weight;
};

/// The errors of some predictions, in a form that pools over folds.
struct Errors {
  struct Sums {
    std::int64_t rows = 0;
    Spread label;
    Spread error;
    double absolute = 0;
    double pinball = 0;
    double censoring_weights = 0;
    /// Squared errors or log losses, with those weights.
    double censoring_losses = 0;
    double log_loss = 0;
    double phm08 = 0;
  };

  /// Of failed and censored rows: by how much predictions are seen to fall short of lives, and to exceed
  /// them.
  struct SeenErrors {
    double weight = 0;
    double shortfall = 0;
    double excess = 0;
  };

  Sums sums;
  SeenErrors seen;
  /// With classes: by true class, then by predicted class.
  std::vector<double> confusion;
  /// With classes: by output.
  std::vector<std::vector<CurvePoint>> curves;
  /// A sample of the rows for the concordance, with censored ones.
  std::vector<LifePoint> lives;
  /// A forecast has only these.
  ForecastErrors forecasts;

  std::int64_t rows() const { return sums.rows + forecasts.rows; }
  /// Sums of doubles depend on their order, so always pool folds in the same one.
  Errors& operator+=(const Errors& other);
  bool finite() const;
  Metrics metrics(const Scoring& scoring) const;
};

Metrics metrics_of(const ForecastErrors& errors);

/// Collective. The weighted errors of the masked rows. A censored row counts only in what
/// `Scoring::censoring` adds.
Errors measure_errors(const Communicator& comm, const Dataset& data, const Predictions& predictions,
                      const ClassSettings& settings, const RowMask& rows, const Scoring& scoring);

/// Collective. The curve of the masked rows, if there are censored rows that scores can count.
std::optional<CensoringCurve> censoring_of(const Communicator& comm, const Dataset& data,
                                           const RowMask& rows);

/// What a model without features predicts from the masked rows: the mean or the quantile, or the classes'
/// shares.
std::vector<double> baseline_prediction(const Communicator& comm, const Problem& problem,
                                        const Labels& labels, const RowMask& rows, const Scoring& scoring);

}  // namespace wearcast
