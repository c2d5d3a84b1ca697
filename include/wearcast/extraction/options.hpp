#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wearcast/features/waveform.hpp"

namespace wearcast {

/// How raw signals become one row for each cut. docs/signals.md explains each field under its option.
struct ExtractOptions {
  /// The columns whose values divide a file into cuts.
  std::vector<std::string> by;
  /// If positive, the cuts are divided further into windows of this many rows.
  std::int64_t window = 0;

  /// By default, all numeric columns that have no other role.
  std::vector<std::string> signals;
  /// Columns that are copied, with each cut's first value.
  std::vector<std::string> keep;
  /// The column of each sample's time. By default, one that is named or written as a time.
  std::string time;
  /// Samples a second. If 0, it comes from the time.
  double rate = 0;

  /// Whether to look for the steady part of each cut.
  bool finds_steady_part = false;
  /// Otherwise, the share of each cut to use, from its middle.
  double middle_share = 1;

  /// Its `rate_of_bands` is worked out. With a spindle speed, 0 harmonics stand for 3.
  SpectrumSettings spectrum;
  /// Each is a number, or the name of a column, a path's field or a joined column. The speed is in rpm.
  std::string spindle_speed;
  std::string teeth;
};

/// Throws an input error for the mistakes that need no data.
void check_options(const ExtractOptions& options);

}  // namespace wearcast
