// Reading records, scoring batches, and the partitions' states. scorer_tools.cpp has the rules for tools.
#include "scorer.hpp"

#include <algorithm>

#include "top_inputs.hpp"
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

/// Without a threshold of the user's, alerts go by the one that the model was saved with.
ScoringOptions with_saved_threshold(ScoringOptions options, const Pipeline& pipeline,
                                    const Monitor& monitor) {
  AlertOptions& alerts = options.alerts;
  if (alerts.below && pipeline.filter)
    monitor.warn({WarningKind::data_preparation,
                  message("Warning: this model's predictions rise over a tool's life, so [[alert-below]] "
                          "will alert on new tools. Did you mean [[alert-above]]?")});
  if (alerts.below || alerts.above) return options;
  if (!pipeline.replacement) {
    if (!options.extras.limits.empty()) return options;
    if (!alerts.on.empty())
      throw input_error("[[alert-on]] needs [[alert-below]], [[alert-above]] or [[limit]].");
    if (pipeline.problem.task != Task::anomaly)
      monitor.log(
          pipeline.problem.task == Task::forecast
              ? message("No alerts will be raised. For those, add [[limit]].")
              : message("No alerts will be raised. For those, add [[alert-above X]] or [[alert-below X]]."));
    return options;
  }
  const ReplacementPlan& plan = *pipeline.replacement;
  (plan.alerts_below ? alerts.below : alerts.above) = plan.threshold;
  monitor.log(fmt::format("Alerts use the threshold that is saved with the model: a prediction {} {}.",
                          plan.alerts_below ? "below" : "above", plan.threshold));
  return options;
}

}  // namespace

Scorer::Scorer(const Pipeline& pipeline, const ScoringOptions& options, MessageHandler handler,
               Monitor monitor)
    : pipeline_(pipeline),
      options_(with_saved_threshold(options, pipeline, monitor)),
      monitor_(std::move(monitor)),

      pending_(kBatchRows),
      // Scoring no rows shows the result columns, and any fault of the model, before a record is taken.
      messages_(score(take_batch()), problem_, options_, !history_.empty(), std::move(handler)) {
  schema_.name_members(messages_.member_names());
  if (const std::string& watched = messages_.watched_column();
      !watched.empty() && Explainer::is_explainable(pipeline))
    explainer_.emplace(pipeline, ContributionRequest().samples,
                       find_name(Explainer::output_names(pipeline), watched));
  for (SensorRule& rule : sensor_rules(pipeline, options.extras)) {
    if (const auto field = schema_.find(rule.column)) sensor_rules_.emplace_back(*field, std::move(rule));
  }
  if (const std::string& measured = options.extras.measured; !measured.empty()) {
    sensor_rules_.emplace_back(schema_.find(measured).value(),
                               SensorRule{.column = measured,
                                          .least = course_.plausible.least,
                                          .most = course_.plausible.most,
                                          .least_size = 0,
                                          .has_gaps = true,
                                          .stuck_after = 0,
                                          .out_of_range = "out_of_range:" + measured});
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
                   "The model has no order column that is a tool's age. So a tool whose records start in "
                   "mid-life cannot be detected, and partial_history is null."});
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

std::vector<Column> Scorer::score(const Batch& batch) {
  Predictions predictions = predict_(batch.design);
  check_outputs(pipeline_, batch.table.share.rows, predictions);
  const Buffer<double> distances = follow_tools(batch.table, predictions[0]);
  Buffer<double> ages(problem_.latest_start ? batch.table.share.rows : 0);
  for (std::size_t row = 0; row < ages.size(); ++row) ages[row] = pending_[row].order;
  return result_columns(pipeline_, batch.table, options_.extras, std::move(predictions), {ages, distances});
}

Buffer<double> Scorer::follow_tools(const Table& table, Buffer<double>& predictions) {
  if (!course_.any()) return {};
  const Column* measured = course_.measure_every > 0 ? &table.column(options_.extras.measured) : nullptr;
  Buffer<double> distances(predictions.size(), kMissing);
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    const PendingRecord& pending = pending_[row];
    if (!pending.is_of_one_tool) continue;
    const ToolCourse::Result result = pending.tool->course.next(
        course_, {predictions[row], pending.order, measured != nullptr ? measured->values[row] : kMissing,
                  pending.is_late});
    predictions[row] = result.prediction;
    distances[row] = result.rows_since_measurement;
  }
  return distances;
}

void Scorer::explain_alerts(const Batch& batch, std::span<const Column> results) {
  if (!explainer_) return;
  std::vector<std::size_t> rows =
      messages_.alerting_rows(std::span(pending_).first(batch.table.share.rows), results);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  if (rows.empty()) return;
  std::vector<std::string> members = top_inputs(*explainer_, batch.table, batch.design, rows);
  for (std::size_t i = 0; i < rows.size(); ++i) pending_[rows[i]].top_inputs = std::move(members[i]);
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
  explain_alerts(batch, results);
  for (std::size_t row = 0; row < batch.table.share.rows; ++row) {
    if (pending_[row].is_published) messages_.publish(pending_[row], results, row);
  }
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
