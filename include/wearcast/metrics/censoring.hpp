#pragma once

#include <vector>

#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// Kaplan and Meier's estimate of the chance that a working tool has not been taken off by some age. Failed
/// rows alone hold too few long lives, and scores correct for that with this curve. For a `remaining` label,
/// ages count from the tool's first row.
class CensoringCurve {
 public:
  /// Collective.
  CensoringCurve(const Communicator& comm, const Share& share, const Labels& labels, const RowMask& rows);

  /// The chance of not having been taken off before `age`.
  double followed(double age) const;

  /// How a row counts in a score of labels and predictions that are both cut off at `limit`.
  struct Counted {
    double weight = 0;
    double limit = 0;
  };
  /// Lives are cut off at the age to which fewer than one in 20 are followed. A row that is censored before
  /// it counts for nothing, and the others by one over their chance of being followed so far.
  Counted counted(const Labels& labels, std::size_t row) const;

  /// By how much the prediction would have been seen to exceed a failed row's life, on average over the times
  /// at which the tool might have been taken off (Honoré, Khan and Powell 2002).
  double excess(const Labels& labels, std::size_t row, double prediction) const;

 private:
  /// The area under the curve up to `age`.
  double area(double age) const;

  /// At each of the ascending `ages_`, the chance falls to its `chances_`, and the area so far is its
  /// `areas_`.
  std::vector<double> ages_;
  std::vector<double> chances_;
  std::vector<double> areas_;
  double horizon_;
};

}  // namespace wearcast
