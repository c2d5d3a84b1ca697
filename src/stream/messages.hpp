#pragma once

#include "state/tool_cache.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::stream {

/// Where a record came from.
struct Origin {
  static constexpr std::int32_t kPipe = -1;

  std::int32_t partition = kPipe;
  /// In a pipe, the line.
  std::int64_t offset = 0;
};

struct MessageCounts {
  std::int64_t predictions = 0;
  std::int64_t rejects = 0;
  std::int64_t alerts = 0;
  /// Predictions with flags, and with a partial history.
  std::int64_t flagged = 0;
  std::int64_t partial = 0;
};

/// A record that waits for its prediction.
struct PendingRecord {
  ToolState* tool = nullptr;
  /// The tool may drop them before the record is scored.
  std::shared_ptr<Windows> windows;
  Origin origin;
  /// As in `Record`.
  std::string key_members;
  /// The elements of a JSON list.
  std::string flags;
  /// Unknown if the model cannot tell a new tool from a used one.
  std::optional<bool> partial;
  double order = kMissing;
  // For the filter and for measurements.
  bool is_of_one_tool = true;
  bool is_late = false;
  /// A row that is not published only adds to its tool's state.
  bool is_published = true;
  /// The JSON member that its alerts have about the inputs, or nothing.
  std::string top_inputs;

  void add_flag(std::string_view flag);
};

/// Writes the JSON of predictions, alerts and rejects, and decides which alerts a prediction raises.
class MessageWriter {
 public:
  /// `results` are the model's columns, which need no rows. Throws an input error if the alerts cannot watch
  /// them.
  MessageWriter(std::span<const Column> results, const Problem& problem, const ScoringOptions& options,
                bool has_history, MessageHandler handler);

  /// The names that messages use beside those of a record's own columns.
  const std::vector<std::string>& member_names() const { return member_names_; }

  /// The result column that thresholds go by, if there are any.
  const std::string& watched_column() const { return watched_column_; }
  /// The rows that will raise an alert by a threshold, once they are published in order.
  std::vector<std::size_t> alerting_rows(std::span<const PendingRecord> rows,
                                         std::span<const Column> results) const;
  /// Sends the alerts that the row raises, and then its prediction. In a pipe, they are one line.
  void publish(const PendingRecord& pending, std::span<const Column> results, std::size_t row);
  void reject(Origin origin, std::string_view key, std::string_view record, std::string_view kind,
              std::string_view reason);

  const MessageCounts& counts() const { return counts_; }

 private:
  struct Rule {
    /// The start of its alerts' identifiers, such as "below:600".
    std::string name;
    /// The JSON members that describe the rule in its alerts.
    std::string members;
    std::size_t column = 0;
    double threshold = 0;
    bool below = false;

    bool is_crossed(std::span<const Column> results, std::size_t row) const {
      const double value = results[column].values[row];
      return below ? value < threshold : value > threshold;
    }
  };

  void add_limit_rules(std::span<const Column> results, const Problem& problem,
                       const ScoringOptions& options);
  void add_threshold_rules(std::span<const Column> results, const Problem& problem,
                           const AlertOptions& alerts);
  /// Once in a tool's life.
  void raise(const Rule& rule, const PendingRecord& pending);
  /// Again, once a limit has not been in sight for a whole horizon.
  void watch_limits(const PendingRecord& pending, std::span<const Column> results, std::size_t row);
  /// At the first row of an episode of alarms, and at the first row after it.
  void watch_episodes(const PendingRecord& pending, bool has_alarm);
  void send_alert(const std::string& name, const Rule& rule, const PendingRecord& pending);

  std::vector<std::string> member_names_{"partial_history", "flags", "partition", "offset",
                                         "alerts",          "alert", "alert_id",  "alert_on",
                                         "threshold",       "limit", "top_inputs"};
  /// By result column.
  std::vector<std::string> member_starts_;
  std::vector<Rule> rules_;
  std::string watched_column_;
  std::vector<Rule> limit_rules_;
  std::int64_t horizon_;
  Rule partial_rule_{"partial_history", R"("alert":"partial_history",)"};
  bool is_detector_;
  bool has_history_;
  MessageHandler handler_;
  MessageCounts counts_;
  /// The prediction so far, and the alerts that go inside it.
  std::string json_;
  std::string alerts_;
};

}  // namespace wearcast::stream
