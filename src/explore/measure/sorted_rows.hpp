#pragma once

#include "wearcast/table/series.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

/// The rows tool by tool and in order, shared out at whole blocks, so that sums over them do not depend on
/// the ranks. Each rank also gets some of the rows before its own.
class SortedRows {
 public:
  /// Collective, as are the calls that take values.
  SortedRows(const Communicator& comm, const Column& tools, const Column* order, std::int64_t earlier_rows)
      : comm_(comm),
        series_(comm, tools.values, tools.levels.size(),
                order != nullptr ? std::optional(std::span<const double>(order->values)) : std::nullopt),
        held_(Share::holding(series_.rows(), comm)),
        wanted_(Share::of(held_.total_rows, comm)),
        lead_(static_cast<std::size_t>(std::min(earlier_rows, wanted_.first_row))) {
    wanted_.first_row -= static_cast<std::int64_t>(lead_);
    wanted_.rows += lead_;
    tools_ = tools.with(arrange(tools.values));
  }

  /// Sorts a column's values, and passes them through `state` if there is one.
  Buffer<double> arrange(std::span<const double> by_row, RowState* state = nullptr) const {
    Buffer<double> values = series_.arrange(by_row);
    if (state != nullptr) series_.scan(*state, values);
    return fetch_share(comm_, values, held_, wanted_);
  }

  /// Undoes `arrange`, and drops the earlier rows.
  Buffer<double> put_back(std::span<const double> arranged) const {
    return series_.put_back(
        fetch_share(comm_, arranged.subspan(lead_), Share::of(held_.total_rows, comm_), held_));
  }

  const Communicator& comm() const { return comm_; }
  const Column& tools() const { return tools_; }
  const Share& share() const { return wanted_; }
  /// The number of earlier rows, which come first.
  std::size_t lead() const { return lead_; }
  bool starts_tool(std::size_t row) const { return row == 0 || tools_.values[row] != tools_.values[row - 1]; }

 private:
  Communicator comm_;
  Series series_;
  Share held_;
  Share wanted_;
  std::size_t lead_;
  Column tools_;
};

}  // namespace wearcast
