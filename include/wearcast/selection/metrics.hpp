#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// A value of `--metric`.
struct Metric {
  std::string name;
  Task task;
  bool higher_is_better;
  /// Spark's name, if it differs.
  std::string synonym;
};

std::span<const Metric> all_metrics();
/// Throws an input error that lists the metrics.
const Metric& metric_named(std::string_view name);

/// Figures by name, as scikit-learn defines them. One that the rows leave undefined is missing.
struct Scores {
  std::vector<std::pair<std::string, double>> values;

  double operator[](std::string_view name) const;
};

struct Metrics {
  std::int64_t rows = 0;
  Scores scores;
  /// For each class, against all others, with its weight as "support".
  std::vector<Scores> by_class;
  /// The weight of the rows by their true class, then by the predicted one.
  std::vector<std::vector<double>> confusion;

  double operator[](std::string_view name) const { return scores[name]; }
  /// Lower is better, and a missing figure is worst.
  double loss(const Metric& metric) const;
};

/// Failed rows alone hold too few long lives, since those are censored more often. Each is weighted by one
/// over the chance that censoring let a life of its length be seen, by Kaplan and Meier's estimate.
class CensoringWeights {
 public:
  /// Every weight is 1.
  CensoringWeights() = default;
  CensoringWeights(const Communicator& comm, const Share& share, const Labels& labels, const RowMask& rows);

  double of(double life) const;
  /// Of a row whose label is known. A remaining life counts from the tool's first row, so that late rows,
  /// which few tools reach, get their due too.
  double of(const Labels& labels, std::size_t row) const {
    return of(labels.values[row] + (labels.course ? labels.course->ages[row] : 0));
  }

 private:
  /// Lives above `times_[i]` have `weights_[i]`.
  std::vector<double> times_;
  std::vector<double> weights_;
};

/// Which figures to work out, beside the usual ones of the task.
struct Scoring {
  /// Adds "weighted_rmse".
  std::optional<CensoringWeights> censoring;
  /// Adds "pinball", the loss of predicting this quantile.
  std::optional<double> quantile;
  /// Adds "phm08".
  bool phm08 = false;
  /// If positive, adds the "concordance" of about this many rows.
  std::int64_t concordance_rows = 0;
  /// Up to this many probabilities, the ROC and PR curves are exact. More are put into fine bins.
  std::int64_t exact_points = 1 << 17;
};

/// The quantile that these parameters predict, if they use that loss.
std::optional<double> predicted_quantile(const Parameters& parameters);

/// Of weighted values.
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
    double censoring_squares = 0;
    double log_loss = 0;
    double phm08 = 0;
  };

  Sums sums;
  /// With classes: by true class, then by predicted class.
  std::vector<double> confusion;
  /// With classes: by output.
  std::vector<std::vector<CurvePoint>> curves;
  /// For the concordance, censored rows too.
  std::vector<LifePoint> lives;

  /// Rounds, so pool in a fixed order.
  Errors& operator+=(const Errors& other);
  bool finite() const;
  Metrics metrics(const Scoring& scoring) const;
};

/// Of the masked rows that failed, with the rows' weights. A censored row has no known error. `parameters`
/// holds the thresholds for classes.
Errors measure_errors(const Communicator& comm, const Dataset& data, const Predictions& predictions,
                      const Parameters& parameters, const RowMask& rows, const Scoring& scoring);

/// What a model without features predicts from the masked rows: the mean or the quantile, or the classes'
/// shares.
std::vector<double> baseline_prediction(const Communicator& comm, const Problem& problem,
                                        const Labels& labels, const RowMask& rows, const Scoring& scoring);

}  // namespace wearcast
