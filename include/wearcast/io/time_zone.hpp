#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast::io {

/// The moment at which a zone's clocks show some time, in seconds since 1970 in UTC.
struct ZonedTime {
  /// Missing if the clocks skip that time, and the first moment if they repeat it.
  double seconds = kMissing;
  /// For a repeated time: when the clocks go back, and by how many seconds.
  double change = kMissing;
  double shift = 0;

  bool is_repeated() const { return shift > 0; }
};

/// A zone of the system's time zone database.
class TimeZone {
 public:
  /// Throws an input error if there is none of that name.
  explicit TimeZone(const std::string& name);
  static std::optional<TimeZone> find(const std::string& name);

  std::string name() const;
  /// `local` counts from 1970 on the zone's clocks.
  ZonedTime at(double local) const;
  /// The end of a message about a time that the clocks skip.
  std::string complaint_about_skipped() const;

 private:
  struct Rules;

  TimeZone() = default;

  std::shared_ptr<const Rules> rules_;
};

/// One tool's rows so far, with times in UTC.
struct ToolProgress {
  std::int64_t rows = 0;
  double first = kMissing;
  double latest = kMissing;
};

/// A row may come this many seconds late without being a sign that the clocks went back.
inline constexpr double kLateSeconds = 60;

/// Which of its two moments a repeated time is, if it is the tool's next row.
double place_repeated(const ZonedTime& time, const ToolProgress& tool);

/// Hashes a row's group columns into a key of its tool, the same on every rank.
class ToolKeys {
 public:
  /// Without columns, all rows are one tool's.
  explicit ToolKeys(std::vector<const Column*> group) : group_(std::move(group)) {}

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

/// Collective. Throws an input error that asks for the zone if a tool's times repeat or skip an hour just
/// when the clocks of some zone do.
void check_no_clock_change(const Communicator& comm, const Table& table, const ToolKeys& tools,
                           const Column& column);

/// The name of a zone whose clocks show both local times within one repeated hour, or nothing.
std::string zone_that_repeats(double from, double to);

}  // namespace wearcast::io
