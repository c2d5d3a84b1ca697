#include "trees/impurity.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace {

using BySide = std::array<double, LeftSides::kStride>;

/// One class's part of the gain. Both forms are exactly 0 where the two sides have the node's own shares.
void add_class(bool entropy, const double* left, const BySide& left_totals, std::size_t count, double whole,
               double total, double* gains) {
  if (whole == 0) return;
  if (!entropy) {
    for (std::size_t i = 0; i < count; ++i) {
      const double contrast = left[i] * total - whole * left_totals[i];
      gains[i] += contrast * contrast / (left_totals[i] * (total - left_totals[i]) * total);
    }
    return;
  }
  const auto surprise = [=](double part, double side) {
    return part * portable_log(part > 0 ? part * total / (side * whole) : 1);
  };
  for (std::size_t i = 0; i < count; ++i)
    gains[i] += surprise(left[i], left_totals[i]) + surprise(whole - left[i], total - left_totals[i]);
}

}  // namespace

Impurity::Impurity(const KeptRows& rows, std::size_t classes, bool entropy, Targets& targets)
    : classes_(classes), first_(rows.weights ? 0 : 1), entropy_(entropy), weight_unit_(rows.weight_unit) {
  targets.channels.assign(classes - first_, Buffer<std::int32_t>(rows.labels.size(), 0));
  for (std::size_t row = 0; row < rows.labels.size(); ++row) {
    const auto label = static_cast<std::size_t>(rows.labels[row]);
    if (label >= first_)
      targets.channels[label - first_][row] = static_cast<std::int32_t>(rows.whole_weight(row));
  }
}

void Impurity::gains(const LeftSides& sides, const Cell& total, double* gains) const {
  BySide left_totals{};
  for (std::size_t channel = 0; channel < total.sums.size(); ++channel) {
    for (std::size_t i = 0; i < sides.count; ++i)
      left_totals[i] += sides.sums[channel * LeftSides::kStride + i];
  }
  BySide first_class;  // NOLINT(*-member-init): filled where it is used
  for (std::size_t i = 0; first_ > 0 && i < sides.count; ++i) {
    first_class[i] = sides.rows[i] - left_totals[i];
    left_totals[i] = sides.rows[i];
  }
  std::fill_n(gains, sides.count, 0.0);
  for (std::size_t label = 0; label < classes_; ++label) {
    const double* left =
        label < first_ ? first_class.data() : sides.sums + (label - first_) * LeftSides::kStride;
    add_class(entropy_, left, left_totals, sides.count, weight_of(total, label), total_of(total), gains);
  }
  for (std::size_t i = 0; i < sides.count; ++i) gains[i] = std::max(0.0, gains[i]);
}

double Impurity::gain_unit() const { return weight_unit_ * (entropy_ ? std::numbers::log2e : 1); }

double Impurity::output(const Cell& cell, std::size_t index) const {
  return weight_of(cell, classes_ == 2 ? 1 : index) / total_of(cell);
}

double Impurity::total_of(const Cell& cell) const {
  return static_cast<double>(first_ > 0 ? cell.rows : std::reduce(cell.sums.begin(), cell.sums.end()));
}

double Impurity::weight_of(const Cell& cell, std::size_t label) const {
  return static_cast<double>(label < first_ ? cell.rows - std::reduce(cell.sums.begin(), cell.sums.end())
                                            : cell.sums[label - first_]);
}

}  // namespace wearcast
