#pragma once

// Sends a table's rows as live records. The calling rank holds them all.

#include "wearcast/stream/options.hpp"

namespace wearcast::stream {

/// Live records cannot know a failure's time ahead. In place of a table of failures they have this column,
/// which is 1 in the last record before each, and otherwise 0.
inline constexpr const char* kFailureMarks = "failed";

struct Replay {
  const Table& table;
  /// In the order of sending.
  std::vector<std::size_t> rows;
  /// Names each row's tool.
  const Column& tools;
  /// Records a second; 0 for as fast as they are taken.
  double rate = 0;
  bool csv = false;
  /// By column name. A cell that has a spelling is sent as that, since only a model knows what it means.
  std::map<std::string, Spellings> spellings;
};

/// Calls `send` for each row when its time comes, and `before_wait` before each sleep. Returns the number of
/// records sent, which is less than all after a stop.
std::int64_t replay_records(const Replay& replay, const Monitor& monitor,
                            const std::function<void(std::string_view key, std::string_view record)>& send,
                            const std::function<void()>& before_wait);
/// Returns the number of records sent, once the brokers have confirmed them. Throws an input error in a build
/// without librdkafka.
std::int64_t replay_to_topic(const Replay& replay, const KafkaOptions& kafka, const std::string& topic,
                             const Monitor& monitor);

/// The time that a scorer takes for each record, from its text to its message, if it comes alone. Throws an
/// input error if one is rejected.
std::vector<double> seconds_per_record(const Pipeline& pipeline, const Replay& replay);

/// The columns' names as a line of CSV.
std::string csv_header(const Table& table);

}  // namespace wearcast::stream
