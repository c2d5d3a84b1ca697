#include "wearcast/metrics/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "class_errors.hpp"
#include "concordance.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {
namespace {

/// As in Spark, so that one sure and wrong prediction does not make the log loss infinite.
constexpr double kLeastProbability = 1e-15;

/// Weighted sums over the masked rows. It refers to its arguments.
struct RowSums {
  const Communicator& comm;
  const Labels& labels;
  const RowMask& rows;

  template <class Term>
  double of(Term term) const {
    ExactSum total;
    for_each_block(rows.size(), [&](RowRange block) {
      if (std::memchr(&rows[block.first], 1, block.count) == nullptr) return;
      total.add(lane_sum(block.count, [&](std::size_t i) -> double {
        const std::size_t row = block.first + i;
        return rows[row] == 0 ? 0 : labels.weights ? term(row) * (*labels.weights)[row] : term(row);
      }));
    });
    return comm.sum(total);
  }

  double weight() const {
    return labels.weights ? of([](std::size_t /*row*/) { return 1.0; })
                          : static_cast<double>(count_rows(comm, rows));
  }

  template <class Term>
  Spread spread(double total_weight, Term term) const {
    if (total_weight == 0) return {};
    // The second step takes out the first one's rounding, so that equal values have no spread.
    double mean = of(term) / total_weight;
    mean += of([&](std::size_t row) { return term(row) - mean; }) / total_weight;
    return {total_weight, mean, of([&](std::size_t row) { return (term(row) - mean) * (term(row) - mean); })};
  }
};

/// Chan, Golub and LeVeque's rule for the moments of two samples together.
void pool(Spread& first, const Spread& second) {
  if (second.weight == 0) return;
  const double share = second.weight / (first.weight + second.weight);
  const double step = second.mean - first.mean;
  first.squares += second.squares + step * step * first.weight * share;
  first.mean += step * share;
  first.weight += second.weight;
}

double squares_about_zero(const Spread& values) {
  return values.squares + values.mean * values.mean * values.weight;
}

/// With a constant label, 1 for no error and otherwise 0.
double explained(double unexplained, double all) {
  if (all > 0) return 1 - unexplained / all;
  return unexplained == 0 ? 1 : 0;
}

void add_regression(const RowSums& sum, std::span<const double> predictions, const Scoring& scoring,
                    Errors::Sums& sums) {
  const auto label = [&](std::size_t row) { return sum.labels.values[row]; };
  const auto error = [&](std::size_t row) { return predictions[row] - label(row); };
  sums.label = sum.spread(sums.label.weight, label);
  sums.error = sum.spread(sums.label.weight, error);
  sums.absolute = sum.of([&](std::size_t row) { return std::abs(error(row)); });
  if (scoring.quantile)
    sums.pinball = sums.absolute / 2 + (0.5 - *scoring.quantile) * sums.error.mean * sums.error.weight;
  if (scoring.phm08) {
    // Saxena, Goebel, Simon and Eklund's score, in which a late prediction costs more than an early one.
    sums.phm08 =
        sum.of([&](std::size_t row) { return portable_exp(error(row) / (error(row) > 0 ? 10 : -13)) - 1; });
  }
}

double log_loss_of(const Labels& labels, const Predictions& predictions, std::size_t row) {
  const auto label = static_cast<std::size_t>(labels.values[row]);
  const double chance = predictions.size() > 1 ? predictions[label][row]
                        : label == 1           ? predictions[0][row]
                                               : 1 - predictions[0][row];
  return is_missing(chance) ? chance : -portable_log(std::max(chance, kLeastProbability));
}

/// `sum` has the censored rows too.
void add_censored(const RowSums& sum, const Predictions& predictions, const CensoringCurve& curve,
                  bool has_classes, Errors& errors) {
  const Labels& labels = sum.labels;
  errors.sums.censoring_weights = sum.of([&](std::size_t row) { return curve.counted(labels, row).weight; });
  errors.sums.censoring_losses = sum.of([&](std::size_t row) {
    const auto [weight, limit] = curve.counted(labels, row);
    if (has_classes) return weight * log_loss_of(labels, predictions, row);
    const double error = std::min(predictions[0][row], limit) - std::min(labels.values[row], limit);
    return weight * error * error;
  });
  if (!labels.lives || !labels.lives->are_labels) return;
  errors.seen = {sum.weight(), sum.of([&](std::size_t row) {
                   return std::max(labels.values[row] - predictions[0][row], 0.0);
                 }),
                 sum.of([&](std::size_t row) { return curve.excess(labels, row, predictions[0][row]); })};
}

}  // namespace

std::span<const Metric> all_metrics() {
  using enum Task;
  static const std::vector<Metric> all{{"rmse", regression, false, "RMSE"},
                                       {"mse", regression, false, "MSE"},
                                       {"mae", regression, false, "MAE"},
                                       {"r2", regression, true, "R²"},
                                       {"explained_variance", regression, true, "explained variance"},
                                       {"weighted_rmse", regression, false, "weighted RMSE"},
                                       {"censored_mae", regression, false, "censored MAE"},
                                       {"pinball", regression, false, "pinball loss"},
                                       {"concordance", regression, true, "concordance"},
                                       {"phm08", regression, false, "PHM08 score"},
                                       {"accuracy", classification, true, "accuracy"},
                                       {"precision", classification, true, "precision", "weightedPrecision"},
                                       {"recall", classification, true, "recall", "weightedRecall"},
                                       {"f1", classification, true, "F1"},
                                       {"log_loss", classification, false, "log loss", "logLoss"},
                                       {"weighted_log_loss", classification, false, "weighted log loss"},
                                       {"roc_auc", classification, true, "ROC AUC", "areaUnderROC"},
                                       {"pr_auc", classification, true, "PR AUC", "areaUnderPR"}};
  return all;
}

const Metric& metric_named(std::string_view name) {
  std::string wanted = lower_case(name);
  std::ranges::replace(wanted, '-', '_');
  std::vector<std::string> names;
  for (const Metric& metric : all_metrics()) {
    if (metric.name == wanted || (!wanted.empty() && lower_case(metric.synonym) == wanted)) return metric;
    names.push_back(metric.name);
  }
  throw input_error("There is no metric \"{}\". The metrics are {}.", name, list_names(names, names.size()));
}

bool counts_censored_rows(const Metric& metric) {
  return metric.name.starts_with("weighted_") || metric.name == "censored_mae" || metric.name == "pinball" ||
         metric.name == "concordance";
}

double Scores::operator[](std::string_view name) const {
  const auto found = std::ranges::find_if(values, [&](const auto& entry) { return entry.first == name; });
  return found == values.end() ? kMissing : found->second;
}

double Metrics::loss(const Metric& metric) const {
  const double value = scores[metric.name];
  return is_missing(value)         ? std::numeric_limits<double>::infinity()
         : metric.higher_is_better ? -value
                                   : value;
}

Errors& Errors::operator+=(const Errors& other) {
  forecasts += other.forecasts;
  sums.rows += other.sums.rows;
  pool(sums.label, other.sums.label);
  pool(sums.error, other.sums.error);
  for (const auto sum : {&Sums::absolute, &Sums::pinball, &Sums::censoring_weights, &Sums::censoring_losses,
                         &Sums::log_loss, &Sums::phm08})
    sums.*sum += other.sums.*sum;
  seen = {seen.weight + other.seen.weight, seen.shortfall + other.seen.shortfall,
          seen.excess + other.seen.excess};
  lives.insert(lives.end(), other.lives.begin(), other.lives.end());
  confusion.resize(other.confusion.size());
  std::ranges::transform(confusion, other.confusion, confusion.begin(), std::plus());
  curves.resize(other.curves.size());
  for (std::size_t k = 0; k < curves.size(); ++k)
    curves[k].insert(curves[k].end(), other.curves[k].begin(), other.curves[k].end());
  return *this;
}

bool Errors::finite() const {
  return std::isfinite(squares_about_zero(sums.error) + sums.censoring_losses + sums.log_loss +
                       seen.shortfall + seen.excess + forecasts.total().squares);
}

Metrics metrics_of(Alarms alarms) {
  const auto [true_negatives, false_positives] = alarms.rows[0];
  const auto [false_negatives, true_positives] = alarms.rows[1];
  const std::int64_t rows = true_negatives + false_positives + false_negatives + true_positives;
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : kMissing;
  };
  Scores scores{{{"alarm_rate", share(true_positives + false_positives, rows)}}};
  if (alarms.has_labels) {
    std::int64_t found = 0;
    std::int64_t delays = 0;
    for (const Episode& fault : alarms.faults) {
      found += fault.is_matched ? 1 : 0;
      delays += fault.delay_rows;
    }
    scores.values.insert(
        scores.values.begin(),
        {{"precision", share(true_positives, true_positives + false_positives)},
         {"recall", share(true_positives, true_positives + false_negatives)},
         {"f1", share(2 * true_positives, 2 * true_positives + false_positives + false_negatives)},
         {"false_alarm_rate", share(false_positives, false_positives + true_negatives)},
         {"mean_delay_rows", share(delays, found)}});
  }
  return {.rows = rows, .scores = std::move(scores), .alarms = std::move(alarms)};
}

Metrics metrics_of(const ForecastErrors& errors) {
  if (errors.rows == 0) return {};
  const ForecastErrors::Sums all = errors.total();
  Scores scores{
      {{"rmse", all.rmse()}, {"mse", all.squares / all.weight}, {"mae", all.absolute / all.weight}}};
  if (errors.has_interval) scores.values.emplace_back("coverage", all.covered / all.weight);
  return {.rows = errors.rows, .scores = std::move(scores), .forecasts = errors};
}

Metrics Errors::metrics(const Scoring& scoring) const {
  if (forecasts.rows > 0) return metrics_of(forecasts);
  if (sums.rows == 0) return {};
  const double weighted_loss = sums.censoring_losses / sums.censoring_weights;
  if (!curves.empty()) {
    Metrics metrics = class_metrics(*this);
    if (scoring.censoring) metrics.scores.values.emplace_back("weighted_log_loss", weighted_loss);
    return metrics;
  }
  const double weight = sums.error.weight;
  const double squares = squares_about_zero(sums.error);
  Scores scores{{{"rmse", std::sqrt(squares / weight)},
                 {"mse", squares / weight},
                 {"mae", sums.absolute / weight},
                 {"r2", explained(squares, sums.label.squares)},
                 {"explained_variance", explained(sums.error.squares, sums.label.squares)}}};
  if (seen.weight > 0)
    scores.values.emplace_back("censored_mae", (seen.shortfall + seen.excess) / seen.weight);
  if (scoring.censoring) scores.values.emplace_back("weighted_rmse", std::sqrt(weighted_loss));
  if (const std::optional<double> level = scoring.quantile) {
    scores.values.emplace_back(
        "pinball", seen.weight > 0 ? (*level * seen.shortfall + (1 - *level) * seen.excess) / seen.weight
                                   : sums.pinball / weight);
  }
  if (scoring.concordance_rows > 0) scores.values.emplace_back("concordance", concordance(lives));
  if (scoring.phm08) scores.values.emplace_back("phm08", sums.phm08);
  return {sums.rows, std::move(scores)};
}

Errors measure_errors(const Communicator& comm, const Dataset& data, const Predictions& predictions,
                      const ClassSettings& settings, const RowMask& rows, const Scoring& scoring) {
  const Problem& problem = data.problem;
  const Labels& labels = data.labels;
  const RowMask known = both(rows, labels.failed);
  const RowSums sum{comm, labels, known};
  Errors errors{{.rows = count_rows(comm, known), .label = {.weight = sum.weight()}}};
  if (scoring.censoring) {
    const RowMask labelled = both(rows, labels.present);
    add_censored({comm, labels, labelled}, predictions, *scoring.censoring, problem.class_count() > 0,
                 errors);
  }
  if (problem.class_count() == 0) {
    add_regression(sum, predictions[0], scoring, errors.sums);
    if (scoring.concordance_rows == 0) return errors;
    for (const std::size_t row :
         sample_rows(comm, data.table.share, both(rows, labels.present), scoring.concordance_rows)) {
      if (is_missing(predictions[0][row])) continue;
      errors.lives.push_back({labels.values[row], static_cast<double>(labels.failed[row]),
                              predictions[0][row], labels.weight(row)});
    }
    errors.lives = comm.concatenate(errors.lives);
    return errors;
  }
  errors.sums.log_loss = sum.of([&](std::size_t row) { return log_loss_of(labels, predictions, row); });
  if (errors.finite())
    count_classes(comm, labels, predictions, choose_classes(predictions, settings, problem.class_names()),
                  known, scoring, errors);
  return errors;
}

std::optional<CensoringCurve> censoring_of(const Communicator& comm, const Dataset& data,
                                           const RowMask& rows) {
  if (data.labels.counts.censored == 0 || !data.labels.lives) return std::nullopt;
  return CensoringCurve(comm, data.table.share, data.labels, rows);
}

std::vector<double> baseline_prediction(const Communicator& comm, const Problem& problem,
                                        const Labels& labels, const RowMask& rows, const Scoring& scoring) {
  const RowMask known = both(rows, labels.failed);
  const RowMask taken = scoring.censoring ? both(rows, labels.present) : known;
  const RowSums sum{comm, labels, taken};
  const auto counted = [&](std::size_t row) {
    return scoring.censoring ? scoring.censoring->counted(labels, row)
                             : CensoringCurve::Counted{1, std::numeric_limits<double>::infinity()};
  };
  const double weight =
      scoring.censoring ? sum.of([&](std::size_t row) { return counted(row).weight; }) : sum.weight();
  const std::size_t classes = problem.class_count();
  std::vector<double> outputs(outputs_for(classes));
  if (weight == 0 || count_rows(comm, known) == 0) return outputs;
  if (scoring.quantile)
    return quantiles(comm, read_from(labels.values), known, std::array{*scoring.quantile});
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    outputs[k] = sum.of([&](std::size_t row) {
      const auto [share, limit] = counted(row);
      const double label = std::min(labels.values[row], limit);
      return share * (classes <= 2 ? label : label == static_cast<double>(k) ? 1 : 0);
    }) / weight;
  }
  return outputs;
}

}  // namespace wearcast
