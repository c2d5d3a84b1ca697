#include "censored_labels.hpp"

#include <algorithm>
#include <array>

#include "wearcast/core/error.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/models/weibull_lives.hpp"

namespace wearcast {
namespace {

/// A mean is taken over this many evenly spaced quantiles.
constexpr std::size_t kQuantiles = 8;

void check_lives(const Communicator& comm, const Dataset& data) {
  const std::optional<LabelLives>& lives = data.labels.lives;
  if (lives && moments(comm, lives->values, data.labels.present).minimum >= 0) return;
  throw input_error(
      "Some rows are censored, and their labels cannot be estimated, since {} is not a lifetime. Leave out "
      "[[event]], or add [[censored drop]] to learn from the failed rows alone.",
      data.problem.terms.label.title());
}

}  // namespace

RowMask exact_lives(const Labels& labels, const RowMask& failed, double cap) {
  RowMask exact = failed;
  const std::span<const double> lives = labels.lives ? labels.lives->values : labels.values;
  for (std::size_t row = 0; row < exact.size(); ++row) exact[row] = lives[row] < cap ? exact[row] : 0;
  return exact;
}

Buffer<double> estimate_censored_labels(const Communicator& comm, const Dataset& data,
                                        const Examples& examples, const Pipeline& pipeline,
                                        KnownLifeModels* known) {
  check_lives(comm, data);
  const Labels& labels = data.labels;
  const LabelLives lives = labels.lives.value_or(LabelLives());
  const double cap = lives.are_labels ? pipeline.bounds.most : lives.cap;
  const RowMask exact = exact_lives(labels, labels.failed, cap);
  Buffer<double> estimates(lives.values.size());
  std::ranges::transform(lives.values, estimates.begin(), [&](double life) { return std::min(life, cap); });
  const WeibullLives fitted =
      fit_weibull_lives(comm, {examples.design, {estimates}, examples.rows, labels.weights, 0, &exact},
                        pipeline.features.encoding, known);

  const bool draws = !lives.are_labels || !pipeline.candidate.traits().predicts_mean;
  const Random random(0, Purpose::row_sample);
  const auto is_censored = [&](std::size_t row) {
    return labels.present[row] != 0 && labels.failed[row] == 0;
  };
  // The hazard that a tool has yet to run is exponential, whatever its age.
  std::array<double, kQuantiles> further{};
  for (std::size_t i = 0; i < kQuantiles; ++i)
    further[i] = -portable_log((static_cast<double>(i) + 0.5) / kQuantiles);
  for (std::size_t row = 0; row < estimates.size(); ++row) {
    if (!is_censored(row)) continue;
    const double so_far = estimates[row];
    const double hazard = fitted.hazard_at(row, so_far);
    const auto life_after = [&](double more) {
      return std::isfinite(hazard) ? std::clamp(fitted.age_at(row, hazard + more), so_far, cap) : so_far;
    };
    if (draws) {
      estimates[row] = life_after(
          -portable_log(random.uniform(1, static_cast<std::uint64_t>(data.table.share.first_row) + row)));
      continue;
    }
    estimates[row] = 0;
    for (const double more : further) estimates[row] += life_after(more) / kQuantiles;
  }
  if (!lives.are_labels) estimates = labels_of_lives(data.problem, std::move(estimates));
  for (std::size_t row = 0; row < estimates.size(); ++row) {
    // A drawn life may lie beyond the last of the label's intervals.
    if (!is_censored(row) || is_missing(estimates[row])) estimates[row] = labels.values[row];
  }
  return estimates;
}

}  // namespace wearcast
