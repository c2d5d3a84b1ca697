// Reading records, scoring batches, and the partitions' states. scorer_tools.cpp has the rules for tools.
#include "scorer.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::stream {
namespace {

/// Scoring no rows shows the columns, and any fault of the model before a record is taken.
std::vector<Column> empty_results(const Pipeline& pipeline, const ScoringOptions& options,
                                  const std::function<Predictions(const Table&)>& predict) {
  const Schema schema(pipeline, options);
  Table table = Rows(schema).take();
  History(pipeline.problem, schema).finish(table);
  return result_columns(pipeline, table, options.extras, predict(table));
}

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

Scorer::Scorer(const Pipeline& pipeline, const ScoringOptions& options, Sink sink,
               std::function<void(const std::string&)> tell)
    : pipeline_(pipeline),
      options_(options),
      tell_(std::move(tell)),
      predict_(predictor(pipeline)),
      results_(empty_results(pipeline, options, predict_)),
      schema_(pipeline, options, Messages::member_names(results_)),
      json_(schema_),
      csv_(schema_, options.format, pipeline.problem.reading),
      history_(pipeline.problem, schema_),
      sensors_(pipeline, options.extras, schema_),
      codec_(pipeline.problem, schema_, history_),
      messages_(results_, pipeline.problem, options.alerts, !history_.empty(), std::move(sink)),
      primed_(options.most_tools),
      cells_(schema_.fields().size()),
      rows_(schema_),
      waiting_(kBatchRows) {
  const std::string& given = options.format.encoding;
  if (const std::string& encoding = given.empty() ? pipeline.problem.reading.encoding : given;
      !encoding.empty())
    recoder_.emplace(encoding);
  if (!pipeline.input_ranges)
    tell_(
        "Warning: the model has no ranges of its inputs, so broken sensors are not flagged. Train it again.");
  if (!history_.empty() && !pipeline.problem.latest_start)
    tell_(
        "Warning: the model has no order column that is a tool's age, so a tool that is first seen in "
        "mid-life cannot be told, and partial_history is null.");
  if (options.history != nullptr) prime(*options.history);
}

Source& Scorer::source_of(std::int32_t partition) {
  return sources_.try_emplace(partition, options_.most_tools).first->second;
}

void Scorer::take(Place place, std::string_view key, std::string_view bytes) {
  Source& source = source_of(place.partition);
  source.next_offset = place.offset + 1;
  if (bytes.size() > kLongestRecord) {
    return messages_.reject(
        place, key, bytes, "unreadable",
        fmt::format("The record is longer than the limit of {}.", counted(kLongestRecord, "byte")));
  }
  std::string recoded;
  if (std::string_view rest = bytes;
      recoder_ && !io::is_valid_text(bytes) && recoder_->convert(rest, recoded) && rest.empty())
    bytes = recoded;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (place.partition != Place::kPipe && without_padding(bytes).empty())
    return messages_.reject(place, key, bytes, "unreadable", "The message is empty.");
  if (place.partition == Place::kPipe || is_json(bytes, source.csv))
    return take_record(source, place, key, bytes);
  while (!bytes.empty()) {
    std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    take_record(source, place, key, line);
  }
}

void Scorer::take_record(Source& source, Place place, std::string_view key, std::string_view text) {
  try {
    if (!read(source, key, text)) return;
  } catch (const Error& error) {
    // Files that were joined may each have their own header.
    if (is_json(text, source.csv) || !csv_.take_header(text, source.csv))
      messages_.reject(place, key, text, "unreadable", error.what());
    return;
  }
  admit(source, place, text);
}

bool Scorer::read(Source& source, std::string_view key, std::string_view text) {
  const bool json = is_json(text, source.csv);
  if (json) {
    json_.read(text, cells_);
  } else if (!csv_.read(text, source.csv, cells_)) {
    return false;
  }
  schema_.convert(cells_, json ? io::Notation() : csv_.notation(text, source.csv, cells_), key, record_);
  record_.fingerprint.bytes = hash_bytes(without_padding(text));
  return true;
}

void Scorer::flush() {
  if (rows_.size() == 0) return;
  Table table = rows_.take();
  history_.finish(table);
  const std::vector<Column> results = result_columns(pipeline_, table, options_.extras, predict_(table));
  flag_predictions(pipeline_, table, ages_, results[0].values,
                   [&](std::size_t row, const std::string& flag) { add_flag(waiting_[row].flags, flag); });
  ages_.clear();
  for (std::size_t row = 0; row < table.share.rows; ++row) messages_.publish(waiting_[row], results, row);
}

std::string Scorer::save(std::int32_t partition, bool all) {
  flush();
  return codec_.save(source_of(partition), all);
}

void Scorer::restore(std::int32_t partition, std::span<const std::string> saved) {
  forget(partition);
  Source& source = source_of(partition);
  std::string note;
  for (const std::string& piece : saved) note = codec_.restore(piece, source);
  if (!note.empty()) tell_(fmt::format("Warning: partition {}: {}", partition, note));
  // The options of this run count for more than those of the last.
  const RecordFormat& format = options_.format;
  if (!format.columns.empty() && format.columns != source.csv.columns) source.csv = {};
  if (format.decimal_comma)
    source.csv.decimal = *format.decimal_comma ? io::Decimal::comma : io::Decimal::point;
  csv_.match(source.csv);
}

void Scorer::forget(std::int32_t partition) {
  flush();
  sources_.erase(partition);
}

void Scorer::note_tools_elsewhere(std::string_view saved) {
  Source other(options_.most_tools);
  codec_.restore(saved, other);
  Fleet& elsewhere = source_of(kElsewhere).fleet;
  for (const Tool* tool : other.fleet.take_changed(true)) {
    elsewhere.touch(tool->name, true);
    for (auto& [partition, source] : sources_) {
      // A later life was seen to begin here.
      const Tool* twin = source.fleet.find(tool->name);
      if (twin != nullptr && twin->life == 1 && !twin->partial)
        source.fleet.touch(tool->name, twin->dropped).partial = true;
    }
  }
  elsewhere.trim();
}

void Scorer::mark_all_partial(std::int32_t partition) { source_of(partition).fleet.mark_all_partial(); }

std::size_t Scorer::tools() const {
  std::size_t count = 0;
  for (const auto& [partition, source] : sources_) count += source.fleet.size();
  return count;
}

std::int64_t Scorer::drops() const {
  std::int64_t count = 0;
  for (const auto& [partition, source] : sources_) count += source.fleet.drops();
  return count;
}

}  // namespace wearcast::stream
