#pragma once

#include "wearcast/features/design.hpp"

namespace wearcast {

/// Some of a table's rows, with their tools and times.
struct RowsOfTools {
  const RowMask& mask;
  /// Numbers the tool of each row.
  std::span<const double> tools;
  /// Without it, a tool's rows count in the input's order.
  OptionalColumn order;
};

/// An even sample of rows that every rank gets, tool by tool and in order. It does not depend on the ranks,
/// nor on any row outside the mask. The constructor and `take` are collective.
class OrderedSample {
 public:
  OrderedSample(Communicator comm, const RowsOfTools& rows, std::int64_t most);

  std::size_t size() const { return sequence_.size(); }
  /// From a value for each row of the share to one for each row of the sample.
  std::vector<double> take(std::span<const double> values) const;
  Column take(const Column& column) const;

 private:
  Communicator comm_;
  std::vector<std::size_t> own_rows_;
  /// The positions among all ranks' sampled rows, sorted by tool and time.
  std::vector<std::size_t> sequence_;
};

}  // namespace wearcast
