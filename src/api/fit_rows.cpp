#include "fit_rows.hpp"

#include <algorithm>
#include <utility>

namespace wearcast::api {
namespace {

/// The copy then adds at most a quarter to the table's memory. The choice must not depend on the ranks or
/// their memory, since random draws go by a row's position in the fit's table.
bool is_worth_copying(const RowCounts& counts) {
  constexpr std::int64_t kFewestUnusedRows = 10000;
  const std::int64_t unused = counts.filtered + counts.unlabelled;
  return unused >= std::max(kFewestUnusedRows, 3 * (counts.failed + counts.censored));
}

std::optional<RowSubset> subset_to_fit(const Communicator& comm, const TrainingData& data,
                                       std::span<const Candidate> candidates) {
  // A model of sequences may look at the rows between the labelled ones, and with conditions each fold
  // computes its history terms from them.
  const auto uses_order = [](const Candidate& candidate) { return candidate.family->uses_order; };
  if (!is_worth_copying(data.labels.counts) || std::ranges::any_of(candidates, uses_order) ||
      data.problem.has_windows || !data.problem.conditions.empty())
    return std::nullopt;
  return RowSubset(comm, data.table.share, rows_in(data.labels.present));
}

}  // namespace

FitRows::FitRows(const Communicator& comm, const TrainingData& data, std::span<const Candidate> candidates)
    : all_(data),
      subset_(subset_to_fit(comm, data, candidates)),
      dataset_{data.problem, subset_ ? table_ : data.table, subset_ ? labels_ : data.labels} {
  if (!subset_) return;
  table_ = subset_->take(data.table);
  labels_ = read_labels(comm, table_, data.problem);
  if (data.report_columns) report_columns_ = {.row_numbers = subset_->row_numbers()};
}

const ReportColumns* FitRows::report_columns() const {
  const std::optional<ReportColumns>& columns = subset_ ? report_columns_ : all_.report_columns;
  return columns ? &*columns : nullptr;
}

Split FitRows::narrow(Split split) const {
  if (subset_) split.parts = subset_->take(split.parts);
  return split;
}

Buffer<double> FitRows::put_back(Buffer<double> values) const {
  return subset_ ? subset_->put_back(values) : std::move(values);
}

}  // namespace wearcast::api
