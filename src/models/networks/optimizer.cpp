#include "networks/optimizer.hpp"

#include <bit>
#include <cmath>

namespace wearcast::networks {
namespace {

constexpr double kLossUnit = 0x1p-24;
constexpr double kLargestGroupLoss = 1e8;

}  // namespace

BatchSums::BatchSums(std::size_t weights, std::size_t most_examples)
    : weights_(weights),
      group_offset_(static_cast<std::uint32_t>((std::size_t{1} << 29) /
                                               std::bit_ceil((most_examples + kGroupSize - 1) / kGroupSize))),
      words_(kCounters + (weights + 1) / 2, 0) {}

void BatchSums::add_group(std::span<float> gradient, double loss) {
  words_[0] += std::llround((std::abs(loss) < kLargestGroupLoss ? loss : kLargestGroupLoss) / kLossUnit);
  ++words_[1];
  kernels().add_as_integers(gradient, 1 / kGradientUnit, group_offset_,
                            reinterpret_cast<std::byte*>(words_.data() + kCounters));
}

void BatchSums::reduce(const Communicator& comm) { comm.sum(words_); }

double BatchSums::loss() const { return static_cast<double>(words_[0]) * kLossUnit; }

double BatchSums::gradient_norm() const {
  return std::sqrt(kernels().sum_of_squares(gradient(), weights_, offset())) * kGradientUnit;
}

void Optimizer::update(const BatchSums& sums, const NetworkSettings& settings, std::int64_t most_updates) {
  const auto done = static_cast<double>(updates++);
  const auto all = static_cast<double>(most_updates);
  const double warm_up = std::clamp(all / 20, 1.0, 100.0);
  const double rate = settings.step_size * std::min((done + 1) / warm_up, (all - done) / (all - warm_up + 1));
  first_bias *= first_bias < 1e-20 ? 0 : kFirstMomentDecay;
  second_bias *= second_bias < 1e-20 ? 0 : kSecondMomentDecay;
  const double clipped =
      settings.max_gradient_norm / std::max(settings.max_gradient_norm, sums.gradient_norm());
  const AdamStep step{.offset = sums.offset(),
                      .gradient_unit = static_cast<float>(clipped * BatchSums::kGradientUnit),
                      .rate = static_cast<float>(rate / (1 - first_bias)),
                      .second_correction = static_cast<float>(1 / (1 - second_bias)),
                      .kept = static_cast<float>(1 - rate * settings.weight_decay),
                      .average_share = static_cast<float>(1 / std::clamp(done / 10, 1.0, 100.0))};
  kernels().adamw(step, sums.gradient(), weights.size(),
                  {weights.data(), first_moments.data(), second_moments.data(), averages.data()});
}

}  // namespace wearcast::networks
