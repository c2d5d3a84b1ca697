#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "cells/cell_text.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::io {

/// The earliest error in a rank's rows. Reading goes on past it, since a column's kind depends on all its
/// cells, and must not vary with the number of ranks.
struct Fault {
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  std::size_t row = kNone;
  /// The message after the file and line.
  std::string text;

  explicit operator bool() const { return row != kNone; }
  /// Keeps the earlier fault.
  void merge(const Fault& other) {
    if (other.row < row) *this = other;
  }
};

/// Collective. Throws an input error for the earliest fault of all ranks, if there is one.
inline void throw_first(const Communicator& comm, const Table& table, const Fault& fault) {
  comm.together([&] {
    if (fault) throw input_error("{}{}", table.locate(fault.row), fault.text);
  });
}

/// The first cell of some kind in a column. Whether it is wrong depends on what the column turns out to be.
struct FirstCell {
  std::size_t row = Fault::kNone;
  std::string shown;

  void note(std::size_t own_row, std::string_view text) {
    if (own_row < row) *this = {own_row, in_quotes(text)};
  }
  Fault fault(std::string_view column, std::string_view complaint) const {
    if (row == Fault::kNone) return {};
    return {row, fmt::format(", column \"{}\": {} {}.", column, shown, complaint)};
  }
};

}  // namespace wearcast::io
