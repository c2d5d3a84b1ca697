#include "trees/learners.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "trees/losses/impurity.hpp"
#include "trees/losses/loss.hpp"
#include "wearcast/models/trends.hpp"

namespace wearcast::trees {
namespace {

Parameter leaf_rows_parameter() {
  return {.name = "min-instances-per-node",
          .default_value = std::int64_t{1},
          .help = "fewest rows in a leaf",
          .minimum = 1};
}

void bind_growth(const ParameterBinder& bind, TreeSettings& settings, Parameter leaf_rows) {
  bind(settings.max_depth, {.name = "max-depth", .help = "levels of splits in a tree", .maximum = 30});
  bind(settings.max_bins, {.name = "max-bins",
                           .help = "the number of bins that a numeric feature is divided into",
                           .minimum = 2,
                           .maximum = kMostBins});
  bind(settings.min_leaf_rows, std::move(leaf_rows));
  bind(settings.min_gain, {.name = "min-info-gain",
                           .help = "the smallest reduction in a node's impurity that justifies a split"});
}

void bind_ensemble(const ParameterBinder& bind, TreeSettings& settings) {
  bind(settings.rounds,
       {.name = "num-trees", .help = "trees, or boosting rounds", .minimum = 1, .maximum = 100000});
  bind(settings.subsampling_rate,
       {.name = "subsampling-rate",
        .help = "the share of the rows that is sampled for each tree. A forest samples with replacement",
        .minimum = 0.001,
        .maximum = 1});
  bind(settings.feature_subset,
       {.name = "feature-subset-strategy",
        .help = "the features tried at each node: a rule, a share up to 1.0, or a count. With auto, boosting "
                "tries all, and a forest a third or, for classes, the square root of their number",
        .excludes_minimum = true,
        .choices = {"auto", "all", "onethird", "sqrt", "log2"},
        .takes_numbers = true});
  bind(settings.seed, seed_parameter());
}

std::span<const LossKind> loss_kinds() {
  static const std::array kinds{squared_loss(),  absolute_loss(), huber_loss(),
                                quantile_loss(), logistic_loss(), aft_loss()};
  return kinds;
}

template <class Entry>
const Entry* entry_named(std::span<const Entry> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Entry::name);
  if (found == table.end()) throw std::logic_error("no entry is named " + std::string(name));
  return &*found;
}

/// The number of features that a node tries, before rounding.
double subset_size(const std::string& strategy, double features) {
  if (strategy == "all") return features;
  if (strategy == "onethird") return features / 3;
  if (strategy == "sqrt") return std::sqrt(features);
  if (strategy == "log2") return std::ilogb(std::max(1.0, 2 * features - 1));
  // As in Spark, "1" is one feature and "1.0" is all of them.
  const double number = std::stod(strategy);
  return strategy != "1" && number <= 1 ? number * features : number;
}

}  // namespace

std::size_t features_per_node(const std::string& strategy, std::size_t features) {
  const auto all = static_cast<double>(features);
  return static_cast<std::size_t>(std::min(all, std::max(1.0, std::ceil(subset_size(strategy, all)))));
}

std::int64_t TreeSettings::leaf_rows(std::optional<std::int64_t> labelled_rows) const {
  constexpr std::int64_t kUsual = 20;
  const std::string text = to_string(min_leaf_rows);
  if (text != "auto") return std::get<std::int64_t>(leaf_rows_parameter().parse(text));
  return labelled_rows ? std::clamp<std::int64_t>(*labelled_rows / 10, 2, kUsual) : kUsual;
}

GrowthSettings TreeSettings::growth(std::size_t features, std::size_t channels) const {
  return {.max_depth = static_cast<std::size_t>(max_depth),
          .fewest_leaf_rows = leaf_rows(),
          .least_gain = min_gain,
          .features_per_node = features_per_node(feature_subset, features),
          .seed = static_cast<std::uint32_t>(seed),
          .channels = channels,
          .has_random_cuts = has_random_cuts};
}

void SingleTreeSettings::bind(const ParameterBinder& bind) {
  bind_growth(bind, *this, leaf_rows_parameter());
  bind(impurity, impurity_kinds(),
       {.name = "impurity",
        .help = "the measure that a split reduces. With auto, it is gini for classes and otherwise variance",
        .choices = {"auto"}});
  bind(monotone, monotone_parameter());
  if (!is_single_tree) bind_ensemble(bind, *this);
}

void SingleTreeSettings::settle(const ProblemFacts& problem) {
  if (impurity == nullptr)
    impurity = entry_named(impurity_kinds(), problem.classes > 0 ? "gini" : "variance");
  if (feature_subset == "auto") feature_subset = problem.classes > 0 ? "sqrt" : "onethird";
}

ForestSettings::ForestSettings() {
  max_depth = 12;
  min_leaf_rows = std::int64_t{3};
  is_single_tree = false;
  rounds = 100;
  feature_subset = "auto";
}

BoostingSettings::BoostingSettings()
    : TreeSettings{.max_depth = 6,
                   .min_leaf_rows = "auto",
                   .is_single_tree = false,
                   .rounds = 100,
                   .feature_subset = "auto"} {}

void BoostingSettings::bind(const ParameterBinder& bind) {
  Parameter leaf = leaf_rows_parameter();
  leaf.help += ". With auto, it is a tenth of the labelled rows, and from 2 to 20";
  leaf.choices = {"auto"};
  leaf.takes_numbers = true;
  bind_growth(bind, *this, std::move(leaf));
  bind_ensemble(bind, *this);
  bind(step_size, {.name = "step-size",
                   .help = "the learning rate: the factor by which each tree's correction is multiplied",
                   .maximum = 1,
                   .excludes_minimum = true});
  bind(loss, loss_kinds(),
       {.name = "loss",
        .help = "what the fit minimises. With auto, it is logistic for classes, aft with censored rows, "
                "and else squared",
        .choices = {"auto"},
        .synonyms = {{"squaredError", "squared"}}});
  // The other losses choose each leaf's output from its rows' errors.
  const std::vector<Condition> has_newton_steps{{"loss", {"squared", "logistic", "aft"}}};
  bind(leaf_l2, {.name = "leaf-l2",
                 .help = "the L2 penalty on the leaves' outputs, LightGBM's lambda_l2",
                 .maximum = 1e30,
                 .needs = has_newton_steps,
                 .is_after_version_1 = true});
  bind(monotone, monotone_parameter(has_newton_steps));
  bind(alpha, {.name = "alpha",
               .help = "with the quantile loss, the quantile to predict. With Huber's loss, the quantile of "
                       "the errors above which it grows linearly",
               .minimum = 0.001,
               .maximum = 0.999,
               .needs = {{"loss", {"huber", "quantile"}}}});
  bind(early_stopping_rounds,
       {.name = "early-stopping-rounds",
        .help = "stop after this many rounds without a lower error on held-out tools, and keep the best "
                "round. 0 is off"});
  bind(validation_fraction, {.name = "validation-fraction",
                             .help = "the share of the training tools that early stopping holds out",
                             .maximum = 0.9,
                             .excludes_minimum = true,
                             .needs = {{"early-stopping-rounds"}}});
  Parameter lives = distribution_parameter();
  lives.needs = {{"loss", {"aft"}}};
  bind(distribution, std::move(lives));
}

void BoostingSettings::settle(const ProblemFacts& problem) {
  const char* usual_loss = problem.classes > 0 ? "logistic" : problem.has_censored_lives ? "aft" : "squared";
  if (loss == nullptr) loss = entry_named(loss_kinds(), usual_loss);
  if (feature_subset == "auto") feature_subset = "all";
  min_leaf_rows = leaf_rows(problem.rows);
}

}  // namespace wearcast::trees
