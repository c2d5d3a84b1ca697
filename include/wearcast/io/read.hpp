#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/core/warning.hpp"
#include "wearcast/io/memory_table.hpp"
#include "wearcast/io/saved_reading.hpp"
#include "wearcast/io/spellings.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {
namespace io {
struct Source;
}

enum class ColumnKind {
  /// Numbers, times or text, whichever most cells are. Any other cell among numbers or times is an error.
  inferred,
  number,
  time,
  /// Numbers are read as their spelling.
  text,
  /// Names a machine or tool: numbers if a double holds every cell exactly, and text otherwise.
  identifier,
};

/// Which cells keep an inferred column as text although it could be converted.
struct KeepAsText {
  bool yes_and_no = false;
  bool timestamps = false;
  /// Whole numbers that a double would round.
  bool long_digits = true;
  bool leading_zeros = false;
  /// Any numbers. The reader sets it where the files say that they hold strings.
  bool numbers = false;
  /// Keeps the type, and puts the cells in `ReadingReport::spellings` too. A stray word is then no error.
  bool spellings = false;
};

struct ColumnRequest {
  /// Matched as `find_name` does. The table's column takes this spelling.
  std::string name;
  ColumnKind kind = ColumnKind::inferred;
  /// An optional column that no file has is left out of the table.
  bool required = true;
  KeepAsText keep;
  /// Texts that the caller will compare the cells with. Other spellings of them are read as these.
  std::vector<std::string> known_texts;
  // Mark the group and order columns, which are needed to place the hour that repeats when summer time ends.
  bool names_tool = false;
  bool orders_rows = false;
};

inline constexpr std::size_t kMostColumns = 20000;
inline constexpr std::int64_t kMostLibsvmFeatures = 10000;
inline constexpr std::size_t kMostDistinctTexts = 10'000'000;

/// What is left unset is detected in each file.
struct ReadOptions {
  /// Lines to pass over at the start of each text file.
  std::optional<std::int64_t> skip;
  std::optional<LibsvmLayout> libsvm;
  /// A space stands for any run of spaces and tabs.
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  std::optional<Header> header;
  /// iconv's name for the encoding of files without a byte-order mark. Empty for UTF-8.
  std::string encoding;
  /// Further words and numbers that mark a gap. An empty one turns the usual spellings off.
  /// temp=999 is a mark of the column temp alone.
  std::vector<std::string> missing;
  std::optional<DateOrder> date_order;
  /// The zone of timestamps that state none, as in Europe/Berlin.
  std::string time_zone;
  /// Columns that are text whatever they hold.
  std::vector<std::string> text;
  /// The tables of an HDF5 file to set side by side.
  std::vector<std::string> datasets;
  /// The name of a further column, which holds each row's file.
  std::string file_column;
  /// Saved in the model that will score the data. The other options override it.
  SavedReading trained;
  /// Called on all ranks with what users should know of how their files were read.
  WarningHandler remark = ignore_warning;
};

namespace io {
/// Adds the saved options in `options.trained` that apply to all data.
void add_trained_options(ReadOptions& options);
}  // namespace io

/// What reading found out beside the values.
struct ReadingReport {
  /// For each file, in words: its format and dialect.
  std::vector<std::string> formats;
  /// The columns that are text only so that their digits are kept.
  std::vector<std::string> spelled_numbers;
  /// By column name, where `KeepAsText::spellings` was set.
  std::map<std::string, Spellings> spellings;
};

/// Files to concatenate, or columns in memory. Only `read` converts any rows.
class DataFiles {
 public:
  /// Collective. A folder stands for its data files, in natural order.
  DataFiles(const Communicator& comm, const std::vector<std::string>& paths, ReadOptions options = {});
  /// Collective. Joins the ranks' rows in rank order. They count as one file, whose path is "the data".
  DataFiles(const Communicator& comm, MemoryTable own_rows, ReadOptions options = {});

  /// The columns of all files, in order of first appearance.
  const std::vector<std::string>& column_names() const { return column_names_; }
  /// Stands for the data in messages.
  const std::string& first_path() const;
  const ReadOptions& options() const { return options_; }

  const std::optional<LibsvmLayout>& libsvm() const { return reading_.libsvm; }

  /// What a model should remember, including what the latest `read` found out.
  const SavedReading& reading() const { return reading_; }

  /// Collective. Reads this rank's share of the columns asked for, in that order.
  Table read(const std::vector<ColumnRequest>& columns, ReadingReport* report = nullptr) const;

 private:
  void set_sources(std::vector<io::Source> sources);

  Communicator comm_;
  ReadOptions options_;
  std::shared_ptr<std::vector<io::Source>> sources_;
  std::vector<std::string> column_names_;

  mutable SavedReading reading_;
};

}  // namespace wearcast
