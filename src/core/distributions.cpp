#include "wearcast/core/distributions.hpp"

namespace wearcast {

const Parameter& distribution_parameter() {
  static const Parameter parameter{
      .name = "distribution",
      .default_value = "weibull",
      .help = "of a life, given its features",
      .choices = {"weibull", "lognormal", "loglogistic"},
      .synonyms = {{"log-normal", "lognormal"}, {"log-logistic", "loglogistic"}}};
  return parameter;
}

double probability_below(Distribution distribution, double z) {
  return portable_exp(-with_distribution(distribution, [=](auto type) { return type.below(z).value; }));
}

double quantile_of(Distribution distribution, double probability) {
  if (distribution == Distribution::extreme) return portable_log(-portable_log1p(-probability));
  if (distribution == Distribution::logistic) return portable_log(probability / (1 - probability));
  if (probability == 0.5) return 0;
  if (probability > 0.5) return -quantile_of(distribution, 1 - probability);
  // The log of the probability is concave, so Newton's method rises to the root from any point below it.
  const double wanted = -portable_log(probability);
  double z = -std::sqrt(2 * wanted);
  for (int step = 0; step < 12; ++step) {
    const LossTerms loss = Normal::below(z);
    z -= (loss.value - wanted) / loss.slope;
  }
  return z;
}

}  // namespace wearcast
