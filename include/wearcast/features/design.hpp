#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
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

/// The features of tools' consecutive steps, stored step by step. A step is a row or, with resampling, a
/// point of its grid.
struct StepFeatures {
  std::size_t width = 0;
  Buffer<double> values;

  const double* at(std::size_t step) const { return values.data() + step * width; }
};

/// The steps that belong to one row, as positions in `StepFeatures`.
struct RowWindow {
  /// The earliest that the model may see: the lookback's start, or the tool's.
  std::uint32_t first = 0;
  /// The row's own.
  std::uint32_t last = 0;
  /// The steps after `last` and before this are the targets of a forecast.
  std::uint32_t end = 0;

  std::size_t length() const { return last - first + 1; }
  /// So many steps before the row's own. A window that is too short repeats its first.
  std::size_t before(std::size_t steps) const { return last - std::min<std::size_t>(steps, last - first); }
};

/// What a learner sees of a rank's rows. It refers to the table rather than copying it.
struct Design {
  Share share;
  std::vector<Feature> features;
  /// Added to a linear predictor as it is.
  OptionalColumn offsets;
  ComputedColumns computed;
  /// Set for forecasts, and for a learner with a lookback above 1. Each row then has a window, and `features`
  /// have no rows.
  std::shared_ptr<const StepFeatures> steps;
  std::span<const RowWindow> windows;

  /// For a design with windows: the same steps, with other rows. It refers to `chosen`.
  Design with_windows(std::span<const RowWindow> chosen) const {
    return {.share = {.rows = chosen.size()}, .features = features, .steps = steps, .windows = chosen};
  }
};

/// Stores the features step by step. `to_steps` turns a value for each row into one for each step.
std::shared_ptr<const StepFeatures> features_by_step(
    const Design& design, const std::function<Buffer<double>(std::span<const double>)>& to_steps = {});

/// A column of rows for each output of a model. With two classes there is one, the second class's
/// probability, and with more there is one for each class. A forecast has all steps of its first signal, then
/// those of the second, and so on.
using Predictions = std::vector<Buffer<double>>;

inline std::size_t outputs_for(std::size_t classes) { return classes > 2 ? classes : 1; }

/// Turns each row's scores, whose differences are log odds, into probabilities.
void softmax(std::span<const std::span<double>> scores);
void softmax(Predictions& scores);

}  // namespace wearcast
