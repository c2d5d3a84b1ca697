#include "wearcast/selection/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wearcast {
namespace {

constexpr std::int64_t kCensoringSample = 100000;
// The longest lives rest on few rows, and unbounded weights would let one of them decide.
constexpr double kLargestWeight = 20;

/// Chan, Golub and LeVeque's rule for the moments of two samples together.
void pool(Moments& first, const Moments& second) {
  if (second.count == 0) return;
  const double share = static_cast<double>(second.count) / static_cast<double>(first.count + second.count);
  const double step = second.mean - first.mean;
  first.squares += second.squares + step * step * static_cast<double>(first.count) * share;
  first.mean += step * share;
  first.count += second.count;
}

double total(const Moments& values) { return values.mean * static_cast<double>(values.count); }

/// With a constant label, 1 for no error and otherwise 0.
double explained(double unexplained, double all) {
  if (all > 0) return 1 - unexplained / all;
  return unexplained == 0 ? 1 : 0;
}

}  // namespace

CensoringWeights::CensoringWeights(const Communicator& comm, const Share& share, const Labels& labels,
                                   const RowMask& rows) {
  if (labels.counts.censored == 0) return;
  std::vector<std::size_t> sample = sample_rows(comm, share, both(rows, labels.present), kCensoringSample);
  std::vector<double> all = gather_rows(comm, labels.values, sample);
  std::erase_if(sample, [&](std::size_t row) { return labels.failed[row] != 0; });
  std::vector<double> censored = gather_rows(comm, labels.values, sample);
  sort_present(all);
  sort_present(censored);

  double uncensored = 1;
  for (auto next = censored.begin(); next != censored.end();) {
    const double time = *next;
    const auto after = std::upper_bound(next, censored.end(), time);
    const auto leaving = static_cast<double>(after - next);
    // Failures at this very time count as coming first.
    const auto staying = static_cast<double>(all.end() - std::ranges::upper_bound(all, time));
    uncensored *= staying / (staying + leaving);
    times_.push_back(time);
    weights_.push_back(1 / std::max(uncensored, 1 / kLargestWeight));
    next = after;
  }
}

double CensoringWeights::of(double life) const {
  const auto earlier = static_cast<std::size_t>(std::ranges::lower_bound(times_, life) - times_.begin());
  return earlier == 0 ? 1 : weights_[earlier - 1];
}

Errors& Errors::operator+=(const Errors& other) {
  pool(label, other.label);
  pool(error, other.error);
  absolute += other.absolute;
  weights += other.weights;
  weighted_squares += other.weighted_squares;
  return *this;
}

bool Errors::finite() const {
  return std::isfinite(error.squares + error.mean * total(error) + weighted_squares);
}

Metrics Errors::metrics() const {
  const auto rows = static_cast<double>(error.count);
  const double squares = error.squares + error.mean * total(error);
  const double rmse = std::sqrt(squares / rows);
  return {.rows = error.count,
          .rmse = rmse,
          .mse = squares / rows,
          .mae = absolute / rows,
          .r2 = explained(squares, label.squares),
          .explained_variance = explained(error.squares, label.squares),
          .weighted_rmse = weights > 0 ? std::sqrt(weighted_squares / weights) : rmse};
}

Errors measure_errors(const Communicator& comm, const Labels& labels, std::span<const double> predictions,
                      const RowMask& rows, const CensoringWeights& weights) {
  const auto column = [&](auto value) -> BlockReader {
    return [&, value](RowRange block, double* scratch) {
      for (std::size_t i = 0; i < block.count; ++i) {
        const double label = labels.values[block.first + i];
        const double prediction = predictions[block.first + i];
        // A prediction that is no number must spoil the score, not be skipped as a gap.
        scratch[i] = value(
            label, is_missing(prediction) ? std::numeric_limits<double>::infinity() : prediction - label);
      }
      return std::span<const double>(scratch, block.count);
    };
  };
  std::vector<BlockReader> columns{read_from(labels.values),
                                   column([](double /*label*/, double error) { return error; }),
                                   column([](double /*label*/, double error) { return std::abs(error); })};
  if (!weights.all_one()) {
    columns.push_back(column([&](double label, double /*error*/) { return weights.of(label); }));
    columns.push_back(column([&](double label, double error) { return weights.of(label) * error * error; }));
  }
  std::vector<Moments> found = moments(comm, columns, both(rows, labels.failed));
  found.resize(5);
  return {found[0], found[1], total(found[2]), total(found[3]), total(found[4])};
}

}  // namespace wearcast
