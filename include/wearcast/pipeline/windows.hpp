#pragma once

// Gives a model that has a lookback its windows. All calls here are collective.

#include "wearcast/features/lined_up_rows.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// `problem` has the roles of the table's columns, which was prepared for it.
std::unique_ptr<LinedUpRows> line_up(const Communicator& comm, const Pipeline& pipeline,
                                     const Problem& problem, const Table& table);

/// Examples whose rows are lined up by tool and order, and have windows. The pipeline needs no model yet.
class WindowedExamples {
 public:
  /// `plain` are examples of the table's rows, and `held_out` the rows that early stopping watches. A
  /// forecast gets its targets here: they stay within the set of their row, and a row without any is left
  /// out.
  WindowedExamples(const Communicator& comm, const Pipeline& pipeline, const Dataset& data,
                   const Examples& plain, const RowMask* held_out = nullptr);
  WindowedExamples(const WindowedExamples&) = delete;

  const LinedUpRows& lined_up() const { return *lined_up_; }
  const Examples& examples() const { return examples_; }
  const RowMask& held_out() const { return held_out_; }

  /// For training a forecast. Throws an input error if no row is left. Where most rows have a whole window,
  /// the others are left out. Returns whether they stay.
  bool keep_rows_to_learn_from(const Communicator& comm, const Pipeline& pipeline, const Table& table);
  /// The farthest step at which one of the lined-up `rows` has a target.
  std::size_t longest_forecast(const Communicator& comm, const RowMask& rows) const;

 private:
  void take_targets(const Dataset& data, const Examples& plain, const RowMask* held_out);

  std::unique_ptr<LinedUpRows> lined_up_;
  Design design_;
  RowMask rows_;
  RowMask failed_;
  RowMask held_out_;
  bool has_held_out_;
  Examples examples_;
};

/// As `predict_from_windows`, for any columns that are computed from the rows' windows.
Predictions compute_from_windows(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                                 const Table& table, std::span<const std::size_t> rows,
                                 const std::function<Predictions(const Design&)>& compute);

/// The model's predictions for some of this share's `rows`, which ascend, without the bounds. They are shared
/// out as those of a `RowSubset` are.
Predictions predict_from_windows(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                                 const Table& table, std::span<const std::size_t> rows);

}  // namespace wearcast
