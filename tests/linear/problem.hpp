#pragma once

#include <string>
#include <vector>

#include "wearcast/linear/aft.hpp"
#include "wearcast/linear/gaussian.hpp"

namespace wearcast::test {

using Values = std::vector<double>;

/// Data that every rank holds in full. It is for AFT if `failed` is set, and else for least squares.
struct Problem {
  /// Named x0, x1, ...
  std::vector<Values> features;
  Values labels;
  RowMask failed;
  /// All rows if empty.
  RowMask mask;
  Parameters parameters{gaussian_parameters()};

  /// It refers to `features`.
  Design design(const Communicator& comm) const;
  LinearFit fit(const Communicator& comm = Communicator::world(),
                const Observer& observer = keep_going) const;
};

/// Standard normal numbers, the same for the same stream.
Values normals(std::size_t rows, std::uint64_t stream);
/// A noisy linear function of normal features.
Problem gaussian_problem(std::size_t rows, std::size_t features);
/// Weibull lives of scale 0.5, about a third of them censored.
Problem aft_problem(std::size_t rows, std::size_t features);

/// The intercept, the coefficients and any scale.
Values estimates(const LinearFit& fit);
std::string all_notes(const LinearFit& fit);
void check_close(const Values& found, const Values& expected, double relative);

}  // namespace wearcast::test
