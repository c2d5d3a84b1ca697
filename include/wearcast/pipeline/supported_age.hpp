#pragma once

#include <string>

#include "wearcast/core/warning.hpp"
#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// The oldest age to which a training tool was followed. With censored tools, the data cannot show when
/// those that outlast it fail, so a prediction of a later failure rests on the model's assumptions alone.
struct SupportedAge {
  double age = 0;
  /// The column that tells a row's age. Without one, only the prediction is compared with `age`.
  std::string column;
  /// Whether ages count from the life's first row, rather than being that column's values.
  bool from_first_row = false;

  Warning warning() const;
};

/// Collective. Nothing unless the label is a life and some masked rows are censored.
std::optional<SupportedAge> find_supported_age(const Communicator& comm, const Table& table,
                                               const Problem& problem, const Labels& labels,
                                               const RowMask& rows);

/// Adds the columns that tell a scored row's age, where the data has them.
void request_age_columns(std::vector<ColumnRequest>& requests, const Problem& problem,
                         const std::optional<SupportedAge>& supported);

}  // namespace wearcast
