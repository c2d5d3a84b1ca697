#pragma once

// What a forecast asks of its data.

#include <span>
#include <string>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

inline constexpr std::size_t kLongestHorizon = 2000;
/// Of signals times steps.
inline constexpr std::size_t kMostForecastOutputs = 20000;

/// A forecast or a detector of one series. The new data of other problems are other tools.
inline bool is_for_later_rows(const Problem& problem) {
  return has_no_label(problem.task) && problem.roles.one_series;
}
inline const char* name_of_new_data(const Problem& problem) {
  return is_for_later_rows(problem) ? "later rows" : "unseen tools";
}

/// Collective. Whether a quarter of the rows have the time of another.
bool has_repeated_times(const Communicator& comm, const Table& table, const Roles& roles);
/// Collective. The rows of several machines that report at the same times must not be taken for one series.
void check_times_differ(const Communicator& comm, const Table& table, const Roles& roles);

/// Without an order, asks for the columns that are named like times, so that one can become the order.
void request_possible_orders(std::vector<ColumnRequest>& requests, const DataFiles& files,
                             const Roles& roles);

/// Collective. Once the columns' types are known, settles the terms of a forecast or a detector. The data's
/// only column of timestamps becomes the order if there is none, or else numbers that are named like times
/// and run one way. One file without a group becomes one series.
Warnings settle_signals(const Communicator& comm, const DataFiles& files, const Table& table,
                        std::span<const std::string> also_reserved, Problem& problem);

/// A detector's `.` leaves such a column out, since it would give the faults away.
bool is_named_like_fault_label(std::string_view column);

/// The signal's latest value in each row of a prepared table. It is missing before the tool's first.
const Buffer<double>& held_values(const Problem& problem, const Table& table, std::size_t signal);

/// Set if the rows are unevenly spaced, so that a step is no fixed time. It needs the problem's `sampling`.
std::optional<Warning> uneven_steps_warning(const Problem& problem);

/// Collective. What the errors of each signal are divided by in scores of all signals together: its standard
/// deviation in the masked rows, or 1 if it is constant or the only one.
std::vector<double> signal_scales(const Communicator& comm, const Problem& problem, const Table& table,
                                  const RowMask& rows);

}  // namespace wearcast
