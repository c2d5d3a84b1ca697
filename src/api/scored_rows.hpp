#pragma once

#include "calls.hpp"

namespace wearcast::api {

/// The column in which `predict_kept` leaves each row's distance from its measurement.
inline constexpr const char* kRowsSinceMeasurement = "\nrows since measurement";

/// The rows that `predict` and `explain` take, with their history terms. All calls are collective.
struct ScoredRows {
  ScoredRows(const Pipeline& model, DataSource source, const PredictOptions& options, const Context& context);

  bool is_filtered() const { return problem.where || !problem.per_group.empty(); }
  /// The positions of the `kept` rows.
  std::vector<std::size_t> kept_rows() const { return rows_in(kept); }
  /// Where each file is a tool with a history, adds a column that names it.
  void name_files(const Communicator& comm);
  /// Leaves only those rows in the table.
  void drop_other_rows(const Communicator& comm);
  /// Does that too, and returns their predictions without the bounds.
  Predictions predict_kept(const Communicator& comm, const Pipeline& model);
  /// The rows' names, and then the `results`.
  Table with_names(std::vector<Column> results) const;

  /// With the names that the data has.
  Extras extras;
  Problem problem;
  Table table;
  RowMask kept;
  Warnings notes;

 private:
  std::vector<std::string> extraction_keys_;
};

}  // namespace wearcast::api
