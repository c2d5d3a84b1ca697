#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// One input of a learner: a view of a column, and the fitted steps to apply as it is read.
struct Feature {
  std::string name;
  std::span<const double> source;
  /// If set, the value is 1 where the source holds this category and 0 where it holds another.
  std::optional<double> indicates;
  /// Stands in for missing values.
  double fill = kMissing;
  /// The last step is (value - offset) * factor.
  double offset = 0;
  double factor = 1;
  /// If positive, values are unordered categories numbered from 0.
  std::size_t categories = 0;

  /// The values of `range`: in place if no step changes them, else written to `scratch`.
  std::span<const double> read(RowRange range, double* scratch) const;
  double at(std::size_t row) const;
  std::vector<double> at(std::span<const std::size_t> rows) const;
};

/// What a learner sees of a rank's rows. It refers to the table rather than copying it.
struct Design {
  Share share;
  std::vector<Feature> features;
  /// Keeps alive the columns that were computed or recoded.
  std::vector<std::shared_ptr<const Buffer<double>>> computed;
};

}  // namespace wearcast
