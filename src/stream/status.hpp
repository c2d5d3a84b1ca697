#pragma once

#include "scorer.hpp"

namespace wearcast::stream {

/// Logs a scorer's rate and totals at intervals, and its totals at the end.
class StatusReporter {
 public:
  StatusReporter(const Scorer& scorer, double every_seconds, const Monitor& monitor);

  bool is_due() const;
  /// `lag` is the number of records that wait, if that is known.
  void report(std::optional<std::int64_t> lag);
  void finish() const;

 private:
  std::string totals() const;

  const Scorer& scorer_;
  double every_seconds_;
  const Monitor& monitor_;
  double reported_at_;
  std::int64_t last_records_ = 0;
};

}  // namespace wearcast::stream
