#pragma once

// Flags for readings that a working sensor would not give. They are the members of a JSON list.

#include "stream/schema.hpp"

namespace wearcast::stream {

/// A tool's latest value of one sensor, and how many records in a row have had it.
struct Repeats {
  double value = kMissing;
  std::int64_t records = 0;
};

class Sensors {
 public:
  /// It refers to `pipeline`.
  Sensors(const Pipeline& pipeline, const Schema& schema);

  /// For a tool's next reading. `repeats` are by field.
  void count_repeats(const Reading& reading, std::vector<Repeats>& repeats) const;
  void flag(const Reading& reading, std::span<const Repeats> repeats, std::string& flags) const;
  /// Calls `add(row, flag)` for each category that training has not seen.
  void flag_categories(const Table& table,
                       const std::function<void(std::size_t, const std::string&)>& add) const;

 private:
  struct Watch {
    std::size_t field;
    double least;
    double most;
    bool has_gaps;
    /// 0 for never.
    std::int64_t stuck_after;
    std::string out_of_range;
    std::string missing;
    std::string stuck;
  };

  std::vector<Watch> watches_;
  std::vector<std::pair<const Variable*, std::string>> categories_;
};

void add_flag(std::string& flags, std::string_view flag);

}  // namespace wearcast::stream
