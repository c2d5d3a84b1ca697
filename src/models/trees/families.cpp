// The three tree learners, behind the interface of all models.
#include <algorithm>
#include <cmath>

#include "built_in.hpp"
#include "trees/ensemble_json.hpp"
#include "trees/ensemble_model.hpp"
#include "trees/learners.hpp"
#include "trees/loss.hpp"

namespace wearcast {
namespace {

/// What sets the learners' memory apart. The bytes come from their arrays and from measured peaks.
struct Footprint {
  /// Beside the binned features.
  double row_bytes;
  double bin_bytes = 24;
  double trees_per_round = 1;
};

double peak_bytes(const TreeSettings& settings, const DataShape& shape, const Footprint& footprint) {
  const auto depth = static_cast<double>(settings.max_depth);
  const auto leaf_rows = static_cast<double>(settings.leaf_rows(static_cast<std::int64_t>(shape.rows)));
  const double row_bytes = shape.features + (depth > 8 ? shape.features + 6 : 0) + footprint.row_bytes;
  const double leaves = shape.smallest_model ? 1 : std::min(std::exp2(depth), shape.rows / (1.6 * leaf_rows));
  const double histograms = std::min(leaves, 128.0) * shape.features * 256 * footprint.bin_bytes;
  const double nodes = 1.75 * leaves * static_cast<double>(settings.rounds) * footprint.trees_per_round;
  const double fitting = shape.rows_per_rank * row_bytes + histograms + std::min(shape.rows, 131072.0) * 150;
  // The model's text is made after the rows' arrays are freed.
  return nodes * 50 + std::max(fitting, nodes * 130);
}

template <class Settings>
class TreeLearner : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }
  void settle(const ProblemFacts& problem) override { settings_.settle(problem); }
  LearnerTraits traits() const override { return {.rounds = rounds()}; }

  double cost() const override {
    // Levels below the sixth cost about twice as much.
    const auto depth = static_cast<double>(settings_.max_depth);
    return static_cast<double>(rounds()) * (2 + depth + std::max(0.0, depth - 6));
  }

 protected:
  const Settings& settings() const { return settings_; }
  std::size_t rounds() const { return static_cast<std::size_t>(settings_.rounds); }

 private:
  Settings settings_;
};

class SingleTreeLearner final : public TreeLearner<SingleTreeSettings> {
 public:
  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& /*options*/) const override {
    return ensemble_model(fit_tree(comm, examples, settings()), {settings(), true});
  }
  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return ensemble_model(read_ensemble(json, context, rounds()), {settings(), true});
  }
  double memory(const DataShape& shape) const override {
    return peak_bytes(settings(), shape, {.row_bytes = 14 + 6 * shape.outputs});
  }
};

class ForestLearner final : public TreeLearner<ForestSettings> {
 public:
  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    return ensemble_model(fit_forest(comm, examples, settings(), options), {settings()});
  }
  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return ensemble_model(read_ensemble(json, context, rounds()), {settings()});
  }
  double memory(const DataShape& shape) const override {
    return peak_bytes(
        settings(), shape,
        {.row_bytes = 14 + 6 * shape.outputs, .bin_bytes = shape.features > kFewFeatures ? 8.0 : 24.0});
  }
};

class BoostingLearner final : public TreeLearner<BoostingSettings> {
 public:
  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    return ensemble_model(fit_boosting(comm, examples, settings(), options), facts());
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    const auto lives = settings().loss->models_lives ? std::optional(settings().distribution) : std::nullopt;
    Ensemble ensemble = read_ensemble(json, context, rounds(), lives);
    ensemble.log_odds = !context.classes.empty();
    return ensemble_model(std::move(ensemble), facts());
  }

  LearnerTraits traits() const override {
    const LossKind* loss = settings().loss;
    LearnerTraits traits{.rounds = rounds(),
                         .variant = fmt::format("with the {} loss", loss != nullptr ? loss->name : "auto")};
    if (settings().early_stopping_rounds > 0)
      traits.early_stopping = {settings().validation_fraction, static_cast<std::uint32_t>(settings().seed)};
    if (loss == nullptr) return traits;
    traits.predicts_mean = loss->predicts_mean;
    traits.models_lives = loss->models_lives;
    if (loss->models_lives)
      traits.label_range = {.least = 0, .reason = "aft models a time, which cannot be negative"};
    if (loss->predicts_quantile) traits.quantile = settings().alpha;
    return traits;
  }

  double memory(const DataShape& shape) const override {
    const bool is_compact = settings().loss != nullptr && settings().loss->is_compact && !shape.weighted;
    return peak_bytes(
        settings(), shape,
        {.row_bytes = is_compact ? 14 : 30 + 20 * shape.outputs, .trees_per_round = shape.outputs});
  }

 private:
  FitFacts facts() const { return {.settings = settings(), .held_out_metric = settings().loss->metric.name}; }
};

}  // namespace

Family tree_family() {
  return {.name = "tree",
          .summary = "one decision tree",
          .make = make_learner<SingleTreeLearner>,
          .default_grid = {"max-depth=3,6,9,12"}};
}

Family forest_family() {
  return {.name = "forest",
          .summary = "a random forest",
          .make = make_learner<ForestLearner>,
          .default_grid = {"max-depth=8,12"},
          .rounds_parameter = "num-trees"};
}

Family boosting_family() {
  return {.name = "gbt",
          .summary = "gradient-boosted trees",
          .make = make_learner<BoostingLearner>,
          .default_grid = {"max-depth=2,4,6", "num-trees=25,50,100,200"},
          .rounds_parameter = "num-trees"};
}

WeibullLives fit_boosted_lives(const Examples& sample, const Design& design) {
  BoostingSettings settings;
  settings.rounds = 40;
  settings.step_size = 0.25;
  settings.max_depth = 3;
  settings.min_leaf_rows = std::clamp<std::int64_t>(std::ssize(sample.rows) / 4, 2, 20);
  settings.settle({.has_censored_lives = true});
  const Ensemble ensemble = fit_boosting(Communicator::self(), sample, settings);
  Predictions locations{Buffer<double>(design.share.rows, ensemble.bases[0])};
  add_outputs(ensemble.trees, design, locations);
  return {std::move(locations[0]), ensemble.scales.back()};
}

}  // namespace wearcast
