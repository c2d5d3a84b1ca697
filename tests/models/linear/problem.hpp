#pragma once

#include <string>
#include <variant>
#include <vector>

#include "linear/linear_fit.hpp"

namespace wearcast::test {

using linear::AftSettings;
using linear::GaussianSettings;
using linear::GlmSettings;
using linear::LinearFit;
using Values = std::vector<double>;

struct WarnedFit : LinearFit {
  Warnings warnings;
};

/// Data that every rank holds in full. Its settings say which model it is for.
struct Problem {
  /// Named x0, x1, ...
  std::vector<Values> features;
  Values labels;
  RowMask failed;
  /// All rows if empty.
  RowMask mask;
  std::variant<GaussianSettings, GlmSettings, linear::LogisticSettings, AftSettings> settings;
  /// If empty, there are none.
  Values weights;
  std::size_t classes = 0;
  /// These follow the features. Their spans cover all rows.
  std::vector<Feature> indicators;

  linear::LinearSettings& shared();
  /// It refers to `features`.
  Design design(const Communicator& comm) const;
  WarnedFit fit(const Communicator& comm = Communicator::world(),
                const Observer& observer = keep_going) const;
  /// The same fit, made through the family's `Learner`.
  std::unique_ptr<Model> model(const Communicator& comm = Communicator::world()) const;
};

GlmSettings glm_settings(std::string_view family, std::string_view link = "auto");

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
std::string all_notes(const WarnedFit& fit);
void check_close(const Values& found, const Values& expected, double relative);

}  // namespace wearcast::test
