#pragma once

// Scores records as they arrive, on the calling rank alone. docs/streaming.md has the formats and the rules.

#include "wearcast/stream/options.hpp"

namespace wearcast::stream {

enum class MessageKind { prediction, alert, reject };
/// `key` is the tool's name, or for a reject the record's own key.
using MessageHandler = std::function<void(MessageKind kind, std::string_view key, std::string_view json)>;

/// Returns a prediction or a reject, as JSON, for each record in these lines of JSON or CSV. Alerts are
/// inside their predictions. A reject may come before the predictions of earlier lines.
std::vector<std::string> score_text(const Pipeline& pipeline, const ScoringOptions& options,
                                    std::string_view text, const Monitor& monitor = {});

/// Gives a function that takes one record at a time, keeps each tool's history, and returns the record's
/// prediction or reject as JSON. That is empty for a header of CSV. It refers to `pipeline`.
std::function<std::string(std::string_view record)> record_scorer(const Pipeline& pipeline,
                                                                  const ScoringOptions& options,
                                                                  const Monitor& monitor = {});

/// A source of lines that arrive over time, and where their messages go.
struct Pipe {
  /// What errors call the source, in lower case.
  std::string name = "the input";
  /// The next bytes, which may be none or end within a line. Nothing once the input has ended.
  std::function<std::optional<std::string_view>()> read;
  MessageHandler write;
  /// Called once every whole line so far has its message.
  std::function<void()> flush = [] {};
  /// Whether `read` would return without waiting. Records may then be held back, and scored with the next.
  std::function<bool()> has_more = [] { return false; };
};

/// Scores lines until the input ends or the monitor wants a stop. Throws an input error if the first header
/// lacks a column, or if no line could be read.
void score_pipe(const Pipeline& pipeline, const ScoringOptions& options, const Pipe& pipe,
                const Monitor& monitor = {});

/// The columns that records need for this model, and those that serve where they are present.
std::vector<ColumnRequest> record_columns(const Pipeline& pipeline, const ScoringOptions& options);

/// Scores as a member of a consumer group. Throws an input error in a build without librdkafka.
void score_topics(const Pipeline& pipeline, const ScoringOptions& options, const KafkaOptions& kafka,
                  const GroupOptions& group, const Monitor& monitor);

}  // namespace wearcast::stream
