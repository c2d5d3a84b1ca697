#pragma once

#include <span>
#include <string>

#include "wearcast/table/table.hpp"

namespace wearcast::extraction {

/// Whether a column is named or written as a time, and runs forward as that of samples does.
bool looks_like_time(const Column& column);

/// The seconds in one unit of a column of times, by its row of units or else its name. Without either it
/// counts seconds. Throws an input error for a unit that is not one of time.
double seconds_in_unit(const std::string& name, const std::string& unit);

/// Samples a second, to six digits. Throws an input error that starts with `place` unless the times are
/// evenly spaced.
double rate_of(std::span<const double> times, double seconds_in_unit, const std::string& place);

double to_digits(double value, int digits);

}  // namespace wearcast::extraction
