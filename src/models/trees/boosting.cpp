#include <utility>

#include "trees/learners.hpp"
#include "trees/loss.hpp"
#include "trees/progress.hpp"
#include "trees/tile_tree.hpp"

namespace wearcast {
namespace {

/// Adds rounds to an ensemble. It refers to its arguments.
class Booster {
 public:
  Booster(const Communicator& comm, const Examples& examples, const BoostingSettings& settings,
          Ensemble& ensemble)
      : comm_(comm),
        examples_(examples),
        settings_(settings),
        ensemble_(ensemble),
        set_(TrainingSet::of(comm, examples, settings)),
        grower_(comm, set_.rows, set_.bins, settings.growth(set_.bins.size()), true),
        loss_(settings.loss->make({comm, examples, settings, set_.bulk, ensemble})) {
    if (settings.subsampling_rate < 1)
      bagging_ =
          Bagging::without_replacement(settings.subsampling_rate, static_cast<std::uint32_t>(settings.seed));
  }

  void grow(const FitOptions& options) {
    while (wants_more(ensemble_, settings_.rounds, options)) add_round();
  }

  void grow_with_early_stopping(const RowMask& held_out, const FitOptions& options) {
    const BinnedRows binned(examples_.design, held_out, set_.bins);
    const Examples watched{examples_.design,  examples_.labels,  held_out,
                           examples_.weights, examples_.classes, examples_.failed};
    const HeldOutError error_of =
        settings_.loss->metric.make({comm_, watched, settings_, set_.bulk, ensemble_});
    Predictions totals;
    for (const double base : ensemble_.bases) totals.emplace_back(binned.rows(), base);

    std::vector<double>& errors = ensemble_.held_out_errors;
    const auto patience = static_cast<std::size_t>(settings_.early_stopping_rounds);
    std::size_t best = ensemble_.rounds_within(errors.size());
    std::size_t scored = 0;
    while (wants_more(ensemble_, settings_.rounds, options) && errors.size() < best + patience) {
      add_round();
      for (; scored < ensemble_.trees.size(); ++scored)
        TileTree(ensemble_.trees[scored], set_.bins).add_outputs(binned, totals, scored % totals.size());
      errors.push_back(error_of(totals));
      if (best > 0 && !(errors.back() < errors[best - 1])) continue;
      best = errors.size();
      ensemble_.best_gains = ensemble_.gains;
    }
    ensemble_.trees.resize(best * totals.size());
    if (ensemble_.life_distribution) ensemble_.scales.resize(best);
    ensemble_.gains = std::exchange(ensemble_.best_gains, {});
  }

 private:
  void add_round() {
    if (bagging_)
      loss_->targets.weights =
          bagging_->draw(comm_, examples_.design.share, examples_.rows, ensemble_.rounds());
    for (std::size_t output = 0; output < ensemble_.bases.size(); ++output) {
      const Criterion& criterion = loss_->compute_gradients(output);
      std::vector<GrownNode>& nodes = grower_.grow(loss_->targets, criterion, ensemble_.trees.size());
      loss_->take_step(grower_, nodes, output);
      append(nodes, set_.bins, criterion, ensemble_);
    }
  }

  const Communicator& comm_;
  const Examples& examples_;
  const BoostingSettings& settings_;
  Ensemble& ensemble_;
  TrainingSet set_;
  Grower grower_;
  std::unique_ptr<Loss> loss_;
  std::optional<Bagging> bagging_;
};

}  // namespace

Ensemble fit_boosting(const Communicator& comm, const Examples& examples, const BoostingSettings& settings,
                      const FitOptions& options) {
  Ensemble ensemble = resume_ensemble(options);
  Booster booster(comm, examples, settings, ensemble);
  if (options.held_out == nullptr) {
    booster.grow(options);
  } else {
    booster.grow_with_early_stopping(*options.held_out, options);
  }
  return ensemble;
}

}  // namespace wearcast
