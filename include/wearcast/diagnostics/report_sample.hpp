#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wearcast/dataset/labels.hpp"
#include "wearcast/features/design.hpp"

namespace wearcast {

/// What a report needs of the data beside the `Dataset`.
struct ReportColumns {
  /// Each row's number in the input, if the fit's table has only some of its rows.
  std::optional<Buffer<double>> row_numbers;
};

/// A few thousand labelled rows that reports draw, the same on every rank. It can be moved but not copied,
/// since its labels refer to its table.
struct ReportSample {
  Table table;
  Labels labels;
  /// The rows' positions in the fit's table, ascending.
  std::vector<std::int64_t> rows;
  /// Each row's fold; see `Split::parts`.
  std::vector<double> parts;
  /// The rows that were drawn evenly from all. The others only add detail to the `traced` tools.
  RowMask sampled;
  /// Whether group columns name the tools of `labels`, rather than files.
  bool by_group = false;
  /// Whether the even draw took every labelled row.
  bool is_complete = false;
  /// Tools that are picked at random before any fit, to be drawn over time.
  std::vector<std::size_t> traced;
  /// Whether fits must keep rows of their worst tools, which no sample can know beforehand.
  bool needs_worst_tools = false;
  /// The order column or, if its name is empty, the rows' numbers in the input.
  Column times;

  /// The `rows` that a share of the fit's table holds, counted from its start.
  std::vector<std::size_t> rows_in(const Share& share) const;
};

/// Collective. Without the `parts` of a split, all rows are in the first.
ReportSample make_report_sample(const Communicator& comm, const Dataset& data, const ReportColumns& columns,
                                OptionalColumn parts);

}  // namespace wearcast
