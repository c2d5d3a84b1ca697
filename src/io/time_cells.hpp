#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "io/fault.hpp"

namespace wearcast::io {

/// Turns a column's timestamps into seconds, and finds out each file's order of day and month.
class TimeCells {
 public:
  explicit TimeCells(std::optional<DateOrder> stated) : stated_(stated) {}

  /// Before `settle`, the result for 01/02/2024 is provisional.
  double take(std::size_t file, std::size_t row, std::string_view text, const Timestamp& stamp);
  /// Collective. Returns true if this rank's cells have to be taken once more.
  bool settle(const Communicator& comm, std::size_t files);

  Clock clock() const { return clock_; }
  Fault fault(std::string_view column) const;

 private:
  struct Tally {
    /// For each order the cells that it cannot read, then the cells on which orders disagree, and those of
    /// them that have no dots.
    std::array<std::int64_t, 5> counts{};
    FirstCell first_doubtful;
  };

  void choose_orders(const std::vector<std::int64_t>& counts);

  std::optional<DateOrder> stated_;
  /// By file. Only for those with dates that depend on the order.
  std::map<std::size_t, Tally> tallies_;
  /// By file, once settled. Nothing where it has to be asked for.
  std::vector<std::optional<DateOrder>> orders_;
  FirstCell first_misfit_;
  DateOrder misfit_order_ = DateOrder::dmy;

  std::array<std::int64_t, 4> by_clock_{};
  std::array<FirstCell, 4> first_by_clock_;
  Clock clock_ = Clock::local;
};

}  // namespace wearcast::io
