#pragma once

// Of a category's indicators, at most one is not 0 in a row. Taking them together makes a pass over the rows
// cost as much for a thousand levels as for two.

#include <cstdint>
#include <span>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

/// Neighbouring features: several indicators of one category, or any one feature. It refers to them.
class FeatureRun {
 public:
  /// The one indicator that is not 0 in a row.
  struct Entry {
    /// Its position in the run, or `none()` or `gap()`.
    std::size_t position;
    double value;
  };

  FeatureRun(std::span<const Feature> all, std::size_t first, std::size_t count);

  /// The position of its first feature among all.
  std::size_t first() const { return first_; }
  std::size_t size() const { return features_.size(); }
  /// The position of a row in which all indicators are 0.
  std::size_t none() const { return size(); }
  /// The position of a row in which each indicator has its `fill`.
  std::size_t gap() const { return size() + 1; }

  /// For a run of more than one feature.
  Entry at(std::size_t row) const {
    const double code = codes_[row];
    const double value = times_.empty() ? 1 : times_[row];
    if (is_missing(code) || is_missing(value)) return {gap(), 1};
    const bool is_listed = code >= 0 && code < static_cast<double>(positions_.size());
    return {is_listed ? positions_[static_cast<std::uint32_t>(code)] : none(), value};
  }

  /// Adds coefficient times feature to each row's sum, one feature after another. `coefficients` are those of
  /// all features. The range is at most a block.
  void add_products(std::span<const double> coefficients, RowRange range, double* sums) const;

 private:
  std::span<const Feature> features_;
  std::size_t first_;
  std::span<const double> codes_;
  std::span<const double> times_;
  /// By code.
  std::vector<std::uint32_t> positions_;
};

/// Collective, since a rank without rows cannot tell which features share a column.
std::vector<FeatureRun> feature_runs(const Communicator& comm, std::span<const Feature> features);

/// Collective. The `moments` of each feature.
std::vector<Moments> feature_moments(const Communicator& comm, std::span<const Feature> features,
                                     const RowMask& rows);

}  // namespace wearcast
