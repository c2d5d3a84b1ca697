#pragma once

// Timestamps without a zone, around the nights in which the clocks change.

#include <string_view>

#include "wearcast/io/time_zone.hpp"

namespace wearcast::io {

/// Collective. Turns a column of the table from the zone's clock time into UTC. The order of each tool's rows
/// tells the two passes through a repeated hour apart. Throws an input error if it does not, and at a time
/// that the clocks skip.
void convert_to_utc(const Communicator& comm, const Table& table, const ToolKeys& tools, const TimeZone& zone,
                    Column& column);

/// Collective. Throws an input error if a tool has rows of both passes through the repeated hour, and has no
/// step back between them, as after sorting by local time.
void check_passes_apart(const Communicator& comm, const Table& table, const ToolKeys& tools,
                        const TimeZone& zone, const Column& column);

/// Ends a message, after `spell_options`.
inline constexpr std::string_view kPassesMixed =
    "The order of the tool's rows does not show which of the two hours a row belongs to. Check [[group]], or "
    "export the rows in the order of logging, or the times in UTC or with their offset, as in +01:00.";

}  // namespace wearcast::io
