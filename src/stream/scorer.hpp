#pragma once

#include <map>

#include "messages.hpp"
#include "records/json_records.hpp"
#include "state/state_codec.hpp"
#include "wearcast/io/recoder.hpp"
#include "wearcast/pipeline/explanation.hpp"

namespace wearcast::stream {

/// Turns records into messages. It knows nothing of how either travels, and the way in which records are cut
/// into batches changes no message.
class Scorer {
 public:
  /// Keeps a reference to `pipeline`. Throws an input error for options that the model cannot serve.
  Scorer(const Pipeline& pipeline, const ScoringOptions& options, MessageHandler handler, Monitor monitor);

  /// Takes one JSON object, or lines of CSV. Their predictions may wait for `flush`.
  void take(Origin origin, std::string_view key, std::string_view bytes);
  void flush();

  /// Adds the partition if it is new.
  PartitionState& state_of(std::int32_t partition);
  const std::map<std::int32_t, PartitionState>& partitions() const { return partitions_; }
  /// With `all` tools, or only those that have changed since the last call.
  std::string save(std::int32_t partition, bool all);
  void restore(std::int32_t partition, std::span<const std::string> saved);
  void forget(std::int32_t partition);

  /// Takes a state that another scorer saved. A tool that both scorers have is marked partial.
  void note_tools_elsewhere(std::string_view saved);
  void forget_tools_elsewhere() { forget(kElsewhere); }

  const MessageCounts& counts() const { return messages_.counts(); }

 private:
  /// Stands for other scorers' partitions, of which only the tools' names are kept.
  static constexpr std::int32_t kElsewhere = -2;

  /// The rows that waited, and what the model sees of them.
  struct Batch {
    Table table;
    Design design;
  };

  void take_record(PartitionState& state, Origin origin, std::string_view key, std::string_view text);
  Batch take_batch();
  std::vector<Column> score(const Batch& batch);
  /// Applies the filter and the measurements, and returns each row's distance from its measurement.
  Buffer<double> follow_tools(const Table& table, Buffer<double>& predictions);
  void explain_alerts(const Batch& batch, std::span<const Column> results);

  // In scorer_tools.cpp.
  void add_to_tool(PartitionState& state, Origin origin, std::string_view text);
  const ToolState* usable_primed_state(const ToolState& tool) const;
  void start_windows(ToolState& tool, const Record& record);
  void start_next_life(ToolState& tool);
  void replace_tool(ToolState& tool, Origin origin, bool is_certain);
  void follow_failure(ToolState& tool, const Record& record);
  void add_to_history(ToolState& tool, const Record& record);
  void check_drift(ToolState& tool, const Record& record);
  void enqueue(ToolState& tool, const Record& record, Origin origin, bool in_order);
  PendingRecord& add_to_batch(ToolState& tool, const Record& record, bool is_published);
  void end_primed_batch();
  void prime(const Table& table);

  const Pipeline& pipeline_;
  const Problem& problem_ = pipeline_.problem;
  ScoringOptions options_;
  Monitor monitor_;
  CourseRules course_ = pipeline_.course(options_.extras.measured.empty() ? 0 : 1);
  Model::Predictor predict_ = pipeline_.model->predictor({.features = pipeline_.features.features()});
  std::size_t lookback_ = pipeline_.candidate.traits().lookback;
  Schema schema_{pipeline_, options_};
  JsonRecords json_{schema_};
  CsvRecords csv_{schema_, options_, problem_.reading};
  /// For records that are not UTF-8, if their encoding is known.
  std::optional<io::Recoder> recoder_;
  HistoryTerms history_{pipeline_, schema_};
  StateCodec codec_{pipeline_, schema_, history_, course_.any()};
  /// Each rule with the field that it checks.
  std::vector<std::pair<std::size_t, SensorRule>> sensor_rules_;
  /// The field of each column of the drift check. Empty if none is made.
  std::vector<std::size_t> drift_fields_;

  /// The tools of `ScoringOptions::history`.
  ToolCache primed_{options_.most_tools};
  std::map<std::int32_t, PartitionState> partitions_;
  bool warned_of_keys_ = false;
  bool warned_of_filter_ = false;

  // The record that is being read.
  RawRecord raw_{std::vector<Cell>(schema_.fields().size())};
  Record record_;
  std::vector<double> drift_values_;
  // The records that wait to be scored, by row.
  TableBuilder batch_{schema_};
  std::vector<PendingRecord> pending_;
  std::vector<double> ages_;

  MessageWriter messages_;
  /// Only if there are alerts by a threshold.
  std::optional<Explainer> explainer_;
};

}  // namespace wearcast::stream
