#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/explore/summary.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {
namespace {

constexpr std::array kQuartiles{0.25, 0.5, 0.75};

double position_of(double probability, std::int64_t count) {
  return probability * static_cast<double>(std::max<std::int64_t>(count, 1) - 1);
}

void add_quartiles(const Communicator& comm, std::span<const std::vector<double>> sets,
                   std::span<Box> boxes) {
  std::vector<std::int64_t> wanted;
  for (const Box& box : boxes) {
    for (const double probability : kQuartiles) {
      const double position = position_of(probability, box.count);
      wanted.insert(wanted.end(),
                    {std::llround(std::floor(position)) + 1, std::llround(std::ceil(position)) + 1});
    }
  }
  const std::vector<double> found = find_by_weight(comm, wanted, [&](std::size_t question, double value) {
    const std::vector<double>& set = sets[question / (2 * kQuartiles.size())];
    return std::ranges::upper_bound(set, value) - set.begin();
  });
  auto next = found.begin();
  for (Box& box : boxes) {
    const std::array places{&box.q25, &box.median, &box.q75};
    for (std::size_t k = 0; k < places.size(); ++k, next += 2) {
      const double position = position_of(kQuartiles[k], box.count);
      if (box.count > 0) *places[k] = std::lerp(next[0], next[1], position - std::floor(position));
    }
  }
}

void add_ends(const Communicator& comm, std::span<const std::vector<double>> sets, std::span<Box> boxes) {
  std::vector<double> least(2 * sets.size(), HUGE_VAL);
  std::vector<double> most(2 * sets.size(), -HUGE_VAL);
  std::vector<std::int64_t> outliers(sets.size());
  for (std::size_t i = 0; i < sets.size(); ++i) {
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
}

}  // namespace

std::vector<Box> boxes_of(const Communicator& comm, std::span<const std::vector<double>> sets) {
  std::vector<std::int64_t> counts(sets.size());
  std::ranges::transform(sets, counts.begin(),
                         [](const std::vector<double>& set) { return std::ssize(set); });
  comm.sum(counts);
  std::vector<Box> boxes(sets.size());
  std::ranges::transform(counts, boxes.begin(), [](std::int64_t count) { return Box{count}; });
  add_quartiles(comm, sets, boxes);
  add_ends(comm, sets, boxes);
  return boxes;
}

}  // namespace wearcast
