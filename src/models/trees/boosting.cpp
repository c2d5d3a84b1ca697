#include <utility>

#include "trees/ensemble/tile_tree.hpp"
#include "trees/losses/loss.hpp"
#include "wearcast/models/trends.hpp"

namespace wearcast::trees {
namespace {

void grow_with_early_stopping(const LossContext& context, std::span<const FeatureBins> bins,
                              const FitOptions& options, const std::function<void()>& add_round) {
  const auto& [comm, examples, settings, label_scale, ensemble] = context;
  const BinnedRows binned(examples.design, *options.held_out, bins);
  const Examples held_out{examples.design,  examples.labels,  *options.held_out,
                          examples.weights, examples.classes, examples.failed};
  const HeldOutError error_of = settings.loss->error.make({comm, held_out, settings, label_scale, ensemble});
  ensemble.held_out_metric = settings.loss->error.name;
  Predictions totals;
  for (const double base : ensemble.bases) totals.emplace_back(binned.rows(), base);

  std::vector<double>& errors = ensemble.held_out_errors;
  const auto patience = static_cast<std::size_t>(settings.early_stopping_rounds);
  std::size_t best = ensemble.rounds_within(errors.size());
  std::size_t scored = 0;
  while (wants_more(ensemble, settings.rounds, options) && errors.size() < best + patience) {
    add_round();
    for (; scored < ensemble.trees.size(); ++scored)
      TileTree(ensemble.trees[scored], bins).add_outputs(binned, totals, scored % totals.size());
    errors.push_back(error_of(totals));
    if (best > 0 && !(errors.back() < errors[best - 1])) continue;
    best = errors.size();
    ensemble.best_gains = ensemble.gains;
  }
  ensemble.trees.resize(best * totals.size());
  if (ensemble.life_distribution) ensemble.scales.resize(best);
  ensemble.gains = std::exchange(ensemble.best_gains, {});
}

}  // namespace

Ensemble fit_ensemble(const Communicator& comm, const Examples& examples, const BoostingSettings& settings,
                      const FitOptions& options) {
  Ensemble ensemble = resume_ensemble(options);
  // Resumed trees are applied to the features as they came, and so are those that early stopping watches.
  const bool reads_once = ensemble.trees.empty() && options.held_out == nullptr;
  GrowthSettings growth = settings.growth(examples.design.features.size());
  growth.rules = {settings.leaf_l2, monotone_directions(comm, examples, settings.monotone)};
  const TrainingSet set = TrainingSet::of(comm, examples, settings, reads_once ? options.release : nullptr);
  const LossContext context{comm, examples, settings, set.label_scale, ensemble};
  const std::unique_ptr<Loss> loss = settings.loss->make(context);
  for (int& direction : growth.rules.directions) direction *= loss->sign_of_outputs();
  Grower grower(comm, set.rows, set.bins, growth, true);
  if (!reads_once && options.held_out == nullptr) options.release(set.bins.size());
  auto bagging =
      Bagging::without_replacement(settings.subsampling_rate, static_cast<std::uint32_t>(settings.seed));

  const auto add_round = [&] {
    if (settings.subsampling_rate < 1)
      loss->targets.weights = bagging.draw(comm, examples.design.share, examples.rows, ensemble.rounds());
    for (std::size_t output = 0; output < ensemble.bases.size(); ++output) {
      const Criterion& criterion = loss->compute_gradients(output);
      std::vector<GrownNode>& nodes = grower.grow(loss->targets, criterion, ensemble.trees.size());
      loss->take_step(grower, nodes, output);
      append_tree(nodes, set.bins, criterion, ensemble);
    }
  };
  if (options.held_out == nullptr) {
    while (wants_more(ensemble, settings.rounds, options)) add_round();
  } else {
    grow_with_early_stopping(context, set.bins, options, add_round);
  }
  return ensemble;
}

Predictions LossContext::totals() const {
  Predictions all;
  for (const double base : ensemble.bases) all.emplace_back(examples.rows.size(), base);
  add_outputs(ensemble.trees, examples.design, all, &examples.rows);
  for (Buffer<double>& column : all)
    column.resize(keep_masked<double>(column, examples.rows.data(), column.data()));
  return all;
}

}  // namespace wearcast::trees
