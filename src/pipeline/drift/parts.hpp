#pragma once

#include "drift/blocks.hpp"
#include "drift/factors.hpp"
#include "wearcast/pipeline/drift.hpp"

namespace wearcast {

/// All limits are in standard deviations of an input's block means.
struct DriftCheck::Parts {
  struct Input {
    std::string column;
    drift::FixedPoint scale;
    double mean = 0;
    double deviation = 0;
    /// A setting helps to predict the others, and is never flagged.
    bool is_setting = false;
    /// For its residual given the other inputs, and for the change in that since the tool's first block.
    double residual_limit = 0;
    double change_limit = 0;
    /// The bounds of its level, for each stage of life.
    std::vector<double> lows;
    std::vector<double> highs;
  };

  std::int64_t block_rows = 1;
  std::vector<Input> inputs;
  drift::Factors factors;
  /// Set if the order is a tool's age. The ages divide the stages of life.
  std::optional<drift::FixedPoint> age_scale;
  std::vector<double> ages;
  /// Follows from `factors`.
  std::optional<drift::Regressions> of_all_inputs;

  /// The inputs, and then the age.
  std::vector<drift::BlockColumn> columns_of(const Table& table, OptionalColumn order) const;
  std::vector<double> standardised(std::span<const double> means) const;
  std::size_t stage_at(double age) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(ages, age) - ages.begin());
  }
  /// Takes a whole block's means of `columns_of`.
  void check_block(std::span<const double> means, DriftState& state) const;
};

}  // namespace wearcast
