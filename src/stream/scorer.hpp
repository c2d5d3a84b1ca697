#pragma once

#include <map>

#include "messages.hpp"
#include "records/json_records.hpp"
#include "state/state_codec.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::stream {

/// From records to messages. It knows nothing of where either travels, and how records are cut into batches
/// changes no message.
class Scorer {
 public:
  /// It refers to `pipeline`. Throws an input error for options that the model cannot serve.
  Scorer(const Pipeline& pipeline, const ScoringOptions& options, Sink sink,
         std::function<void(const std::string&)> tell);

  /// One JSON object, or lines of CSV. Its messages may wait for `flush`.
  void take(Place place, std::string_view key, std::string_view bytes);
  void flush();

  /// These are about one partition.
  std::string save(std::int32_t partition, bool all);
  void restore(std::int32_t partition, std::span<const std::string> saved);
  void forget(std::int32_t partition);
  /// For when records were lost before they could be read.
  void mark_all_partial(std::int32_t partition);
  void skip_to(std::int32_t partition, std::int64_t offset) { source_of(partition).next_offset = offset; }
  const Source& source(std::int32_t partition) { return source_of(partition); }

  /// Takes a state that another scorer saved. A tool that is there and in a partition of this one is partial.
  void note_tools_elsewhere(std::string_view saved);
  void forget_tools_elsewhere() { forget(kElsewhere); }

  const Counts& counts() const { return messages_.counts(); }
  std::size_t tools() const;
  std::int64_t drops() const;

 private:
  /// Stands for other scorers' partitions, of which only the tools' names are kept.
  static constexpr std::int32_t kElsewhere = -2;

  Source& source_of(std::int32_t partition);
  void prime(const Table& table);
  void take_record(Source& source, Place place, std::string_view key, std::string_view text);
  bool read(Source& source, std::string_view key, std::string_view text);
  void admit(Source& source, Place place, std::string_view text);
  const Tool* primer_of(const Tool& tool) const;
  void start_windows(Tool& tool, const Record& record);
  void start_next_life(Tool& tool, Place place, bool is_certain);
  void follow_failure(Tool& tool, const Record& record);
  void enqueue(Tool& tool, const Record& record, Place place, bool in_order);

  const Pipeline& pipeline_;
  ScoringOptions options_;
  std::function<void(const std::string&)> tell_;
  std::function<Predictions(const Table&)> predict_;
  /// Without rows.
  std::vector<Column> results_;
  Schema schema_;
  JsonRecords json_;
  CsvRecords csv_;
  /// For records that are not UTF-8, if their encoding is known.
  std::optional<io::Recoder> recoder_;
  History history_;
  Sensors sensors_;
  StateCodec codec_;
  Messages messages_;

  Fleet primed_;
  std::map<std::int32_t, Source> sources_;
  bool told_of_keys_ = false;

  std::vector<Cell> cells_;
  Record record_;
  Rows rows_;
  /// By row.
  std::vector<Waiting> waiting_;
  std::vector<double> ages_;
};

}  // namespace wearcast::stream
