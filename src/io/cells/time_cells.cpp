#include "cells/time_cells.hpp"

#include <algorithm>
#include <bit>

namespace wearcast::io {
namespace {

constexpr std::size_t kOrders = kDateOrderNames.size();
constexpr std::size_t kDoubtful = kOrders;
constexpr std::size_t kUndotted = kOrders + 1;
constexpr std::size_t kDotted = kOrders + 2;
constexpr std::size_t kCounts = kOrders + 3;

unsigned bit_of(DateOrder order) { return 1U << static_cast<unsigned>(order); }

constexpr std::array<const char*, 4> kClockNames{"", "dates without a time zone", "times with a time zone",
                                                 "times without a date"};

/// One bit for each of the orders that read the most of a file's dates.
unsigned best_orders(std::span<const std::int64_t> counts) {
  const std::int64_t least = std::ranges::min(counts.first(kOrders));
  unsigned orders = 0;
  for (std::size_t order = 0; order < kOrders; ++order) orders |= counts[order] == least ? 1U << order : 0;
  return orders;
}

bool is_dotted(std::span<const std::int64_t> counts) { return counts[kDotted] > 0 && counts[kUndotted] == 0; }

}  // namespace

std::optional<DateOrder> DateRules::order_of(const Timestamp& stamp) const {
  if (stated || trained.of(stamp.dotted)) return stated ? stated : trained.of(stamp.dotted);
  const auto fits = [&](DateOrder order) { return !is_missing(stamp.in(order)); };
  if (!stamp.in_any_order() && (!stamp.dotted || fits(DateOrder::ymd))) return std::nullopt;
  return fits(DateOrder::dmy) ? DateOrder::dmy : fits(DateOrder::mdy) ? DateOrder::mdy : DateOrder::ymd;
}

double TimeCells::take(std::size_t file, std::size_t row, std::string_view text, const Timestamp& stamp) {
  const auto clock = static_cast<std::size_t>(stamp.clock);
  ++by_clock_[clock];
  first_by_clock_[clock].note(row, text);
  const std::array<double, 3>& readings = stamp.seconds;
  if (!depends_on_order(stamp)) return readings[0];
  ++by_style_[stamp.dotted ? 1 : 0];

  if (const std::optional<DateOrder> order = orders_.empty() ? rules_.stated : orders_[file]) {
    if (is_missing(stamp.in(*order)) && row < first_mismatch_.row) {
      first_mismatch_.note(row, text);
      mismatch_order_ = *order;
    }
    return stamp.in(*order);
  }
  DateCounts& dates = by_file_[file];
  for (std::size_t order = 0; order < kOrders; ++order)
    dates.counts[order] += is_missing(readings[order]) ? 1 : 0;
  ++dates.counts[stamp.dotted ? kDotted : kUndotted];
  const std::array both{stamp.in(DateOrder::dmy), stamp.in(DateOrder::ymd)};
  for (std::size_t i = 0; i < both.size() && stamp.dotted && !is_missing(both[0] + both[1]); ++i) {
    earliest_[i] = std::min(earliest_[i], both[i]);
    latest_[i] = std::max(latest_[i], both[i]);
  }
  const std::optional<double> seconds = stamp.in_any_order();
  if (!seconds) {
    ++dates.counts[kDoubtful];
    dates.first_doubtful.note(row, text);
  }
  return seconds.value_or(kMissing);
}

bool TimeCells::decide_orders(const Communicator& comm, std::size_t files) {
  comm.sum(by_clock_);
  clock_ = static_cast<Clock>(std::max_element(by_clock_.begin() + 1, by_clock_.end()) - by_clock_.begin());
  if (rules_.stated) {
    comm.sum(by_style_);
    for (const bool dotted : {false, true}) {
      if (by_style_[dotted ? 1 : 0] > 0) orders_found_.emplace_back(dotted, *rules_.stated);
    }
    return false;
  }
  std::vector<std::int64_t> counts(files * kCounts);
  for (const auto& [file, dates] : by_file_) std::ranges::copy(dates.counts, &counts[file * kCounts]);
  comm.sum(counts);
  choose_orders(counts, day_first_is_likely(comm));
  return std::ranges::any_of(by_file_, [&](const auto& entry) {
    const auto& [file, dates] = entry;
    return orders_[file] &&
           dates.counts[kDoubtful] + dates.counts[static_cast<std::size_t>(*orders_[file])] > 0;
  });
}

/// Taken the wrong way round, each day of a log becomes a year.
bool TimeCells::day_first_is_likely(const Communicator& comm) {
  constexpr double kLeastRatio = 10;
  comm.min(earliest_);
  comm.max(latest_);
  return kLeastRatio * (latest_[0] - earliest_[0]) < latest_[1] - earliest_[1];
}

void TimeCells::choose_orders(const std::vector<std::int64_t>& counts, bool day_first_is_likely) {
  const auto counts_of = [&](std::size_t file) { return std::span(counts).subspan(file * kCounts, kCounts); };
  std::vector<unsigned> possible(counts.size() / kCounts);
  unsigned proven = 0;
  for (std::size_t file = 0; file < possible.size(); ++file) {
    unsigned& orders = possible[file] = best_orders(counts_of(file));
    // With dots, the day is first by custom. Only 24.03.28 may as well start with the year.
    const bool by_custom = is_dotted(counts_of(file)) && !rules_.trained.dotted &&
                           (orders & bit_of(DateOrder::dmy)) != 0 &&
                           (day_first_is_likely || (orders & bit_of(DateOrder::ymd)) == 0);
    if (by_custom) orders = bit_of(DateOrder::dmy);
    if (std::has_single_bit(orders)) proven |= orders;
  }
  for (std::size_t file = 0; file < possible.size(); ++file) {
    unsigned orders = possible[file];
    // One day's file seldom tells, so it follows the others if they agree, or else the training data.
    if (std::has_single_bit(proven) && (orders & proven) != 0) orders = proven;
    const bool dotted = is_dotted(counts_of(file));
    if (const auto trained = rules_.trained.of(dotted); trained && (orders & bit_of(*trained)) != 0)
      orders = bit_of(*trained);
    const auto order = static_cast<DateOrder>(std::countr_zero(orders));
    const bool is_known = std::has_single_bit(orders);
    orders_.push_back(is_known || counts_of(file)[kDoubtful] == 0 ? std::optional(order) : std::nullopt);
    if (is_known && (dotted || counts_of(file)[kUndotted] > 0)) orders_found_.emplace_back(dotted, order);
  }
}

Fault TimeCells::mismatch(std::string_view column) const {
  return first_mismatch_.fault(
      column,
      fmt::format(
          "is no date in the order {}, which {}", kDateOrderNames[static_cast<std::size_t>(mismatch_order_)],
          rules_.stated ? message("[[date-order]] gives") : "the file's other dates have. Correct it"));
}

Fault TimeCells::fault(std::string_view column) const {
  Fault fault = mismatch(column);
  for (const auto& [file, dates] : by_file_) {
    if (orders_[file]) continue;
    fault.merge(dates.first_doubtful.fault(
        column, fmt::format("does not show the order of day, month and year, nor do the other dates. {}",
                            date_order_advice())));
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
