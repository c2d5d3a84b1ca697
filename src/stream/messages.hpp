#pragma once

// The JSON that a scorer publishes.

#include "state/tool_cache.hpp"

namespace wearcast::stream {

enum class Output { prediction, alert, reject };
/// `key` is the tool's name, or a reject's own key.
using Sink = std::function<void(Output kind, std::string_view key, std::string_view json)>;

/// Where a record came from.
struct Place {
  static constexpr std::int32_t kPipe = -1;

  std::int32_t partition = kPipe;
  /// In a pipe, the line.
  std::int64_t offset = 0;
};

struct Counts {
  std::int64_t predictions = 0;
  std::int64_t rejects = 0;
  std::int64_t alerts = 0;
  /// Predictions with flags, and with a partial history.
  std::int64_t flagged = 0;
  std::int64_t partial = 0;
};

/// A record that waits for its prediction.
struct Waiting {
  Tool* tool = nullptr;
  Place place;
  std::string names;
  std::string flags;
  /// Unknown if the model cannot tell a new tool from a used one.
  std::optional<bool> partial;
};

class Messages {
 public:
  /// `results` are the model's columns, which need no rows. Throws an input error if the alerts cannot go by
  /// them.
  Messages(std::span<const Column> results, const Problem& problem, const AlertOptions& alerts,
           bool has_history, Sink sink);

  /// The members that a model with these results writes beside a record's own columns.
  static std::vector<std::string> member_names(std::span<const Column> results);

  /// The alerts that the row raises, and its prediction. In a pipe, they are one line.
  void publish(const Waiting& waiting, std::span<const Column> results, std::size_t row);
  void reject(Place place, std::string_view key, std::string_view record, std::string_view kind,
              std::string_view reason);

  const Counts& counts() const { return counts_; }

 private:
  struct Rule {
    /// How its alerts' identifiers begin.
    std::string name;
    /// The members that say so.
    std::string members;
    std::size_t column = 0;
    double threshold = 0;
    bool below = false;
  };

  void raise(const Rule& rule, const Waiting& waiting);

  std::vector<std::string> member_starts_;
  std::vector<Rule> rules_;
  Rule partial_rule_;
  bool has_history_;
  Sink sink_;
  Counts counts_;
  /// The prediction so far, and the alerts that go inside it.
  std::string json_;
  std::string alerts_;
};

}  // namespace wearcast::stream
