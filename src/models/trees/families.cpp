// The three tree learners, behind the interface of all models.
#include <algorithm>
#include <cmath>

#include "built_in.hpp"
#include "trees/grower/grower.hpp"
#include "trees/grower/histogram_kernels.hpp"
#include "trees/losses/loss.hpp"
#include "wearcast/core/format.hpp"

namespace wearcast::trees {
namespace {

RowCopy copy_of(const DataShape& shape, double channels) {
  return {std::round(shape.rows / std::max(1.0, shape.rows_per_rank)), shape.rows, shape.features, channels};
}

/// The numbers of bytes come from the learners' arrays and from measured peaks. `own_row_bytes` are those of
/// a row beside its bins.
double peak_bytes(const TreeSettings& settings, const DataShape& shape, double own_row_bytes,
                  double bin_bytes, double trees_per_round, double copy_bytes) {
  const auto depth = static_cast<double>(settings.max_depth);
  const auto leaf_rows = static_cast<double>(settings.leaf_rows(static_cast<std::int64_t>(shape.rows)));
  // The bins by column, by row unless they are few, and in the records of deep levels unless they are many.
  const bool is_deep = depth > static_cast<double>(GrowerLimits().depth);
  const double row_bytes = shape.features +
                           (is_deep || shape.features > kWidestGroup ? shape.features + 2 : 0) +
                           (is_deep && shape.features < 56 ? shape.features + 10 : 0) + own_row_bytes;
  const double leaves =
      shape.model.leaves.value_or(std::min(std::exp2(depth), shape.rows / (1.6 * leaf_rows)));
  // Where a level's histograms would be large, nodes are taken depth first.
  const double histogram = shape.features * 256 * bin_bytes;
  const double histograms = std::min(std::min(leaves, 128.0) * histogram, 64e6 + depth * histogram);
  const double nodes = 1.75 * leaves * static_cast<double>(settings.rounds) * trees_per_round;
  const double fitting =
      shape.rows_per_rank * row_bytes + copy_bytes + histograms + std::min(shape.rows, 131072.0) * 150;
  // The model's text is made after the rows' arrays are freed.
  return nodes * 50 + std::max(fitting, shape.model.is_saved ? nodes * 130 : 0);
}

template <class Settings>
class TreeLearner : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }
  void settle(const ProblemFacts& problem) override { settings_.settle(problem); }
  LearnerTraits traits() const override { return {.rounds = rounds(), .rounds_are_alike = true}; }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    return ensemble_model(fit_ensemble(comm, examples, settings_, options), settings_);
  }
  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return ensemble_model(read_ensemble(json, context, rounds()), settings_);
  }

  double cost() const override {
    // Levels below the sixth cost about twice as much.
    const auto depth = static_cast<double>(settings_.max_depth);
    return static_cast<double>(rounds()) * (2 + depth + std::max(0.0, depth - 6));
  }
  double memory(const DataShape& shape) const override {
    const bool tries_few = !settings_.is_single_tree && shape.features > kFewFeatures;
    const RowCopy copy = copy_of(shape, shape.outputs);
    const auto depth = static_cast<double>(settings_.max_depth);
    const bool copies = copy.pays_by_tree(depth, static_cast<double>(rounds())) ||
                        (!tries_few && copy.pays_by_feature(depth));
    return peak_bytes(settings_, shape, 14 + 6 * shape.outputs, tries_few ? 8 : 24, 1,
                      copies ? copy.bytes() : 0);
  }

 protected:
  std::size_t rounds() const { return static_cast<std::size_t>(settings_.rounds); }

  Settings settings_;
};

class BoostingLearner final : public TreeLearner<BoostingSettings> {
 public:
  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    const auto lives = settings_.loss->models_lives ? std::optional(settings_.distribution) : std::nullopt;
    Ensemble ensemble = read_ensemble(json, context, rounds(), lives);
    ensemble.log_odds = !context.classes.empty();
    ensemble.held_out_metric = settings_.loss->error.name;
    return ensemble_model(std::move(ensemble), settings_);
  }

  LearnerTraits traits() const override {
    const LossKind loss = settings_.loss != nullptr ? *settings_.loss : LossKind{.name = "auto"};
    LearnerTraits traits{.models_lives = loss.models_lives,
                         .predicts_mean = loss.predicts_mean,
                         .rounds = rounds(),
                         .releases_features = settings_.early_stopping_rounds == 0,
                         .variant = fmt::format("with the {} loss", loss.name)};
    if (loss.models_lives)
      traits.label_range = {.least = 0, .reason = "aft models a time, which cannot be negative"};
    if (loss.predicts_quantile) traits.quantile = settings_.alpha;
    if (settings_.early_stopping_rounds > 0)
      traits.early_stopping = {settings_.validation_fraction, static_cast<std::uint32_t>(settings_.seed)};
    return traits;
  }

  double memory(const DataShape& shape) const override {
    const bool is_compact = settings_.loss != nullptr && settings_.loss->is_compact && !shape.weighted;
    const RowCopy copy = copy_of(shape, 2);
    return peak_bytes(settings_, shape, is_compact ? 14 : 30 + 20 * shape.outputs, 24, shape.outputs,
                      copy.pays_by_feature(static_cast<double>(settings_.max_depth)) ? copy.bytes() : 0);
  }
};

}  // namespace
}  // namespace wearcast::trees

namespace wearcast {

Family tree_family() {
  return {.name = "tree",
          .summary = "one decision tree",
          .make = make_learner<trees::TreeLearner<trees::SingleTreeSettings>>,
          .default_grid = {"max-depth=3,6,9,12"}};
}

Family forest_family() {
  return {.name = "forest",
          .summary = "a random forest",
          .make = make_learner<trees::TreeLearner<trees::ForestSettings>>,
          .default_grid = {"max-depth=8,12"},
          .rounds_parameter = "num-trees"};
}

Family extra_trees_family() {
  return {.name = "extra-trees",
          .summary = "extremely randomised trees",
          .make = make_learner<trees::TreeLearner<trees::ExtraTreesSettings>>,
          .default_grid = {"max-depth=8,12"},
          .is_default = false,
          .rounds_parameter = "num-trees"};
}

Family boosting_family() {
  return {.name = "gbt",
          .summary = "gradient-boosted trees",
          .make = make_learner<trees::BoostingLearner>,
          .default_grid = {"max-depth=2,4,6", "num-trees=25,50,100,200"},
          .rounds_parameter = "num-trees"};
}

LifeModel fit_boosted_lives(const Examples& sample) {
  trees::BoostingSettings settings;
  settings.rounds = 40;
  settings.step_size = 0.25;
  settings.max_depth = 3;
  settings.min_leaf_rows = std::clamp<std::int64_t>(std::ssize(sample.rows) / 4, 2, 20);
  settings.settle({.has_censored_lives = true});
  return [ensemble = fit_ensemble(Communicator::self(), sample, settings)](const Design& design) {
    Predictions locations{Buffer<double>(design.share.rows, ensemble.bases[0])};
    add_outputs(ensemble.trees, design, locations);
    return WeibullLives{std::move(locations[0]), ensemble.scales.back()};
  };
}

}  // namespace wearcast
