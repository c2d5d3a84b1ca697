#pragma once

#include <string>
#include <vector>

#include "linear/aft.hpp"
#include "linear/gaussian.hpp"
#include "linear/glm.hpp"

namespace wearcast::test {

using Values = std::vector<double>;

/// Data that every rank holds in full. `failed`, `classes` or its parameters say which model it is for.
struct Problem {
  /// Named x0, x1, ...
  std::vector<Values> features;
  Values labels;
  RowMask failed;
  /// All rows if empty.
  RowMask mask;
  Parameters parameters{gaussian_parameters()};
  /// If empty, there are none.
  Values weights;
  std::size_t classes = 0;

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

/// Counts whose log mean is linear.
Problem poisson_problem(std::size_t rows, std::size_t features);
/// Classes that cut a noisy linear function.
Problem logistic_problem(std::size_t rows, std::size_t features, std::size_t classes);

/// The intercept, the coefficients and any scale.
Values estimates(const LinearFit& fit);
std::string all_notes(const LinearFit& fit);
void check_close(const Values& found, const Values& expected, double relative);

}  // namespace wearcast::test
