#include <algorithm>
#include <cmath>
#include <utility>

#include "trees/learners.hpp"
#include "trees/life_loss.hpp"
#include "trees/loss.hpp"
#include "trees/tile_tree.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace {

std::unique_ptr<Loss> loss_for(const BoostingStart& start) {
  if (start.examples.classes > 0) return logistic_loss(start);
  if (start.parameters.is("loss", "aft")) return life_loss(start);
  const bool squared = start.parameters.is("loss", "auto") || start.parameters.is("loss", "squared");
  return squared && !start.examples.weights ? plain_squared_loss(start) : regression_loss(start);
}

/// An ensemble and what it takes to add a round. It refers to its arguments.
class Boosting {
 public:
  Boosting(const Communicator& comm, const Examples& examples, const Parameters& parameters,
           Ensemble& ensemble)
      : comm_(comm),
        examples_(examples),
        ensemble_(ensemble),
        set_(TrainingSet::of(comm, examples, parameters)),
        settings_(ensemble_settings(parameters, set_.bins.size(), "all")),
        grower_(comm, set_.rows, set_.bins, settings_, true),
        loss_(loss_for({comm, examples, parameters, set_.bulk, ensemble})) {
    if (const double rate = parameters.real("subsampling-rate"); rate < 1)
      bagging_ = Bagging::without_replacement(rate, settings_.seed);
  }

  const std::vector<FeatureBins>& bins() const { return set_.bins; }

  void add_round() {
    if (bagging_)
      loss_->targets.weights =
          bagging_->draw(comm_, examples_.design.share, examples_.rows, ensemble_.rounds());
    for (std::size_t output = 0; output < ensemble_.bases.size(); ++output) {
      const Criterion& criterion = loss_->aim(output);
      std::vector<GrownNode>& nodes = grower_.grow(loss_->targets, criterion, ensemble_.trees.size());
      loss_->take_step(grower_, nodes, output);
      append(nodes, set_.bins, criterion, ensemble_);
    }
  }

 private:
  const Communicator& comm_;
  const Examples& examples_;
  Ensemble& ensemble_;
  TrainingSet set_;
  GrowthSettings settings_;
  Grower grower_;
  std::unique_ptr<Loss> loss_;
  std::optional<Bagging> bagging_;
};

/// See `held_out_error_name`.
double held_out_error(const Communicator& comm, const KeptRows& rows, Predictions totals, bool has_classes,
                      const Parameters& parameters) {
  if (has_classes) {
    softmax(totals);
    return rows.mean(comm, [&](std::size_t row) {
      const auto label = static_cast<std::size_t>(rows.labels[row]);
      const double chance = totals.size() > 1 ? totals[label][row]
                            : label == 1      ? totals[0][row]
                                              : 1 - totals[0][row];
      return -portable_log(std::max(chance, 1e-15));
    });
  }
  const auto error = [&](std::size_t row) { return rows.labels[row] - totals[0][row]; };
  const std::string name = held_out_error_name(parameters);
  if (name == "rmse")
    return std::sqrt(rows.mean(comm, [&](std::size_t row) { return error(row) * error(row); }));
  if (name == "mae") return rows.mean(comm, [&](std::size_t row) { return std::abs(error(row)); });
  const double alpha = parameters.real("alpha");
  return rows.mean(comm, [&](std::size_t row) { return error(row) * (error(row) > 0 ? alpha : alpha - 1); });
}

}  // namespace

Predictions BoostingStart::totals() const {
  Predictions all;
  for (const double base : ensemble.bases) all.emplace_back(examples.rows.size(), base);
  add_outputs(ensemble.trees, examples.design, all, &examples.rows);
  for (Buffer<double>& column : all)
    column.resize(keep_masked<double>(column, examples.rows.data(), column.data()));
  return all;
}

std::string held_out_error_name(const Parameters& parameters) {
  if (parameters.is("loss", "logistic")) return "log_loss";
  if (parameters.is("loss", "aft")) return "minus the log-likelihood";
  if (parameters.is("loss", "quantile")) return "pinball";
  // Huber's loss changes with each round, so it could not be compared.
  return parameters.is("loss", "absolute") || parameters.is("loss", "huber") ? "mae" : "rmse";
}

void grow_boosting(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                   const Observer& observer, Ensemble& ensemble) {
  Boosting boosting(comm, examples, parameters, ensemble);
  while (wants_more(ensemble, parameters, observer)) boosting.add_round();
}

void grow_boosting_with_early_stopping(const Communicator& comm, const Examples& examples,
                                       const RowMask& held_out, const Parameters& parameters,
                                       const Observer& observer, Ensemble& ensemble) {
  Boosting boosting(comm, examples, parameters, ensemble);
  const BinnedRows binned(examples.design, held_out, boosting.bins());
  const Examples watched{examples.design,  examples.labels,  held_out,
                         examples.weights, examples.classes, examples.failed};
  const KeptRows rows(comm, watched);
  std::optional<KeptLives> lives;
  if (ensemble.life_distribution) lives.emplace(comm, watched, *ensemble.life_distribution);
  Predictions totals;
  for (const double base : ensemble.bases) totals.emplace_back(binned.rows(), base);

  std::vector<double>& errors = ensemble.held_out_errors;
  const auto patience = static_cast<std::size_t>(parameters.integer("early-stopping-rounds"));
  std::size_t best = 0;
  for (std::size_t round = 0; round < errors.size(); ++round)
    best = best == 0 || errors[round] < errors[best - 1] ? round + 1 : best;
  for (std::size_t scored = 0;
       wants_more(ensemble, parameters, observer) && errors.size() < best + patience;) {
    boosting.add_round();
    for (; scored < ensemble.trees.size(); ++scored)
      TileTree(ensemble.trees[scored], boosting.bins()).add_outputs(binned, totals, scored % totals.size());
    errors.push_back(lives ? lives->mean_loss(comm, totals[0], ensemble.scales.back())
                           : held_out_error(comm, rows, totals, examples.classes > 0, parameters));
    if (best > 0 && !(errors.back() < errors[best - 1])) continue;
    best = errors.size();
    ensemble.best_gains = ensemble.gains;
  }
  ensemble.trees.resize(best * totals.size());
  if (lives) ensemble.scales.resize(best);
  ensemble.gains = std::exchange(ensemble.best_gains, {});
}

}  // namespace wearcast
