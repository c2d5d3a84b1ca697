#include <algorithm>

#include "wearcast/selection/metrics.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kCensoringSample = 100000;
// The longest lives rest on few rows, and unbounded weights would let one of them decide.
constexpr double kLargestWeight = 20;

}  // namespace

CensoringWeights::CensoringWeights(const Communicator& comm, const Share& share, const Labels& labels,
                                   const RowMask& rows) {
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

}  // namespace wearcast
