#include "networks/losses.hpp"

#include <cmath>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::networks {
namespace {

/// The mean over the outputs of half the squared error, or of the absolute one.
double distance_loss(std::span<float> outputs, const float* targets, double weight, bool is_squared) {
  for (std::size_t k = 0; k < outputs.size(); ++k)
    outputs[k] = std::isnan(targets[k]) ? 0 : outputs[k] - targets[k];
  const auto count = static_cast<double>(outputs.size());
  const double loss = lane_sum(outputs.size(), [&](std::size_t k) {
    const double error = outputs[k];
    return is_squared ? error * error / 2 : std::abs(error);
  });
  const auto factor = static_cast<float>(weight / count);
  for (float& error : outputs)
    error = is_squared ? factor * error : error > 0 ? factor : error < 0 ? -factor : 0;
  return loss / count;
}

double class_loss(std::span<float> outputs, std::size_t label, double weight) {
  if (outputs.size() == 1) {
    const LossTerms terms = label == 1 ? Logistic::below(outputs[0]) : Logistic::above(outputs[0]);
    outputs[0] = static_cast<float>(weight * terms.slope);
    return terms.value;
  }
  const double largest = std::ranges::max(outputs);
  double total = 0;
  for (const float score : outputs) total += portable_exp(score - largest);
  const double loss = portable_log(total) + largest - outputs[label];
  for (std::size_t k = 0; k < outputs.size(); ++k)
    outputs[k] =
        static_cast<float>(weight * (portable_exp(outputs[k] - largest) / total - (k == label ? 1 : 0)));
  return loss;
}

}  // namespace

double ExampleLoss::take(std::span<float> outputs, const float* targets, double weight) {
  if (kind == NetworkLoss::logistic) return class_loss(outputs, static_cast<std::size_t>(targets[0]), weight);
  if (kind != NetworkLoss::aft) return distance_loss(outputs, targets, weight, kind == NetworkLoss::squared);

  // Beyond this, the loss goes on as a straight line, so that one far-off life cannot decide a batch.
  const double farthest = distribution == Distribution::extreme ? 4 : 50;
  const auto censoring = static_cast<Censoring>(static_cast<int>(targets[1]));
  const double exact = censoring == Censoring::none ? 1 : 0;
  const double log_scale = kScaleWeightFactor * scale_weight;
  const double scale = portable_exp(log_scale);
  const double z = (targets[0] - outputs[0]) / scale;
  const double near = std::min(z, farthest);
  const LossTerms terms =
      with_distribution(distribution, [&](auto known) { return life_terms(known, censoring, near); });
  outputs[0] = static_cast<float>(-weight * terms.slope / scale);
  scale_gradient += weight * kScaleWeightFactor * (exact - z * terms.slope);
  return terms.value + (z - near) * terms.slope + exact * log_scale;
}

}  // namespace wearcast::networks
