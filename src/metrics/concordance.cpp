#include "concordance.hpp"

#include <algorithm>

namespace wearcast {
namespace {

/// Fenwick's tree of weights by position.
class RunningTotals {
 public:
  explicit RunningTotals(std::size_t size) : sums_(size + 1) {}

  void add(std::size_t position, double weight) {
    for (++position; position < sums_.size(); position += position & (0 - position))
      sums_[position] += weight;
  }
  double before(std::size_t position) const {
    double total = 0;
    for (; position > 0; position &= position - 1) total += sums_[position];
    return total;
  }

 private:
  std::vector<double> sums_;
};

}  // namespace

double concordance(std::vector<LifePoint> lives) {
  std::vector<double> predictions(lives.size());
  std::ranges::transform(lives, predictions.begin(), &LifePoint::prediction);
  sort_present(predictions);
  const auto position_of = [&](const LifePoint& life) {
    return static_cast<std::size_t>(std::ranges::lower_bound(predictions, life.prediction) -
                                    predictions.begin());
  };
  // From the longest down. A tool that was still working at some time outlived one that failed at it.
  const auto key_of = [](const LifePoint& life) { return std::pair(-life.label, life.failed); };
  std::ranges::stable_sort(lives, {}, key_of);
  RunningTotals longer(lives.size() + 1);
  double outliving = 0;
  double pairs = 0;
  double wrong = 0;
  for (auto first = lives.begin(); first != lives.end();) {
    const auto end = std::find_if(first, lives.end(),
                                  [&](const LifePoint& life) { return key_of(life) != key_of(*first); });
    for (auto life = first; life != end && life->failed != 0; ++life) {
      const std::size_t position = position_of(*life);
      pairs += life->weight * outliving;
      wrong += life->weight * (longer.before(position) + longer.before(position + 1)) / 2;
    }
    for (; first != end; ++first) {
      longer.add(position_of(*first), first->weight);
      outliving += first->weight;
    }
  }
  return pairs > 0 ? 1 - wrong / pairs : kMissing;
}

}  // namespace wearcast
