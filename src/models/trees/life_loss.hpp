#pragma once

#include "trees/training_set.hpp"
#include "wearcast/core/distributions.hpp"

namespace wearcast {

/// The lives of the masked rows alone, as AFT's likelihood takes them. A failure at time 0 is left-censored
/// at the smallest positive time, and a censored 0 says nothing.
class KeptLives {
 public:
  /// Collective. Throws an input error if no time is positive.
  KeptLives(const Communicator& comm, const Examples& examples, Distribution distribution);

  /// Their labels are the log times.
  const KeptRows& rows() const { return rows_; }
  /// Whether the failure was seen at that very time.
  bool is_exact(std::size_t row) const { return kinds_[row] == kExact; }
  /// Minus the log likelihood at z = (log time - location) / scale, without the scale's part.
  LossTerms surprise(std::size_t row, double z) const;
  /// Collective. The mean of that with it.
  double mean_loss(const Communicator& comm, std::span<const double> locations, double scale) const;

 private:
  enum Kind : std::uint8_t { kExact, kLater, kEarlier, kUnknown };

  Distribution distribution_;
  KeptRows rows_;
  std::vector<Kind> kinds_;
};

}  // namespace wearcast
