#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/core/timestamps.hpp"

namespace wearcast {

/// What a LIBSVM file does not say of itself.
struct LibsvmLayout {
  /// The index of the column V1.
  std::int64_t base = 1;
  std::int64_t width = 0;
};

enum class Header { absent, names, names_and_units };
/// As options and model files spell `Header`.
inline constexpr std::array<std::string_view, 3> kHeaderNames{"no", "yes", "units"};

/// The order of day, month and year, for each of the two styles of date. 01.02.2024 and 01/02/2024 come from
/// different locales, so one style says nothing about the other.
struct DateOrders {
  std::optional<DateOrder> dotted;
  std::optional<DateOrder> other;

  std::optional<DateOrder> of(bool is_dotted) const { return is_dotted ? dotted : other; }
};

/// A table that was joined to a model's training data. The model never reads it again.
struct SavedJoin {
  /// Without its folder, for messages.
  std::string file;
  /// As `Join::on`.
  std::vector<std::string> on;
  /// Those that it added.
  std::vector<std::string> columns;
};

/// How a model's training files were read: the options that were given, and what the files showed.
struct SavedReading {
  // These apply to all data that the model scores. `ReadOptions` explains them.
  std::vector<std::string> missing;
  std::vector<std::string> text;
  std::string time_zone;
  std::string file_column;
  std::optional<LibsvmLayout> libsvm;

  // These apply to data that they fit.
  std::string path;
  std::vector<std::string> pivot;
  std::vector<SavedJoin> joins;
  /// If `extract` made the table, its record of how, as JSON. It applies to raw signals.
  std::string extraction;

  // These apply to a file that does not give the model's columns without them.
  std::int64_t skip = 0;
  std::optional<char> separator;
  std::optional<Header> header;
  std::vector<std::string> datasets;
  /// Whether the skipped lines look like rows. Then `skip` applies to every file with that separator.
  bool skips_rows = false;

  /// For workbooks that have such a sheet.
  std::string sheet;
  /// For files without a header.
  std::vector<std::string> names;
  /// For files that are not UTF-8.
  std::string encoding;
  /// For files with the same separator whose own numbers do not show their mark.
  std::optional<char> decimal_mark;
  /// Whether the other mark separated thousands.
  bool groups_thousands = false;
  /// For dates that do not show their order.
  DateOrders date_orders;
  /// Whether times that look like a change to or from summer time need a zone. Models of version 1 take them
  /// as written.
  bool checks_clocks = true;

  // A model file does not repeat these: they are taken from its terms when it is loaded.
  /// The columns that the model's features read.
  std::vector<std::string> columns;
  /// The categories that the model knows, by column.
  std::map<std::string, std::vector<std::string>> levels;
};

}  // namespace wearcast
