#pragma once

#include <optional>
#include <span>
#include <string>

#include "wearcast/table/table.hpp"

namespace wearcast::extraction {

bool is_named_as_time(const std::string& column);
/// Whether a column is named or written as a time, and runs forward as that of samples does.
bool looks_like_time(const Column& column);

/// The seconds in one unit of a column of times, by its row of units or else its name, if either tells.
/// Throws an input error for a unit that is not one of time.
std::optional<double> seconds_in_unit(const std::string& name, const std::string& unit);

/// Samples a second, to six digits. Times without a unit are seconds, unless their size shows a finer clock
/// that started in 1970. Throws an input error that starts with `place` unless they are evenly spaced.
double rate_of(std::span<const double> times, std::optional<double> seconds_in_unit,
               const std::string& place);

double to_digits(double value, int digits);

}  // namespace wearcast::extraction
