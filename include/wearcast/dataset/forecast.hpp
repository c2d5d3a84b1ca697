#pragma once

// What a forecast asks of its data.

#include <span>
#include <string>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

inline constexpr std::size_t kLongestHorizon = 2000;
/// Of signals times steps.
inline constexpr std::size_t kMostForecastOutputs = 20000;

/// Without an order, asks for the columns that are named like times, so that one can become the order.
void request_possible_orders(std::vector<ColumnRequest>& requests, const DataFiles& files,
                             const Roles& roles);

/// Collective. Once the columns' types are known, settles the signals and the inputs. The data's only column
/// of timestamps becomes the order if there is none, and one file without a group becomes one series.
Warnings settle_forecast(const Communicator& comm, const DataFiles& files, const Table& table,
                         std::span<const std::string> also_reserved, Problem& problem);

/// Set if the rows are unevenly spaced, so that a step is no fixed time. It needs the problem's `sampling`.
std::optional<Warning> uneven_steps_warning(const Problem& problem);

/// Collective. What the errors of each signal are divided by in scores of all signals together: its standard
/// deviation in the masked rows, or 1 if it is constant or the only one.
std::vector<double> signal_scales(const Communicator& comm, const Problem& problem, const Table& table,
                                  const RowMask& rows);

}  // namespace wearcast
