#include "wearcast/dataset/stratify.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace wearcast {
namespace {

using Shares = std::vector<double>;

/// For each unit of the sequence, its share of each class's rows.
std::vector<Shares> shares_by_unit(const Communicator& comm, const Dataset& data, const Column& units,
                                   std::span<const std::size_t> sequence) {
  const std::size_t classes = data.problem.class_count();
  Buffer<double> cells(units.values.size());
  std::ranges::transform(units.values, data.labels.values, cells.begin(), [=](double unit, double label) {
    return unit * static_cast<double>(classes) + label;
  });
  const auto counts = count_codes(comm, cells, data.labels.failed, units.levels.size() * classes);
  std::vector<Shares> shares(sequence.size(), Shares(classes));
  for (std::size_t k = 0; k < classes; ++k) {
    std::int64_t total = 0;
    for (const std::size_t unit : sequence) total += counts[unit * classes + k];
    for (std::size_t i = 0; i < sequence.size() && total > 0; ++i)
      shares[i][k] = static_cast<double>(counts[sequence[i] * classes + k]) / static_cast<double>(total);
  }
  return shares;
}

struct Part {
  /// In units.
  double size = 0;
  double room = 0;
  Shares held;

  /// How full it would be, midway through taking the unit, of the classes that the unit brings.
  double fullness(const Shares& unit) const {
    double sum = 0;
    for (std::size_t k = 0; k < unit.size(); ++k) sum += unit[k] * (held[k] + unit[k] / 2);
    return sum / size;
  }
};

}  // namespace

void balance_classes(const Communicator& comm, const Dataset& data, const Column& units,
                     std::span<const std::size_t> sequence, std::span<double> parts) {
  const std::vector<Shares> shares = shares_by_unit(comm, data, units, sequence);
  std::map<double, Part, std::greater<>> by_number;
  for (const double number : parts) {
    Part& part = by_number[number];
    part = {part.size + 1, part.size + 1, Shares(data.problem.class_count())};
  }
  // The units that hold most of a class go first, while every part still has room.
  std::vector<std::size_t> order(sequence.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return std::ranges::max(shares[i]); });
  for (const std::size_t i : order) {
    auto& [number, part] = *std::ranges::min_element(by_number, {}, [&](const auto& entry) {
      return std::pair(entry.second.room == 0, entry.second.fullness(shares[i]));
    });
    parts[i] = number;
    --part.room;
    std::ranges::transform(part.held, shares[i], part.held.begin(), std::plus());
  }
}

}  // namespace wearcast
