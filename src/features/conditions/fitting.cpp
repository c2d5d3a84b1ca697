// Fits an adjustment. Every rank does the whole fit on the same sample, so the ranks cannot change a bit.
#include <algorithm>
#include <cmath>

#include "conditions/fitted.hpp"
#include "conditions/regression.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace adjusting {
namespace {

constexpr std::int64_t kSampledRows = 30000;
constexpr std::size_t kSignalsAtOnce = 64;
constexpr std::size_t kSpreadDegree = 3;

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

/// Replaces each value by its distance from the fitted level.
void take_distances(const Basis& basis, std::span<const Point> points,
                    std::span<const std::vector<double>> levels, std::span<std::vector<double>> values) {
  std::vector<Basis::Value> functions;
  for (std::size_t row = 0; row < points.size(); ++row) {
    basis.evaluate(points[row], basis.size(), functions);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i][row] = std::abs(values[i][row] - weighted_sum(functions, levels[i]));
  }
}

void fit_responses(const Basis& basis, const Observations& observations, SignalSet signals,
                   std::map<std::string, Response>& responses) {
  constexpr double kRounding = 1e-6;
  if (signals.names.empty()) return;
  std::vector<std::vector<double>>& values = signals.values;
  const std::vector<std::vector<double>> levels = regress(basis, observations, values, basis.shape().degree);
  take_distances(basis, observations.points, levels, values);
  std::vector<bool> is_determined;
  for (std::vector<double>& distances : values) {
    const double usual = mean_of(distances);
    is_determined.push_back(usual < kRounding);
    for (double& distance : distances) distance /= std::max(usual, kRounding);
  }
  const std::vector<std::vector<double>> spreads = regress(basis, observations, values, kSpreadDegree);

  for (std::size_t i = 0; i < values.size(); ++i) {
    Response response{signals.means[i], levels[i]};
    for (double& weight : response.level) weight *= signals.scales[i];
    response.level[0] += response.mean;
    if (is_determined[i]) {
      response.tolerance = 100 * kRounding * signals.scales[i];
    } else if (spreads[i].size() > 1) {
      response.spread = spreads[i];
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
    for (auto& [present, set] : sample_signals(sample, table, some)) {
      fit_responses(fitted.basis, {picked(all.points, present), picked(all.tools, present)}, std::move(set),
                    fitted.responses);
    }
  }
  ConditionAdjustment adjustment;
  adjustment.fitted_ = std::make_shared<const Fitted>(std::move(fitted));
  return adjustment;
}

}  // namespace wearcast
