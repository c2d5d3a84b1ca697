#pragma once

#include <cstdint>
#include <span>

#include "wearcast/dataset/label_range.hpp"
#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// Counts of rows, over all ranks.
struct RowCounts {
  /// Left out by `where` and `per_group`.
  std::int64_t filtered = 0;
  /// Without a label, an event, an offset or a positive weight.
  std::int64_t unlabelled = 0;
  /// Without an event column, every labelled row.
  std::int64_t failed = 0;
  std::int64_t censored = 0;
};

/// Where each row stands in its tool's life. It is known if the label is the time that a tool has left, with
/// or without a cap, or a class of that time.
struct LifePosition {
  /// Numbered from 0.
  std::span<const double> tools;
  std::span<const double> ages;
  /// The life left, without any cap.
  std::span<const double> lives;
  std::span<const double> events;
};

/// The times that censoring cuts short.
struct LabelLives {
  std::span<const double> values;
  /// Whether these are the labels. If not, a label is a class of them, such as `remaining(t) < 30`, and is
  /// the same for all from `cap` on.
  bool are_labels = true;
  double cap = std::numeric_limits<double>::infinity();
};

/// The labels of a share's rows. They may refer to the table.
struct Labels {
  std::span<const double> values;
  OptionalColumn weights;
  /// The rows that are neither filtered nor unlabelled.
  RowMask present;
  /// The present rows whose label is the true value: they are not censored, or only beyond the label's cap.
  RowMask failed;
  std::optional<LifePosition> position;
  /// Set if rows can be censored, unless the label has classes that are not made from one time.
  std::optional<LabelLives> lives;
  /// Names the tool of each row that is `present`; see `tools_of`.
  Column tools;
  RowCounts counts;
  ComputedColumns computed;

  double weight(std::size_t row) const { return weights ? (*weights)[row] : 1; }
};

/// A rank's rows, ready to be learned from.
struct Dataset {
  const Problem& problem;
  const Table& table;
  const Labels& labels;
};

/// The rows that the problem's `where` and `per_group` keep. Throws an input error if there are none.
RowMask rows_kept(const Communicator& comm, const Table& table, const Problem& problem);

/// Throws an input error, with the row's place, for a label that is not finite, too large to square or none
/// of the classes, for an event other than 0 or 1, and for a negative weight.
Labels read_labels(const Communicator& comm, const Table& table, const Problem& problem);

/// `read_labels` for training rows. It also sets the problem's `labelled_rows` and `has_censored_rows`.
Labels settle_labels(const Communicator& comm, const Table& table, Problem& problem);

/// The labels that rows with these lives would have, where the label is a function of one column.
Buffer<double> labels_of_lives(const Problem& problem, Buffer<double> lives);

void check_event(const Table& table, const Roles& roles, std::size_t row, double event);

// Both throw an input error with the place of the first labelled row that is at fault.
void check_range(const Communicator& comm, const Table& table, const Labels& labels, const LabelRange& range);
/// Checks that each feature is finite where its cells are, unlike the log of 0.
void check_features_defined(const Communicator& comm, const Table& table, const Problem& problem,
                            const RowMask& rows);

RowMask both(const RowMask& first, const RowMask& second);

}  // namespace wearcast
