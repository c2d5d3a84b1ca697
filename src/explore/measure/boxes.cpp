#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/explore/summary.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {

std::vector<Box> boxes_of(const Communicator& comm, std::span<const std::vector<double>> sets) {
  const std::vector<QuantileBracket> brackets = bracket_quantiles(comm, sets, std::array{0.25, 0.5, 0.75});
  const auto quartile = [&](std::size_t i) {
    return std::lerp(brackets[i].lower, brackets[i].upper, brackets[i].fraction);
  };
  std::vector<Box> boxes(sets.size());
  std::vector<double> least(2 * sets.size(), HUGE_VAL);
  std::vector<double> most(2 * sets.size(), -HUGE_VAL);
  std::vector<std::int64_t> outliers(sets.size());
  for (std::size_t i = 0; i < sets.size(); ++i) {
    boxes[i] = {.count = brackets[3 * i].count,
                .q25 = quartile(3 * i),
                .median = quartile(3 * i + 1),
                .q75 = quartile(3 * i + 2)};
    if (sets[i].empty()) continue;
    const double range = boxes[i].q75 - boxes[i].q25;
    const auto within = [&](double ranges) {
      return std::span(std::ranges::lower_bound(sets[i], boxes[i].q25 - ranges * range),
                       std::ranges::upper_bound(sets[i], boxes[i].q75 + ranges * range));
    };
    least[2 * i] = sets[i].front();
    most[2 * i] = sets[i].back();
    if (const auto near = within(1.5); !near.empty())
      least[2 * i + 1] = near.front(), most[2 * i + 1] = near.back();
    if (range > 0) outliers[i] = std::ssize(sets[i]) - std::ssize(within(3));
  }
  comm.min(least);
  comm.max(most);
  comm.sum(outliers);
  for (std::size_t i = 0; i < sets.size(); ++i) {
    Box& box = boxes[i];
    if (box.count == 0) continue;
    box.minimum = least[2 * i];
    box.maximum = most[2 * i];
    box.low_whisker = std::min(least[2 * i + 1], box.q25);
    box.high_whisker = std::max(most[2 * i + 1], box.q75);
    box.outliers = outliers[i];
  }
  return boxes;
}

}  // namespace wearcast
