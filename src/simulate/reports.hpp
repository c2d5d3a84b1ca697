#pragma once

#include "wearcast/table/table.hpp"

namespace wearcast {

/// Send-on-delta: a line with the machine, tool, time, name and value for each report. The table's first
/// columns are sensors, each with one of the `thresholds`. A sensor reports in a tool's first row, every
/// `period` seconds, and whenever it has moved by more than its threshold since its last report. So does any
/// label of faults.
Table log_of_reports(const Table& table, std::span<const double> thresholds, double period);

}  // namespace wearcast
