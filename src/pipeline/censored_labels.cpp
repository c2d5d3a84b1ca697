#include "censored_labels.hpp"

#include <algorithm>
#include <array>

#include "linear/aft.hpp"
#include "trees/learners.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast {
namespace {

/// A mean is taken over this many evenly spaced quantiles.
constexpr std::size_t kQuantiles = 8;
/// The AFT model is fitted before every fit of the model itself, so it is small and takes a sample.
constexpr std::int64_t kMostRows = 20000;
constexpr std::int64_t kMostCells = 2000000;
constexpr std::int64_t kFewestRowsForTrees = 200;

/// Weibull lives: exp(location) times the cumulative hazard to the power of `scale`.
struct WeibullLives {
  Buffer<double> locations;
  double scale = 1;

  double hazard_at(std::size_t row, double age) const {
    return age > 0 ? portable_exp((portable_log(age) - locations[row]) / scale) : 0;
  }
  double age_at(std::size_t row, double hazard) const {
    return portable_exp(locations[row] + scale * portable_log(hazard));
  }
};

/// The same rows of some examples on every rank.
struct Sample {
  Design design;
  std::vector<double> labels;
  std::vector<double> weights;
  RowMask exact;
};

Sample sample_of(const Communicator& comm, const Examples& examples) {
  const std::int64_t most = std::min(kMostRows, kMostCells / (1 + std::ssize(examples.design.features)));
  const std::vector<std::size_t> rows = sample_rows(comm, examples.design.share, examples.rows, most);
  Sample sample{.labels = gather_rows(comm, examples.label(), rows)};
  sample.design.share = Share::of(std::ssize(sample.labels), 0, 1);
  for (const Feature& feature : examples.design.features) {
    const std::vector<double> values = comm.concatenate(feature.at(rows));
    sample.design.features.push_back({.name = feature.name,
                                      .source = keep({values.begin(), values.end()}, sample.design.computed),
                                      .categories = feature.categories});
  }
  if (examples.weights) sample.weights = gather_rows(comm, *examples.weights, rows);
  for (const std::size_t row : rows) sample.exact.push_back((*examples.failed)[row]);
  sample.exact = comm.concatenate(sample.exact);
  return sample;
}

/// Trees need no assumption on how features act. But on few rows they miss a trend that a linear model would
/// then be held back from.
WeibullLives fit_lives(const Communicator& comm, const Examples& all, bool is_for_linear_model) {
  const Sample sample = sample_of(comm, all);
  const RowMask rows(sample.exact.size(), 1);
  const Examples examples{
      sample.design, {sample.labels}, rows, all.weights ? OptionalColumn(sample.weights) : std::nullopt, 0,
      &sample.exact};
  const Design design{all.design.share, all.design.features};
  const Communicator alone = Communicator::self();
  if (const std::int64_t features = std::ssize(design.features);
      features == 0 || (is_for_linear_model && std::ssize(rows) < kFewestRowsForTrees &&
                        4 * features <= std::ranges::count(sample.exact, 1))) {
    const LinearFit fit = fit_aft(alone, examples, Parameters(aft_parameters()).set("reg-param", 0.01));
    return {fit.predictors[0].values(design), fit.scale.value_or(1)};
  }
  Parameters parameters(boosting_parameters());
  parameters.set("loss", "aft")
      .set("num-trees", std::int64_t{40})
      .set("step-size", 0.25)
      .set("max-depth", std::int64_t{3});
  parameters.set("min-instances-per-node", std::clamp<std::int64_t>(std::ssize(rows) / 4, 2, 20));
  Ensemble ensemble;
  grow_boosting(alone, examples, parameters, keep_going, ensemble);
  Predictions locations{Buffer<double>(design.share.rows, ensemble.bases[0])};
  add_outputs(ensemble.trees, design, locations);
  return {std::move(locations[0]), ensemble.scales.back()};
}

void check_lives(const Communicator& comm, const Dataset& data) {
  const std::optional<LabelLives>& lives = data.labels.lives;
  if (lives && moments(comm, lives->values, data.labels.present).minimum >= 0) return;
  throw input_error(
      "Some rows are censored, and their labels cannot be estimated, since {} is not a life. Leave out "
      "--event, or add --censored drop to learn from the failed rows alone.",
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
                                        const Examples& examples, const Pipeline& pipeline) {
  check_lives(comm, data);
  const Labels& labels = data.labels;
  const LabelLives lives = labels.lives.value_or(LabelLives());
  const double cap = lives.are_labels ? pipeline.bounds.most : lives.cap;
  const RowMask exact = exact_lives(labels, labels.failed, cap);
  Buffer<double> estimates(lives.values.size());
  std::ranges::transform(lives.values, estimates.begin(), [&](double life) { return std::min(life, cap); });
  const WeibullLives fitted =
      fit_lives(comm, {examples.design, {estimates}, examples.rows, labels.weights, 0, &exact},
                pipeline.candidate.trees() == 0);

  const Parameters& parameters = pipeline.candidate.parameters;
  const bool draws =
      !lives.are_labels || parameters.is("loss", "quantile") || parameters.is("loss", "absolute");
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
