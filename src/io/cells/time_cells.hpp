#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "cells/fault.hpp"
#include "wearcast/io/cell_converter.hpp"

namespace wearcast::io {

/// Whether its seconds depend on the order of day, month and year.
inline bool depends_on_order(const Timestamp& stamp) {
  return stamp.seconds[0] != stamp.seconds[1] || stamp.seconds[1] != stamp.seconds[2];
}

/// Turns a column's timestamps into seconds, and finds out each file's order of day and month.
class TimeCells {
 public:
  explicit TimeCells(DateRules rules) : rules_(rules) {}

  /// Before `decide_orders`, the result for 01/02/2024 is provisional.
  double take(std::size_t file, std::size_t row, std::string_view text, const Timestamp& stamp);
  /// Collective. Returns true if this rank's cells have to be taken once more.
  bool decide_orders(const Communicator& comm, std::size_t files);

  Clock clock() const { return clock_; }
  /// For each file whose dates have an order: whether they are dotted, and that order.
  const std::vector<std::pair<bool, DateOrder>>& orders_found() const { return orders_found_; }
  /// The first date that does not fit its file's order.
  Fault mismatch(std::string_view column) const;
  Fault fault(std::string_view column) const;

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  struct DateCounts {
    /// The dates that each of the three orders cannot read, then those on which orders disagree, those
    /// without dots, and those with dots.
    std::array<std::int64_t, 6> counts{};
    FirstCell first_doubtful;
  };

  /// Collective.
  bool day_first_is_likely(const Communicator& comm);
  void choose_orders(const std::vector<std::int64_t>& counts, bool day_first_is_likely);

  DateRules rules_;
  /// Only for files with dates that depend on the order.
  std::map<std::size_t, DateCounts> by_file_;
  /// The range of dates such as 24.03.28, read with the day first and with the year first.
  std::array<double, 2> earliest_{kInfinity, kInfinity};
  std::array<double, 2> latest_{-kInfinity, -kInfinity};
  /// Each file's order, once decided. Nothing where the user has to state it.
  std::vector<std::optional<DateOrder>> orders_;
  std::vector<std::pair<bool, DateOrder>> orders_found_;
  /// Counts the dates that depend on the order, without dots and with them.
  std::array<std::int64_t, 2> by_style_{};
  FirstCell first_mismatch_;
  DateOrder mismatch_order_ = DateOrder::dmy;

  std::array<std::int64_t, 4> by_clock_{};
  std::array<FirstCell, 4> first_by_clock_;
  Clock clock_ = Clock::local;
};

}  // namespace wearcast::io
