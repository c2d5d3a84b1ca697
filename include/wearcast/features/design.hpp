#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/table/statistics.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

/// One input of a learner: a view of a column, and the fitted steps to apply as it is read.
struct Feature {
  std::string name;
  std::span<const double> source;
  /// If set, the value is 1 where the source holds this category and 0 where it holds another.
  std::optional<double> indicates;
  /// If not empty, these values multiply the indicator.
  std::span<const double> times;
  /// Stands in for missing values.
  double fill = kMissing;
  /// The last step is (value - offset) * factor.
  double offset = 0;
  double factor = 1;
  /// If positive, values are unordered categories numbered from 0.
  std::size_t categories = 0;

  /// The values of `range`: in place if no step changes them, else written to `scratch`.
  std::span<const double> read(RowRange range, double* scratch) const;
  /// The reader refers to this object.
  BlockReader reader() const;
  double at(std::size_t row) const;
  std::vector<double> at(std::span<const std::size_t> rows) const;
};

/// Keeps alive the columns that were computed or recoded.
using ComputedColumns = std::vector<std::shared_ptr<const Buffer<double>>>;

/// Moves the values into `computed`, and returns a view of them.
std::span<const double> keep(Buffer<double> values, ComputedColumns& computed);

/// A number for each row of a share, or nothing at all. An empty span could be a share with no rows.
using OptionalColumn = std::optional<std::span<const double>>;

/// What a learner sees of a rank's rows. It refers to the table rather than copying it.
struct Design {
  Share share;
  std::vector<Feature> features;
  /// Added to a linear predictor as it is.
  OptionalColumn offsets;
  ComputedColumns computed;
};

/// A column of rows for each output of a model. With two classes there is one, the second class's
/// probability, and with more there is one for each class.
using Predictions = std::vector<Buffer<double>>;

inline std::size_t outputs_for(std::size_t classes) { return classes > 2 ? classes : 1; }

/// Turns each row's scores, whose differences are log odds, into probabilities.
void softmax(std::span<const std::span<double>> scores);
void softmax(Predictions& scores);

}  // namespace wearcast
