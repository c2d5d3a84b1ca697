#include "io/time_cells.hpp"

#include <algorithm>
#include <bit>

namespace wearcast::io {
namespace {

constexpr std::size_t kOrders = kDateOrderNames.size();
constexpr std::size_t kDoubtful = kOrders;
constexpr std::size_t kUndotted = kOrders + 1;
constexpr std::size_t kCounts = kOrders + 2;

constexpr std::array<const char*, 4> kClockNames{"", "dates without a time zone", "times with a time zone",
                                                 "times without a date"};

/// One bit for each of the orders that read the most of a file's dates.
unsigned best_orders(std::span<const std::int64_t> counts) {
  const std::int64_t least = std::ranges::min(counts.first(kOrders));
  unsigned orders = 0;
  for (std::size_t order = 0; order < kOrders; ++order) orders |= counts[order] == least ? 1U << order : 0;
  const bool by_custom = (orders & 1U) != 0 && counts[kDoubtful] > 0 && counts[kUndotted] == 0;
  return by_custom ? 1U : orders;
}

}  // namespace

double TimeCells::take(std::size_t file, std::size_t row, std::string_view text, const Timestamp& stamp) {
  const auto clock = static_cast<std::size_t>(stamp.clock);
  ++by_clock_[clock];
  first_by_clock_[clock].note(row, text);
  const std::array<double, 3>& readings = stamp.seconds;
  if (readings[0] == readings[1] && readings[1] == readings[2]) return readings[0];

  if (const std::optional<DateOrder> order = orders_.empty() ? stated_ : orders_[file]) {
    if (is_missing(stamp.in(*order)) && row < first_misfit_.row) {
      first_misfit_.note(row, text);
      misfit_order_ = *order;
    }
    return stamp.in(*order);
  }
  Tally& tally = tallies_[file];
  for (std::size_t order = 0; order < kOrders; ++order)
    tally.counts[order] += is_missing(readings[order]) ? 1 : 0;
  const std::optional<double> seconds = stamp.in_any_order();
  if (!seconds) {
    ++tally.counts[kDoubtful];
    tally.counts[kUndotted] += stamp.dotted ? 0 : 1;
    tally.first_doubtful.note(row, text);
  }
  return seconds.value_or(kMissing);
}

bool TimeCells::settle(const Communicator& comm, std::size_t files) {
  comm.sum(by_clock_);
  clock_ = static_cast<Clock>(std::max_element(by_clock_.begin() + 1, by_clock_.end()) - by_clock_.begin());
  if (stated_) return false;
  std::vector<std::int64_t> counts(files * kCounts);
  for (const auto& [file, tally] : tallies_) std::ranges::copy(tally.counts, &counts[file * kCounts]);
  comm.sum(counts);
  choose_orders(counts);
  return std::ranges::any_of(tallies_, [&](const auto& entry) {
    const auto& [file, tally] = entry;
    return orders_[file] &&
           tally.counts[kDoubtful] + tally.counts[static_cast<std::size_t>(*orders_[file])] > 0;
  });
}

void TimeCells::choose_orders(const std::vector<std::int64_t>& counts) {
  std::vector<unsigned> possible;
  unsigned proven = 0;
  for (std::size_t first = 0; first < counts.size(); first += kCounts) {
    possible.push_back(best_orders({&counts[first], kCounts}));
    if (std::has_single_bit(possible.back())) proven |= possible.back();
  }
  for (std::size_t file = 0; file < possible.size(); ++file) {
    unsigned orders = possible[file];
    // One day's file seldom tells, so it follows the others if they agree.
    if (std::has_single_bit(proven) && (orders & proven) != 0) orders = proven;
    const bool is_settled = std::has_single_bit(orders) || counts[file * kCounts + kDoubtful] == 0;
    orders_.push_back(is_settled ? std::optional(static_cast<DateOrder>(std::countr_zero(orders)))
                                 : std::nullopt);
  }
}

Fault TimeCells::fault(std::string_view column) const {
  Fault fault = first_misfit_.fault(
      column, fmt::format("is no date in the order {}, which {}",
                          kDateOrderNames[static_cast<std::size_t>(misfit_order_)],
                          stated_ ? "--date-order gives" : "the file's other dates have. Correct it"));
  for (const auto& [file, tally] : tallies_) {
    if (orders_[file]) continue;
    fault.merge(tally.first_doubtful.fault(column,
                                           "does not show the order of day, month and year, nor do the other "
                                           "dates. Add --date-order dmy, mdy or ymd"));
  }
  for (std::size_t clock = 1; clock < kClockNames.size(); ++clock) {
    if (static_cast<Clock>(clock) == clock_) continue;
    fault.merge(first_by_clock_[clock].fault(
        column,
        fmt::format("stands among {}. Write all alike", kClockNames[static_cast<std::size_t>(clock_)])));
  }
  return fault;
}

}  // namespace wearcast::io
