#pragma once

// Two steps follow a model's predictions through each tool's rows: a filter that keeps wear from falling, and
// a correction by wear that was measured. Both use only the past.

#include <array>
#include <optional>
#include <vector>

#include "wearcast/core/warning.hpp"
#include "wearcast/dataset/labels.hpp"
#include "wearcast/pipeline/monotone_filter.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {

struct CourseRules {
  std::optional<MonotoneFilter> filter;
  LabelBounds bounds;
  /// Of a tool's measurements, every so many counts. 0 is none.
  std::int64_t measure_every = 0;
  /// A measurement outside these is a mistake, and corrects nothing.
  LabelBounds plausible;

  bool any() const { return filter || measure_every > 0; }
};

LabelBounds plausible_measurements(double least_label, double most_label);

/// What those steps remember of one tool.
class ToolCourse {
 public:
  struct Row {
    double prediction;
    /// These two may be gaps. A measurement corrects the later rows.
    double order;
    double measured;
    /// Whether a later row has come before it.
    bool is_late = false;
  };
  struct Result {
    double prediction;
    /// A gap before the first measurement.
    double rows_since_measurement;
  };

  Result next(const CourseRules& rules, const Row& row);

  std::vector<double> save() const;
  /// Takes what `save` gave. Anything else starts a new tool.
  void restore(std::span<const double> saved);

 private:
  struct Memory {
    MonotoneFilter::State filter;
    double order = kMissing;
    double offset = 0;
    double measurements = 0;
    double measured_at = kMissing;
    double distance = kMissing;
  };
  using Values = std::array<double, sizeof(Memory) / sizeof(double)>;

  Memory memory_;
};

/// Applies the rules to a table. All calls but `rows` are collective.
class ToolFollower {
 public:
  /// `problem` has the roles of the table's columns. Only the tools that have a `wanted` row are followed.
  /// `tools` are for copied rows that no longer know their files.
  ToolFollower(const Communicator& comm, CourseRules rules, const Problem& problem, const Table& table,
               const RowMask& wanted, const Column* tools = nullptr);

  /// The rows that need a prediction: those that are wanted, and the others of their tools that the problem's
  /// filter keeps.
  const RowMask& rows() const { return rows_; }
  /// Corrects the predictions, and returns each row's `rows_since_measurement`, or nothing without
  /// measurements.
  Buffer<double> apply(Buffer<double>& predictions, OptionalColumn measured = {},
                       const WarningHandler& warn = ignore_warning) const;

 private:
  Buffer<double> scan(const CourseRules& rules, Buffer<double>& predictions, OptionalColumn measured) const;

  Communicator comm_;
  CourseRules rules_;
  Share share_;
  RowMask rows_;
  Column lives_;
  OptionalColumn order_;
  bool lacks_tools_ = false;
  std::optional<Series> series_;
};

/// Collective. Throws an input error at the column's first value that is not `plausible`.
void check_measurements(const Communicator& comm, const LabelBounds& plausible, const Problem& problem,
                        const Table& table, const std::string& column);

/// The labels as measurements: with gaps where they are not known exactly.
Buffer<double> labels_as_measurements(const Labels& labels);

}  // namespace wearcast
