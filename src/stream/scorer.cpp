// Reading records, scoring batches, and the partitions' states. scorer_tools.cpp has the rules for tools.
#include "scorer.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::stream {
namespace {

std::string_view without_padding(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// A line of CSV may start with a brace too, but hardly with a quote after it.
bool is_json(std::string_view text, const CsvLayout& layout) {
  text = without_padding(text);
  return text.starts_with('{') &&
         (layout.columns.empty() || without_padding(text.substr(1)).starts_with('"'));
}

}  // namespace

Scorer::Scorer(const Pipeline& pipeline, const ScoringOptions& options, MessageHandler handler,
               Monitor monitor)
    : pipeline_(pipeline),
      options_(options),
      monitor_(std::move(monitor)),

      pending_(kBatchRows),
      // Scoring no rows shows the result columns, and any fault of the model, before a record is taken.
      messages_(score(take_batch()), problem_, options, !history_.empty(), std::move(handler)) {
  schema_.name_members(messages_.member_names());
  for (SensorRule& rule : sensor_rules(pipeline, options.extras)) {
    if (const auto field = schema_.find(rule.column)) sensor_rules_.emplace_back(*field, std::move(rule));
  }
  if (pipeline.drift && options.extras.age.empty()) {
    for (const std::string& column : pipeline.drift->columns())
      drift_fields_.push_back(schema_.find(column).value());
  }
  const std::string& given = options.reading.encoding;
  if (const std::string& encoding = given.empty() ? problem_.reading.encoding : given; !encoding.empty())
    recoder_.emplace(encoding);
  if (!pipeline.input_ranges)
    monitor_.warn(
        {WarningKind::flagged_rows,
         "The model has no ranges of its inputs, so broken sensors are not flagged. Train it again."});
  if (!history_.empty() && !problem_.latest_start && !has_no_label(problem_.task))
    monitor_.warn({WarningKind::partial_history,
                   "The model has no order column that is a tool's age, so a tool that is first seen in "
                   "mid-life cannot be told, and partial_history is null."});
  if (options.history != nullptr) prime(*options.history);
}

PartitionState& Scorer::state_of(std::int32_t partition) {
  return partitions_.try_emplace(partition, options_.most_tools).first->second;
}

void Scorer::take(Origin origin, std::string_view key, std::string_view bytes) {
  PartitionState& state = state_of(origin.partition);
  state.next_offset = origin.offset + 1;
  if (bytes.size() > kLongestRecord) {
    return messages_.reject(
        origin, key, bytes, "unreadable",
        fmt::format("The record is longer than the limit of {}.", counted(kLongestRecord, "byte")));
  }
  std::string recoded;
  if (std::string_view rest = bytes;
      recoder_ && !io::is_valid_text(bytes) && recoder_->convert(rest, recoded) && rest.empty())
    bytes = recoded;
  if (bytes.starts_with(io::kByteOrderMark)) bytes.remove_prefix(io::kByteOrderMark.size());
  if (origin.partition != Origin::kPipe && without_padding(bytes).empty())
    return messages_.reject(origin, key, bytes, "unreadable", "The message is empty.");
  if (origin.partition == Origin::kPipe || is_json(bytes, state.csv))
    return take_record(state, origin, key, bytes);
  while (!bytes.empty()) {
    std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    take_record(state, origin, key, line);
  }
}

void Scorer::take_record(PartitionState& state, Origin origin, std::string_view key, std::string_view text) {
  const bool json = is_json(text, state.csv);
  try {
    if (json) {
      json_.read(text, raw_);
    } else if (!csv_.read(text, state.csv, raw_)) {
      return;
    }
    schema_.convert(raw_, key, record_);
  } catch (const Error& error) {
    // Files that were joined may each have their own header.
    if (json || !csv_.take_header(text, state.csv))
      messages_.reject(origin, key, text, "unreadable", error.what());
    return;
  }
  record_.fingerprint.bytes = hash_bytes(without_padding(text));
  add_to_tool(state, origin, text);
}

Scorer::Batch Scorer::take_batch() {
  Batch batch{batch_.take()};
  batch.design = history_.finish(batch.table);
  return batch;
}

std::vector<Column> Scorer::score(const Batch& batch) const {
  Predictions predictions = predict_(batch.design);
  check_outputs(pipeline_, batch.table.share.rows, predictions);
  return result_columns(pipeline_, batch.table, options_.extras, std::move(predictions));
}

void Scorer::flush() {
  if (batch_.size() == 0) return;
  const Batch batch = take_batch();
  const std::vector<Column> results = score(batch);
  for (std::size_t row = 0; row < batch.design.windows.size(); ++row) {
    if (batch.design.windows[row].length() < lookback_ && problem_.task != Task::anomaly &&
        (pipeline_.needs_whole_windows() || pending_[row].partial.value_or(false) ||
         pending_[row].windows->recent.lacks_earlier))
      pending_[row].add_flag(kShortWindow);
  }
  flag_predictions(pipeline_, batch.table, ages_, results[0].values,
                   [&](std::size_t row, const std::string& flag) { pending_[row].add_flag(flag); });
  ages_.clear();
  for (std::size_t row = 0; row < batch.table.share.rows; ++row)
    messages_.publish(pending_[row], results, row);
}

std::string Scorer::save(std::int32_t partition, bool all) {
  flush();
  return codec_.save(state_of(partition), all);
}

void Scorer::restore(std::int32_t partition, std::span<const std::string> saved) {
  forget(partition);
  PartitionState& state = state_of(partition);
  std::string note;
  for (const std::string& piece : saved) note = codec_.restore(piece, state);
  if (!note.empty())
    monitor_.warn({WarningKind::saved_state, fmt::format("Partition {}: {}", partition, note)});
  csv_.resume(state.csv);
}

void Scorer::forget(std::int32_t partition) {
  flush();
  partitions_.erase(partition);
}

void Scorer::note_tools_elsewhere(std::string_view saved) {
  PartitionState other(options_.most_tools);
  codec_.restore(saved, other);
  ToolCache& elsewhere = state_of(kElsewhere).tools;
  for (const ToolState* tool : other.tools.take_changed(true)) {
    elsewhere.touch(tool->name, true);
    for (auto& [partition, state] : partitions_) {
      // A life after the first began here, so none of its records are elsewhere.
      const ToolState* twin = state.tools.find(tool->name);
      if (twin != nullptr && twin->life == 1 && !twin->partial)
        state.tools.touch(tool->name, twin->dropped).partial = true;
    }
  }
  elsewhere.trim();
}

}  // namespace wearcast::stream
