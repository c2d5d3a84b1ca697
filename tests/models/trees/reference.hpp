#pragma once

#include <string>
#include <vector>

#include "trees/learners.hpp"

namespace wearcast::test {

enum class Learner { tree, forest, boosting };

Parameters defaults_of(Learner learner);

/// All rows of a problem, held by every rank.
struct Sample {
  std::vector<std::vector<double>> columns;
  /// By column; 0 for numbers.
  std::vector<std::size_t> categories;
  std::vector<double> labels;
  RowMask mask;
  /// If empty, there are none.
  std::vector<double> weights;
  std::size_t classes = 0;
  /// For the AFT loss.
  RowMask failed;

  /// This rank's share.
  Design design(const Communicator& comm) const;
  /// By the library, on all ranks.
  Ensemble fit(Learner learner, const Parameters& parameters, const Observer& observer = keep_going,
               Ensemble partial = {}, const Communicator& world = Communicator::world()) const;
};

/// Columns of every awkward kind in turn: sorted, tied, with gaps, duplicated, constant and categorical.
Sample awkward_sample(std::uint32_t seed, std::size_t rows, std::size_t features);

/// The output for a row, found by comparing its raw values.
double walk(const Tree& tree, const Sample& sample, std::size_t row);
double predict_by_walking(const Ensemble& ensemble, const Sample& sample, std::size_t row);

/// The slow and obvious way, on this rank alone. It shares with the library only what defines the result:
/// bin edges, the fixed-point format, the random draws and the gain formula.
Ensemble reference_fit(Learner learner, const Sample& sample, const Parameters& parameters);

/// "none" if they are equal.
std::string first_difference(const Ensemble& found, const Ensemble& expected);

}  // namespace wearcast::test
