#pragma once

// Factor analysis: a few common causes, such as wear and load, and each input's own noise. It predicts each
// input from the others, and its size grows only with their number.

#include <array>
#include <span>
#include <vector>

namespace wearcast::drift {

inline constexpr std::size_t kFactors = 4;
using FactorValues = std::array<double, kFactors>;

/// Of standardised inputs.
struct Factors {
  /// By input.
  std::vector<FactorValues> loadings;
  std::vector<double> noise_variances;

  /// By expectation-maximisation. The `rows` are centred and have no gaps.
  static Factors fit(std::span<const double> rows, std::size_t inputs);
};

/// The regression of each input on the others, among those that are present.
class Regressions {
 public:
  /// Reads from `example` only where it has gaps. Without one, all inputs are present.
  explicit Regressions(const Factors& factors, std::span<const double> example = {});

  /// Each input less its prediction, or a gap.
  void write_residuals(std::span<const double> values, std::span<double> residuals) const;
  /// The standard deviation of an input's residual, if the factors were right.
  double spread(std::size_t input) const { return spreads_[input]; }

  /// The mean and the covariance of the factors, given a row.
  FactorValues factors_of(std::span<const double> values) const;
  const std::array<FactorValues, kFactors>& covariance() const { return covariance_; }

 private:
  std::vector<FactorValues> loadings_;
  /// An input's loadings over its noise, or 0 if it is absent.
  std::vector<FactorValues> weights_;
  std::array<FactorValues, kFactors> covariance_{};
  /// They undo an input's own part in its prediction.
  std::vector<double> corrections_;
  std::vector<double> spreads_;
};

}  // namespace wearcast::drift
