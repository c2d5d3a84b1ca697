#include "trees/losses/impurity.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "wearcast/core/portable_math.hpp"

namespace wearcast::trees {
namespace {

// Each measure gives one class's part of a split's gain, from the class's weight and the weight of all
// classes, on the left side and in the node. That is exactly 0 if both sides have the node's own shares.

struct Gini {
  static constexpr double kUnit = 1;
  static constexpr bool kIsSquaredError = true;

  [[gnu::always_inline]] static double gain(double left, double left_total, double whole, double total) {
    const double contrast = left * total - whole * left_total;
    return contrast * contrast / (left_total * (total - left_total) * total);
  }
};

/// In bits.
struct Entropy {
  static constexpr double kUnit = std::numbers::log2e;
  static constexpr bool kIsSquaredError = false;

  [[gnu::always_inline]] static double gain(double left, double left_total, double whole, double total) {
    const auto divergence = [=](double part, double side) {
      return part * portable_log(part > 0 ? part * total / (side * whole) : 1);
    };
    return divergence(left, left_total) + divergence(whole - left, total - left_total);
  }
};

/// A channel holds one class's weight. Without weights the first class needs none, since the rows are counted
/// anyway.
template <class Measure>
class ClassImpurity final : public Criterion {
 public:
  /// Writes the rows' classes to `targets`.
  ClassImpurity(const MaskedRows& rows, std::size_t classes, Targets& targets)
      : classes_(classes), first_(rows.weights ? 0 : 1), weight_unit_(rows.weight_unit) {
    targets.channels.assign(classes - first_, Buffer<std::int32_t>(rows.labels.size(), 0));
    for (std::size_t row = 0; row < rows.labels.size(); ++row) {
      const auto label = static_cast<std::size_t>(rows.labels[row]);
      if (label >= first_)
        targets.channels[label - first_][row] = static_cast<std::int32_t>(rows.whole_weight(row));
    }
    if (!rows.weights) targets.digits.assign(classes - first_, {.high = 0});
  }

  void gains(const LeftSides& sides, const RowTotals& node, double* gains) const override {
    const std::size_t count = sides.count;
    std::array<double, LeftSides::kStride> left_totals{};
    for (std::size_t channel = 0; channel < node.sums.size(); ++channel) {
      for (std::size_t i = 0; i < count; ++i) left_totals[i] += sides.sums[channel * LeftSides::kStride + i];
    }
    std::array<double, LeftSides::kStride> first_class;  // NOLINT(*-member-init): filled where it is used
    for (std::size_t i = 0; first_ > 0 && i < count; ++i) {
      first_class[i] = sides.rows[i] - left_totals[i];
      left_totals[i] = sides.rows[i];
    }
    std::fill_n(gains, count, 0.0);
    const double total = total_of(node);
    for (std::size_t label = 0; label < classes_; ++label) {
      const double whole = weight_of(node, label);
      if (whole == 0) continue;
      const double* left =
          label < first_ ? first_class.data() : sides.sums + (label - first_) * LeftSides::kStride;
      for (std::size_t i = 0; i < count; ++i)
        gains[i] += Measure::gain(left[i], left_totals[i], whole, total);
    }
    for (std::size_t i = 0; i < count; ++i) gains[i] = std::max(0.0, gains[i]);
  }

  double gain_unit() const override { return weight_unit_ * Measure::kUnit; }
  std::optional<GainForm> gain_form() const override {
    // Both of two classes gain the same.
    if (Measure::kIsSquaredError && classes_ == 2 && first_ > 0) return GainForm{.factor = 2};
    return std::nullopt;
  }
  bool is_pure(const RowTotals& total) const override {
    const auto present = std::ranges::count_if(total.sums, [](std::int64_t sum) { return sum != 0; });
    return present + (first_ > 0 && weight_of(total, 0) > 0 ? 1 : 0) <= 1;
  }
  double weight(const RowTotals& cell) const override { return total_of(cell) * weight_unit_; }
  std::size_t outputs() const override { return outputs_for(classes_); }
  double output(const RowTotals& cell, std::size_t index) const override {
    return weight_of(cell, classes_ == 2 ? 1 : index) / total_of(cell);
  }

 private:
  double total_of(const RowTotals& cell) const {
    return static_cast<double>(first_ > 0 ? cell.rows : std::reduce(cell.sums.begin(), cell.sums.end()));
  }
  double weight_of(const RowTotals& cell, std::size_t label) const {
    return static_cast<double>(label < first_ ? cell.rows - std::reduce(cell.sums.begin(), cell.sums.end())
                                              : cell.sums[label - first_]);
  }

  std::size_t classes_;
  /// The class of the first channel.
  std::size_t first_;
  double weight_unit_;
};

template <class Measure>
EncodedLabels encode_classes(const Communicator& comm, const Examples& examples,
                             const LabelScale& /*label_scale*/, int /*bits*/) {
  EncodedLabels encoded{.bases = std::vector<double>(outputs_for(examples.classes))};
  encoded.criterion =
      std::make_unique<ClassImpurity<Measure>>(MaskedRows(comm, examples), examples.classes, encoded.targets);
  return encoded;
}

/// Centring can save an ensemble a channel. Otherwise it would only round the labels.
double centre_for(const Communicator& comm, const MaskedRows& rows, const LabelScale& label_scale, int bits) {
  if (bits > Targets::kBits) return 0;
  const double largest = comm.max(largest_distance(rows.labels, label_scale.centre));
  return FixedPoint::holding(largest, label_scale.spread, bits).channels == 1 ? label_scale.centre : 0;
}

EncodedLabels encode_numbers(const Communicator& comm, const Examples& examples,
                             const LabelScale& label_scale, int bits) {
  MaskedRows rows(comm, examples);
  const double centre = centre_for(comm, rows, label_scale, bits);
  EncodedLabels encoded{.bases = {centre}};
  for (double& label : rows.labels) label -= centre;
  encoded.criterion = rows.least_squares(comm, rows.labels, label_scale.spread, bits, encoded.targets);
  return encoded;
}

constexpr std::array kImpurityKinds{ImpurityKind{"variance", Task::regression, encode_numbers},
                                    ImpurityKind{"gini", Task::classification, encode_classes<Gini>},
                                    ImpurityKind{"entropy", Task::classification, encode_classes<Entropy>}};

}  // namespace

std::span<const ImpurityKind> impurity_kinds() { return kImpurityKinds; }

}  // namespace wearcast::trees
