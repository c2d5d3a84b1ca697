#pragma once

// Timestamps without a zone, around the nights in which the clocks change.

#include <bit>
#include <cstdint>
#include <vector>

#include "time_zone.hpp"

namespace wearcast::io {

/// Tells the tools of a table's rows apart.
class ToolKeys {
 public:
  /// Without columns, all rows are one tool's.
  explicit ToolKeys(std::vector<const Column*> group) : group_(std::move(group)) {}

  /// The same on every rank.
  std::uint64_t of(std::size_t row) const {
    std::uint64_t key = 0;
    for (const Column* column : group_) {
      key = (key ^ std::bit_cast<std::uint64_t>(column->values[row] + 0.0)) * 0x9E3779B97F4A7C15;
      key ^= key >> 32;
    }
    return key;
  }

 private:
  std::vector<const Column*> group_;
};

/// Collective. Turns a column of the table from the zone's clock time into UTC. The order of each tool's rows
/// tells the two passes through a repeated hour apart. Throws an input error if it does not, and at a time
/// that the clocks skip.
void convert_to_utc(const Communicator& comm, const Table& table, const ToolKeys& tools, const TimeZone& zone,
                    Column& column);

/// Collective. Throws an input error that asks for the zone if a tool's times repeat or skip an hour just
/// when the clocks of some zone do.
void check_no_clock_change(const Communicator& comm, const Table& table, const ToolKeys& tools,
                           const Column& column);

/// Collective. Throws an input error if a tool has rows of both passes through the repeated hour, and has no
/// step back between them, as after sorting by local time.
void check_passes_apart(const Communicator& comm, const Table& table, const ToolKeys& tools,
                        const TimeZone& zone, const Column& column);

/// The end of a message.
inline constexpr std::string_view kPassesMixed =
    "The tool's rows are not in an order that tells the first pass from the second. Check --group, or export "
    "the rows in the order of logging, or the times in UTC or with their offset, as in +01:00.";

/// The name of a zone whose clocks show both local times within one repeated hour, or nothing.
std::string zone_that_repeats(double from, double to);

}  // namespace wearcast::io
