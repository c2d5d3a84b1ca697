#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "io/cells.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// The earliest thing wrong in a rank's rows. Reading goes on past it: what is wrong in a column depends on
/// all of its cells, and that must not vary with where the shares are cut.
struct Fault {
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  std::size_t row = kNone;
  /// The message from the end of the row's place on.
  std::string text;

  explicit operator bool() const { return row != kNone; }
  /// Keeps the earlier of the two.
  void merge(const Fault& other) {
    if (other.row < row) *this = other;
  }
};

/// Fills one column of a share, and finds out whether it is numbers or text.
class ColumnBuilder {
 public:
  ColumnBuilder(const ColumnRequest& request, std::size_t rows);

  /// If so, numbers have to come as their spelling, through `set_cell`.
  bool reads_text() const { return kind_ == ColumnKind::text || kind_ == ColumnKind::identifier; }

  void set_number(std::size_t row, double finite_value) {
    column_.values[row] = finite_value;
    ++numbers_;
  }
  void set_cell(std::size_t row, std::string_view text, Decimal decimal);
  /// `fill` writes numbers straight into the column. NaN is a missing value.
  void set_numbers(RowRange rows, const std::function<void(std::span<double>)>& fill);
  void refuse_infinity(std::size_t row);

  /// Collective, after all rows are set. Decides between numbers and text. Returns true if this rank took
  /// some cells of a text column for numbers, and so has to set its rows once more.
  bool settle(const Communicator& comm);
  const Fault& fault() const { return fault_; }
  /// Collective.
  Column finish(const Communicator& comm) &&;

 private:
  struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };

  double level_of(std::size_t row, std::string_view text);
  void note(Fault& fault, std::size_t row, std::string_view text, std::string_view complaint) const;

  ColumnKind kind_;
  Column column_;
  std::unordered_map<std::string, std::size_t, TextHash, std::equal_to<>> level_positions_;
  std::size_t last_level_ = 0;

  std::int64_t numbers_ = 0;
  std::int64_t words_ = 0;
  std::int64_t truths_ = 0;
  std::int64_t placeholders_ = 0;

  Fault fault_;
  // Which of these count depends on what the column turns out to be.
  Fault first_non_number_;
  Fault first_truth_;
  Fault first_invalid_text_;
};

/// A column of one file, and where its cells go.
struct Target {
  std::size_t position;
  ColumnBuilder* builder;
};

/// The rows of one file that lie in a share.
struct FileRows {
  /// Counted from the start of the file.
  std::int64_t first = 0;
  RowRange in_share;
};

}  // namespace wearcast::io
