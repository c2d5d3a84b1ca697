#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/core/warning.hpp"
#include "wearcast/pipeline/result_columns.hpp"

namespace wearcast::stream {

struct AlertOptions {
  std::optional<double> below;
  std::optional<double> above;
  /// A result column, or "interval" for its cautious end. By default it is the prediction, or the probability
  /// of the second of two classes.
  std::string on;
};

struct ScoringOptions {
  /// Records use its `separator`, `decimal_mark`, `encoding`, `missing`, `date_order` and `time_zone`, and
  /// lines of text its `skip`. What is unset is found from the records, or is as in the training data.
  ReadOptions reading;
  /// The header of CSV records that come without one.
  std::vector<std::string> columns;
  Extras extras;
  AlertOptions alerts;
  /// The limit for each partition.
  std::size_t most_tools = 100000;
  /// The earlier rows of tools that are in use, all on this rank.
  const Table* history = nullptr;
  /// The time between status lines. With 0, only the totals at the end are logged.
  double report_seconds = 10;
};

/// How the caller watches and stops a run.
struct Monitor {
  /// Takes a line of progress, without its line feed. librdkafka's threads call it too.
  std::function<void(const std::string&)> log = [](const std::string& /*line*/) {};
  WarningHandler warn = ignore_warning;
  std::function<bool()> wants_stop = [] { return false; };
};

/// How long a run that was asked to stop waits for the brokers.
inline constexpr double kDrainSeconds = 10;

struct KafkaOptions {
  std::string brokers;
  /// A file of librdkafka's properties.
  std::string settings_path;
  /// How long the brokers have to answer at the start.
  double connect_seconds = 30;
};

struct Topics {
  std::string input;
  std::string predictions;
  std::string alerts;
  std::string rejects;
  std::string state;
};

struct GroupOptions {
  Topics topics;
  /// By default the settings' group.id, or else a name made from the predictions' topic.
  std::string group;
  double commit_seconds = 5;
  bool stop_at_end = false;
};

}  // namespace wearcast::stream
