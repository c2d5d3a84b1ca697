#include "linear/solver/likelihoods.hpp"

#include <array>
#include <cstring>

#include "wearcast/table/table.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/solver/likelihoods.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::linear::HWY_NAMESPACE {
namespace {

HWY_INLINE void store(LossTerms loss, std::size_t i, RowTerms& terms) {
  terms.values[i] = loss.value;
  terms.slopes[i] = loss.slope;
  terms.curvatures[i] = loss.curvature;
}

/// A distribution's terms at each of a block's values.
template <class Errors>
class BlockTerms {
 public:
  BlockTerms(const RowTerms& terms, std::size_t /*count*/) : z_(terms.combination) {}

  HWY_INLINE LossTerms at(std::size_t i) const { return Errors::at(z_[i]); }
  HWY_INLINE LossTerms above(std::size_t i) const { return Errors::above(z_[i]); }
  HWY_INLINE LossTerms below(std::size_t i) const { return Errors::below(z_[i]); }

 private:
  const std::array<double, kBlockRows>& z_;
};

/// GCC uses no vectors for `Logistic` in one loop. Taken apart, all its terms also share one exp and one log.
template <>
class BlockTerms<Logistic> {
 public:
  BlockTerms(const RowTerms& terms, std::size_t count) : z_(terms.combination) {
    for (std::size_t i = 0; i < count; ++i) odds_[i] = portable_exp(-std::abs(z_[i]));
    for (std::size_t i = 0; i < count; ++i) {
      logs_[i] = portable_log1p(odds_[i]);
      larger_[i] = 1 / (1 + odds_[i]);
    }
  }

  HWY_INLINE LossTerms at(std::size_t i) const {
    const LossTerms tail = above(i);
    return {2 * tail.value - z_[i], 2 * tail.slope - 1, 2 * tail.curvature};
  }
  HWY_INLINE LossTerms above(std::size_t i) const { return tail(z_[i], 1, i); }
  HWY_INLINE LossTerms below(std::size_t i) const { return tail(-z_[i], -1, i); }

 private:
  HWY_INLINE LossTerms tail(double z, double sign, std::size_t i) const {
    const double larger = larger_[i];
    const double smaller = odds_[i] * larger;
    return {(z > 0 ? z : 0) + logs_[i], sign * (z > 0 ? larger : smaller), smaller * larger};
  }

  const std::array<double, kBlockRows>& z_;
  std::array<double, kBlockRows> odds_{};
  std::array<double, kBlockRows> logs_{};
  std::array<double, kBlockRows> larger_{};
};

template <class Errors>
void life_terms_of(std::span<const Censoring> censoring, RowTerms& terms) {
  // As doubles, so that the loop below has one width of element.
  std::array<double, kBlockRows> failed;
  for (std::size_t i = 0; i < censoring.size(); ++i) failed[i] = censoring[i] == Censoring::none ? 1 : 0;
  const BlockTerms<Errors> errors(terms, censoring.size());
  for (std::size_t i = 0; i < censoring.size(); ++i) {
    const LossTerms seen = errors.at(i);
    const LossTerms censored = errors.above(i);
    terms.values[i] = failed[i] != 0 ? seen.value : censored.value;
    terms.slopes[i] = failed[i] != 0 ? seen.slope : censored.slope;
    terms.curvatures[i] = failed[i] != 0 ? seen.curvature : censored.curvature;
  }
  if (std::memchr(censoring.data(), static_cast<int>(Censoring::left), censoring.size()) == nullptr) return;
  for (std::size_t i = 0; i < censoring.size(); ++i) {
    if (censoring[i] == Censoring::left) store(errors.below(i), i, terms);
  }
}

template <class Errors>
void binomial_terms(const double* HWY_RESTRICT labels, std::size_t count, RowTerms& terms) {
  for (double& predictor : terms.combination) predictor = predictor < 700 ? predictor : 700;
  const BlockTerms<Errors> errors(terms, count);
  for (std::size_t i = 0; i < count; ++i) {
    const double y = labels[i];
    const LossTerms one = errors.below(i);
    const LossTerms zero = errors.above(i);
    store(
        {y * one.value + (1 - y) * zero.value, y * one.slope + (1 - y) * zero.slope, -one.slope * zero.slope},
        i, terms);
  }
}

/// The means, and their derivatives by the linear predictor.
struct Means {
  std::array<double, kBlockRows> values;
  std::array<double, kBlockRows> slopes;
};

void find_means(double power, const double* HWY_RESTRICT predictors, std::size_t count, Means& means) {
  if (power == 0) {
    for (std::size_t i = 0; i < count; ++i) means.slopes[i] = means.values[i] = portable_exp(predictors[i]);
  } else if (power == 1) {
    std::copy_n(predictors, count, means.values.begin());
    means.slopes.fill(1);
  } else if (power == -1) {
    for (std::size_t i = 0; i < count; ++i) means.values[i] = 1 / predictors[i];
    for (std::size_t i = 0; i < count; ++i) means.slopes[i] = -means.values[i] * means.values[i];
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      means.values[i] = portable_exp(portable_log(predictors[i]) / power);
      means.slopes[i] = means.values[i] / (power * predictors[i]);
    }
  }
}

/// `loss` is half the deviance, and `rate` the mean's slope over its variance.
HWY_INLINE void store_tweedie(double y, const Means& means, double loss, double rate, std::size_t i,
                              RowTerms& terms) {
  store({means.values[i] > 0 ? loss : kMissing, (means.values[i] - y) * rate, means.slopes[i] * rate}, i,
        terms);
}

void tweedie_terms(double p, const double* HWY_RESTRICT labels, std::size_t count, const Means& means,
                   RowTerms& terms) {
  const auto& mu = means.values;
  if (p == 0) {
    for (std::size_t i = 0; i < count; ++i) {
      const double error = mu[i] - labels[i];
      store({error * error / 2, error * means.slopes[i], means.slopes[i] * means.slopes[i]}, i, terms);
    }
  } else if (p == 1) {
    for (std::size_t i = 0; i < count; ++i) {
      const double y = labels[i];
      const double loss = y * portable_log(y > 0 ? y / mu[i] : 1) - (y - mu[i]);
      store_tweedie(y, means, loss, means.slopes[i] / mu[i], i, terms);
    }
  } else if (p == 2) {
    for (std::size_t i = 0; i < count; ++i) {
      const double inverse = 1 / mu[i];
      const double ratio = labels[i] * inverse;
      store_tweedie(labels[i], means, ratio - 1 - portable_log(ratio), means.slopes[i] * inverse * inverse, i,
                    terms);
    }
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      const double y = labels[i];
      const double power = portable_exp((1 - p) * portable_log(mu[i]));
      const double loss = portable_exp((2 - p) * portable_log(y)) / ((1 - p) * (2 - p)) -
                          y * power / (1 - p) + mu[i] * power / (2 - p);
      store_tweedie(y, means, loss, means.slopes[i] / mu[i] * power, i, terms);
    }
  }
}

void life_terms(Distribution distribution, std::span<const Censoring> censoring, RowTerms& terms) {
  with_distribution(distribution, [&](auto errors) { life_terms_of<decltype(errors)>(censoring, terms); });
}

void glm_terms(const GlmShape& shape, std::span<const double> labels, RowTerms& terms) {
  if (shape.binomial) {
    return with_distribution(*shape.binomial, [&](auto errors) {
      binomial_terms<decltype(errors)>(labels.data(), labels.size(), terms);
    });
  }
  Means means;
  find_means(shape.link_power, terms.combination.data(), labels.size(), means);
  tweedie_terms(shape.variance_power, labels.data(), labels.size(), means, terms);
}

}  // namespace
}  // namespace wearcast::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::linear {

HWY_EXPORT(life_terms);
HWY_EXPORT(glm_terms);

void life_terms(Distribution distribution, std::span<const Censoring> censoring, RowTerms& terms) {
  HWY_DYNAMIC_DISPATCH(life_terms)(distribution, censoring, terms);
}

void glm_terms(const GlmShape& shape, std::span<const double> labels, RowTerms& terms) {
  HWY_DYNAMIC_DISPATCH(glm_terms)(shape, labels, terms);
}

double GlmShape::link(double mean) const {
  if (binomial) return quantile_of(*binomial, mean);
  return link_power == 0 ? portable_log(mean) : portable_pow(mean, link_power);
}

double GlmShape::mean(double predictor) const {
  if (is_missing(predictor)) return kMissing;
  if (binomial) return probability_below(*binomial, predictor);
  return link_power == 0 ? portable_exp(predictor) : portable_pow(predictor, 1 / link_power);
}

}  // namespace wearcast::linear
#endif
