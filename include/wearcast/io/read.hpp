#pragma once

#include <functional>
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
class Stage;
}  // namespace io
struct FileList;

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

/// The columns that name tools when no group is given.
inline constexpr std::array kUsualGroup{"machine", "tool"};

/// The column that `ReadOptions::failures` adds: the time of the first failure of the row's tool at or after
/// the row. The requests that are marked as the group and the order are its keys.
inline constexpr const char* kNextFailure = "next_failure_time";

/// The columns that a table of failures shares with the data. They are its keys if no request is the order.
struct FailureKeys {
  std::vector<std::string> group;
  /// Empty if that cannot be told.
  std::string order;
};

/// One {name} of `ReadOptions::path`.
struct PathField {
  std::string name;
  /// For each file, as its path has it.
  std::vector<std::string> written;
  /// The same as the cells of a column. If all are numbers, 01 has become 1, unless another file has 1.
  std::vector<std::string> cells;
};

/// A small table whose columns are added to the rows with the same keys.
struct Join {
  std::string file;
  /// The key columns: by default, all that the table shares with the data. "run=No" pairs the data's column
  /// run with the table's No.
  std::vector<std::string> on;
};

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
  /// The tables of an HDF5 or MATLAB file to set side by side.
  std::vector<std::string> datasets;
  /// The sheet to read in a workbook.
  std::string sheet;
  /// The columns of files that do not name them. They replace a file's own only if `header` says it has some.
  std::vector<std::string> names;
  /// The name of a further column, which holds each row's file.
  std::string file_column;
  /// A pattern such as {tool}/cut_{cut}.csv. It picks the files of folders, and its fields become columns.
  std::string path;
  /// The columns of names and of values in a log, which becomes a column for each name. Any others tell
  /// its machines apart.
  std::vector<std::string> pivot;
  std::vector<Join> joins;
  /// A table with a row for each failure, which has the group and order columns.
  std::string failures;
  /// Saved in the model that will score the data. The other options override it.
  SavedReading trained;
  /// Called on all ranks with what users should know of how their files were read.
  WarningHandler remark = ignore_warning;
};

namespace io {
/// Adds the saved options in `options.trained` that apply to all data.
void add_trained_options(ReadOptions& options);
/// The option that gave a model's training data this column, spelled for users, or nothing.
std::string origin_in_training(const SavedReading& trained, const std::string& column);
}  // namespace io

/// What reading found out beside the values.
struct ReadingReport {
  /// For each file, in words: its format and dialect.
  std::vector<std::string> formats;
  /// The columns that are text only so that their digits are kept.
  std::vector<std::string> spelled_numbers;
  /// By column name, where `KeepAsText::spellings` was set.
  std::map<std::string, Spellings> spellings;
  DateOrders date_orders;
};

/// Reads some of the files' own columns, in `count` rows from `first` on. It is not collective, and leaves
/// local times as they are written.
using RangeReader =
    std::function<Table(const std::vector<ColumnRequest>&, std::int64_t first, std::int64_t count)>;

/// The name of a pivoted column's twin, which holds no value from an earlier row and has a gap instead.
inline std::string reports_column(const std::string& name) { return name + " (reports)"; }

/// Files to concatenate, or columns in memory. Unless they are pivoted, only `read` converts any rows.
class DataFiles {
 public:
  /// Collective. A folder stands for its data files, in natural order.
  DataFiles(const Communicator& comm, const std::vector<std::string>& paths, ReadOptions options = {});
  /// Collective. Joins the ranks' rows in rank order. They count as one file, whose path is "the data".
  DataFiles(const Communicator& comm, MemoryTable own_rows, ReadOptions options = {});

  /// The columns of all files, in order of first appearance, and then those of paths and joined tables.
  const std::vector<std::string>& column_names() const { return column_names_; }
  /// Those that a pivot made. For each, `read` also takes its `reports_column`.
  const std::vector<std::string>& pivoted_names() const { return pivoted_names_; }
  /// Stands for the data in messages.
  const std::string& first_path() const;
  /// The column's unit in the first file's row of units, or nothing.
  std::string unit_of(const std::string& column) const;
  /// `MemoryTable::raw_files`.
  std::vector<std::string> raw_files() const;
  const ReadOptions& options() const { return options_; }
  const Communicator& comm() const { return comm_; }
  const std::vector<PathField>& path_fields() const { return path_fields_; }
  const FailureKeys& failure_keys() const { return failure_keys_; }
  /// Collective. The rows of all files, before any pivot.
  std::int64_t count_rows() const;

  const std::optional<LibsvmLayout>& libsvm() const { return reading_.libsvm; }

  /// What a model should remember, including what the latest `read` found out.
  const SavedReading& reading() const { return reading_; }

  /// Collective. Reads this rank's share of the columns asked for, in that order.
  Table read(const std::vector<ColumnRequest>& columns, ReadingReport* report = nullptr) const;
  /// Collective, and only for files. Gives `use` the number of rows, and lets it read them in pieces.
  void read_ranges(const std::function<void(std::int64_t rows, const RangeReader&)>& use) const;

 private:
  void set_sources(std::vector<io::Source> sources, FileList files);
  void add_stages(FileList files);
  void finish_reading(ReadingReport found, ReadingReport* report) const;

  Communicator comm_;
  ReadOptions options_;
  std::shared_ptr<std::vector<io::Source>> sources_;
  /// The last of the stages that put the table together.
  std::shared_ptr<const io::Stage> stage_;
  std::vector<std::string> column_names_;
  std::vector<std::string> pivoted_names_;
  std::vector<PathField> path_fields_;
  FailureKeys failure_keys_;

  mutable SavedReading reading_;
};

}  // namespace wearcast
