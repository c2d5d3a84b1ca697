#pragma once

#include "records/csv_records.hpp"
#include "state/tool_cache.hpp"

namespace wearcast::stream {

/// All that is known of one partition, or of a pipe.
struct PartitionState {
  explicit PartitionState(std::size_t most_tools) : tools(most_tools) {}

  ToolCache tools;
  CsvLayout csv;
  /// The offset of the next record, once one is known.
  std::optional<std::int64_t> next_offset;
};

/// Turns states into bytes and back. What another model saved is used as far as it means the same.
class StateCodec {
 public:
  StateCodec(const Pipeline& pipeline, const Schema& schema, const HistoryTerms& history,
             bool follows_course);

  /// Saves all tools, or those that have changed since the last call. No row may be waiting to be scored.
  std::string save(PartitionState& state, bool all) const;
  /// Takes what `save` gave, in the same order. Returns a sentence on what had to be left out, or nothing.
  std::string restore(std::string_view saved, PartitionState& state) const;

  std::shared_ptr<Windows> copy(const Windows& windows) const;

 private:
  /// Hashes of what each part of a state means, to tell whether another model can use it.
  struct Signatures {
    std::uint64_t tools;
    std::uint64_t readings;
    std::uint64_t windows;
  };

  std::shared_ptr<Windows> read_windows(std::string_view saved) const;
  void read_readings(std::string_view saved, ToolState& tool) const;
  void read_course(std::string_view saved, ToolCourse& course) const;
  void read_drift(std::string_view saved, DriftState& state) const;

  const HistoryTerms& history_;
  const std::optional<DriftCheck>& drift_;
  std::uint64_t drift_signature_;
  /// 0 if there is no filter and no measurement.
  std::uint64_t course_signature_;
  std::size_t fields_;
  Signatures signatures_;
};

}  // namespace wearcast::stream
