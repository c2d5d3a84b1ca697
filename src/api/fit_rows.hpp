#pragma once

#include <optional>
#include <span>

#include "wearcast/api/dataset.hpp"
#include "wearcast/dataset/split.hpp"
#include "wearcast/models/candidate.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast::api {

/// The rows that `train` and `tune` work on. Every fit passes over all rows of its table, even the masked
/// ones. So if few rows have labels, the fits get a copy of those alone, with the history terms and lives
/// that were computed from all. The constructor, `narrow` and `put_back` are collective.
class FitRows {
 public:
  /// Refers to `data`.
  FitRows(const Communicator& comm, const TrainingData& data, std::span<const Candidate> candidates);
  FitRows(const FitRows&) = delete;

  bool is_copy() const { return subset_.has_value(); }
  const TrainingData& all() const { return all_; }
  const Dataset& dataset() const { return dataset_; }
  /// Null if the data was loaded without them.
  const ReportColumns* report_columns() const;

  /// Turns a split of all rows into the same split of these.
  Split narrow(Split split) const;
  /// From a value for each of these rows to one for each of all, of which the others are missing.
  Buffer<double> put_back(Buffer<double> values) const;

 private:
  const TrainingData& all_;
  std::optional<RowSubset> subset_;
  Table table_;
  Labels labels_;
  std::optional<ReportColumns> report_columns_;
  Dataset dataset_;
};

}  // namespace wearcast::api
