#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cuts.hpp"
#include "wearcast/io/extraction_keys.hpp"
#include "wearcast/io/file_list.hpp"
#include "wearcast/io/gaps.hpp"
#include "wearcast/io/join.hpp"

namespace wearcast::extraction {

/// What is kept of one cut.
struct CutRow {
  std::size_t file = 0;
  std::int64_t first_row = 0;
  std::int64_t window = 0;
  // For the keys, the copied columns and the signals: the first value in the whole cut, and whether there
  // are others. The signals have no `texts`.
  std::vector<double> numbers;
  std::vector<std::string> texts;
  std::vector<std::uint8_t> varies;
  /// 0 if unknown.
  double rate = 0;
  double used_share = 1;
  std::int64_t gaps = 0;
  /// Those of each signal in turn.
  std::vector<double> features;

  void transfer(auto& archive) {
    archive(file, first_row, window, numbers, texts, varies, rate, used_share, gaps, features);
  }
};

/// What all cuts of a run share.
struct Plan {
  ExtractOptions options;
  RawColumns columns;
  std::vector<std::string> files;
  /// The columns that come from the files' paths.
  std::vector<PathField> fields;
  /// If set, the signals must have no other numbers that look like marks for a gap.
  std::optional<GapMarks> readings;

  /// Stands in for the only file.
  std::optional<MemoryTable> table;

  DataFiles open(const Communicator& comm, std::size_t file, const ReadOptions& reading) const {
    return table ? DataFiles(comm, *table, reading) : DataFiles(comm, {files[file]}, reading);
  }
  bool divides_files() const { return !options.by.empty() || options.window > 0; }
};

/// A quantity that may differ from cut to cut, such as the spindle's speed.
class CutSetting {
 public:
  /// Collective. `given` is a number or a column's name. `option` is for messages.
  CutSetting(const Communicator& comm, const char* option, const std::string& given, const Plan& plan,
             const ReadOptions& reading);

  /// Missing if the cut has none. Of a raw column, it is the mean over the `used` rows.
  double of(const Cut& cut, RowRange used, const CutRow& row) const;

 private:
  const Plan& plan_;
  const char* option_;
  std::string name_;
  std::optional<double> number_;
  std::optional<std::size_t> raw_column_;
  /// The joined tables up to the one that has it, since one's columns may be the next one's keys.
  std::vector<std::pair<JoinedTable, Table>> joins_;
};

class CutMeasurer {
 public:
  /// Collective.
  CutMeasurer(const Communicator& comm, const Plan& plan, const ReadOptions& reading);

  /// `time_unit` is in seconds, if the file states it.
  CutRow measure(const Cut& cut, std::size_t file, std::optional<double> time_unit);

 private:
  void add_first_values(const Cut& cut, CutRow& row) const;
  RowRange used_rows(const Cut& cut) const;

  const Plan& plan_;
  CutSetting speed_;
  CutSetting teeth_;
  WaveformAnalyzer analyzer_;
};

/// The key or copied column at this position of `CutRow::numbers`, as users would write it.
std::string spell_value(const RawColumns& columns, const CutRow& row, std::size_t position);
/// The positions among the requests of the keys, and then of the copied columns.
std::vector<std::size_t> listed_columns(const RawColumns& columns);

}  // namespace wearcast::extraction
