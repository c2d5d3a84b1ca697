// Fits an adjustment. Every rank does the whole fit on the same sample, so the ranks cannot change a bit.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "conditions/fitted.hpp"
#include "conditions/regression.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace adjusting {
namespace {

constexpr std::int64_t kSampledRows = 30000;
constexpr std::size_t kSignalsAtOnce = 64;
constexpr std::size_t kSpreadDegree = 3;
/// Of a signal's scale. Smaller errors may be due to rounding alone.
constexpr double kRounding = 1e-6;

template <class T>
std::vector<T> picked(const std::vector<T>& all, std::span<const std::size_t> positions) {
  std::vector<T> some;
  some.reserve(positions.size());
  for (const std::size_t position : positions) some.push_back(all[position]);
  return some;
}

RowMask complete_rows(const Table& table, std::span<const std::string> names, RowMask rows) {
  for (const std::string& name : names) {
    const Buffer<double>& values = table.column(name).values;
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = is_missing(values[row]) ? 0 : rows[row];
  }
  return rows;
}

double mean_of(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value - values[0];
  return values[0] + sum / static_cast<double>(values.size());
}

/// Signals that have values in the same rows, and so share the work of a fit.
struct SignalSet {
  std::vector<std::string> names;
  std::vector<double> means;
  /// The mean distance from the mean.
  std::vector<double> scales;
  /// In those units.
  std::vector<std::vector<double>> values;

  /// Leaves out a signal that is constant.
  void add(std::string name, std::vector<double> own) {
    const double mean = mean_of(own);
    double scale = 0;
    for (double& value : own) scale += std::abs(value -= mean) / static_cast<double>(own.size());
    if (!(scale > 1e-100 && scale < 1e100)) return;
    for (double& value : own) value /= scale;
    names.push_back(std::move(name));
    means.push_back(mean);
    scales.push_back(scale);
    values.push_back(std::move(own));
  }
};

/// For each list of weights, its value at each point.
std::vector<std::vector<double>> fitted_values(const Basis& basis, std::span<const Point> points,
                                               std::span<const std::vector<double>> weights) {
  std::vector fitted(weights.size(), std::vector<double>(points.size()));
  std::vector<Basis::Value> functions;
  for (std::size_t row = 0; row < points.size(); ++row) {
    basis.evaluate(points[row], basis.size(), functions);
    for (std::size_t i = 0; i < weights.size(); ++i) fitted[i][row] = weighted_sum(functions, weights[i]);
  }
  return fitted;
}

/// Sets `targets` to the measured values, with the outliers moved to a limited distance from the fit. Returns
/// false, and changes nothing, if that would hardly lower the squared error.
bool clip_outliers(std::span<const double> measured, std::span<const double> fitted,
                   std::vector<double>& targets) {
  std::vector<double> distances(measured.size());
  for (std::size_t row = 0; row < measured.size(); ++row)
    distances[row] = std::abs(measured[row] - fitted[row]);
  const auto ninth_decile = distances.begin() + 9 * std::ssize(distances) / 10;
  std::ranges::nth_element(distances, ninth_decile);
  // For normal errors, this is five standard deviations.
  const double limit = 3 * *ninth_decile + kRounding;

  std::vector<double> clipped(measured.size());
  double before = 0;
  double after = 0;
  for (std::size_t row = 0; row < measured.size(); ++row) {
    const double error = std::clamp(measured[row] - fitted[row], -limit, limit);
    clipped[row] = fitted[row] + error;
    before += (targets[row] - fitted[row]) * (targets[row] - fitted[row]);
    after += error * error;
  }
  if (after >= 0.8 * before) return false;
  targets = std::move(clipped);
  return true;
}

/// By signal.
struct RobustFit {
  std::vector<std::vector<double>> weights;
  /// The values that were fitted, in which outliers are clipped.
  std::vector<std::vector<double>> targets;
};

/// Huber's regression, by repeated least squares. Wear is so small a part of a signal that a few spikes or
/// dropouts would otherwise move the fit by more than it.
RobustFit regress_robustly(const Basis& basis, const Observations& observations,
                           const std::vector<std::vector<double>>& measured, std::size_t degree) {
  constexpr int kMostRefits = 5;
  RobustFit fit{regress(basis, observations, measured, degree), measured};
  std::vector<std::size_t> changed(measured.size());
  std::iota(changed.begin(), changed.end(), std::size_t{0});
  for (int refit = 0; refit < kMostRefits; ++refit) {
    const std::vector<std::size_t> signals = std::exchange(changed, {});
    const auto fitted = fitted_values(basis, observations.points, picked(fit.weights, signals));
    for (std::size_t i = 0; i < signals.size(); ++i) {
      if (clip_outliers(measured[signals[i]], fitted[i], fit.targets[signals[i]]))
        changed.push_back(signals[i]);
    }
    if (changed.empty()) break;
    const auto weights = regress(basis, observations, picked(fit.targets, changed), degree);
    for (std::size_t i = 0; i < changed.size(); ++i) fit.weights[changed[i]] = weights[i];
  }
  return fit;
}

/// Whether the fitted spreads make the distances likelier than their mean does, for Laplace's distribution. A
/// polynomial that reaches for a few rows with a large scatter may dip to 0 elsewhere, and magnify the
/// others.
bool beats_constant_spread(std::span<const double> distances, std::span<const double> spreads) {
  const double usual = mean_of(distances);
  double excess = 0;
  for (std::size_t row = 0; row < distances.size(); ++row) {
    const double spread = std::max(kLeastSpread, spreads[row] / usual);
    excess += portable_log(spread) + distances[row] / usual / spread - 1;
  }
  return excess < 0;
}

void fit_responses(const Basis& basis, const Observations& observations, const SignalSet& signals,
                   std::map<std::string, Response>& responses) {
  if (signals.names.empty()) return;
  const RobustFit levels = regress_robustly(basis, observations, signals.values, basis.shape().degree);
  std::vector<std::vector<double>> distances = fitted_values(basis, observations.points, levels.weights);
  std::vector<double> units;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    std::ranges::transform(signals.values[i], distances[i], distances[i].begin(),
                           [](double value, double level) { return std::abs(value - level); });
    units.push_back(std::max(mean_of(distances[i]), kRounding));
    for (double& distance : distances[i]) distance /= units[i];
  }
  const RobustFit spreads = regress_robustly(basis, observations, distances, kSpreadDegree);
  const auto fitted_spreads = fitted_values(basis, observations.points, spreads.weights);

  for (std::size_t i = 0; i < distances.size(); ++i) {
    Response response{signals.means[i] + signals.scales[i] * mean_of(levels.targets[i]), levels.weights[i]};
    for (double& weight : response.level) weight *= signals.scales[i];
    response.level[0] += signals.means[i];
    if (const double usual = mean_of(spreads.targets[i]); usual * units[i] < kRounding) {
      response.tolerance = 100 * kRounding * signals.scales[i];
    } else if (spreads.weights[i].size() > 1 &&
               beats_constant_spread(spreads.targets[i], fitted_spreads[i])) {
      response.spread = spreads.weights[i];
      for (double& weight : response.spread) weight /= usual;
    }
    if (response.level.size() > 1 || response.spread.size() > 1)
      responses[signals.names[i]] = std::move(response);
  }
}

/// Collective. By the positions in the sample at which they have values.
std::map<std::vector<std::size_t>, SignalSet> sample_signals(const OrderedSample& sample, const Table& table,
                                                             std::span<const Expression> signals) {
  std::map<std::vector<std::size_t>, SignalSet> sets;
  for (const Expression& signal : signals) {
    ComputedColumns computed;
    const std::vector<double> values = sample.take(evaluate(signal, table, computed));
    std::vector<std::size_t> present;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!is_missing(values[row])) present.push_back(row);
    }
    if (!present.empty()) sets[present].add(signal.to_string(), picked(values, present));
  }
  return sets;
}

}  // namespace
}  // namespace adjusting

ConditionAdjustment ConditionAdjustment::fit(const Communicator& comm, const Table& table,
                                             std::span<const std::string> conditions,
                                             std::span<const Expression> signals, const RowsOfTools& rows,
                                             std::size_t degree) {
  using namespace wearcast::adjusting;
  if (conditions.empty() || conditions.size() > kMostConditions)
    throw input_error("[[conditions]] takes 1 to {} columns, not {}.", kMostConditions, conditions.size());
  const OrderedSample sample(comm, {complete_rows(table, conditions, rows.mask), rows.tools, rows.order},
                             kSampledRows);
  if (sample.size() == 0) return {};
  Table settings{.share = {.rows = sample.size()}};
  for (const std::string& name : conditions) settings.columns.push_back(sample.take(table.column(name)));
  Observations all{.tools = sample.take(rows.tools)};
  const OperatingPoints points = OperatingPoints::fit(settings, all.tools);
  const PointFinder finder(points, settings);
  for (std::size_t row = 0; row < sample.size(); ++row)
    all.points.push_back(finder.at(row).value_or(Point()));

  Fitted fitted{
      points, Basis(points, BasisShape::affordable(points, sample.size(), std::min(degree, kHighestDegree)))};
  for (std::size_t first = 0; first < signals.size(); first += kSignalsAtOnce) {
    const auto some = signals.subspan(first, std::min(kSignalsAtOnce, signals.size() - first));
    for (const auto& [present, set] : sample_signals(sample, table, some)) {
      fit_responses(fitted.basis, {picked(all.points, present), picked(all.tools, present)}, set,
                    fitted.responses);
    }
  }
  ConditionAdjustment adjustment;
  adjustment.fitted_ = std::make_shared<const Fitted>(std::move(fitted));
  return adjustment;
}

}  // namespace wearcast
