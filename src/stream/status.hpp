#pragma once

#include "scorer.hpp"

namespace wearcast::stream {

/// The periodic line, and the last one.
class Status {
 public:
  /// It refers to both.
  Status(const Scorer& scorer, double every_seconds, const Console& console);

  bool is_due() const;
  /// `lag` is the number of records that wait, if that is known.
  void report(std::optional<std::int64_t> lag);
  void finish() const;

 private:
  std::string totals() const;

  const Scorer& scorer_;
  double every_seconds_;
  const Console& console_;
  double last_second_;
  std::int64_t last_records_ = 0;
};

}  // namespace wearcast::stream
