#include "trees/settings.hpp"

#include <algorithm>
#include <cmath>

#include "trees/learners.hpp"

namespace wearcast {
namespace {

constexpr const char* kLeafSize = "min-instances-per-node";

Parameter leaf_size_parameter(std::int64_t rows) {
  return {.name = kLeafSize, .default_value = rows, .help = "fewest rows in a leaf", .minimum = 1};
}

std::int64_t leaf_size(const Parameters& parameters, std::optional<std::int64_t> rows) {
  constexpr std::int64_t kUsual = 20;
  if (parameters.is(kLeafSize, "auto"))
    return rows ? std::clamp<std::int64_t>(*rows / 10, 2, kUsual) : kUsual;
  return std::get<std::int64_t>(leaf_size_parameter(1).parse(to_string(parameters.at(kLeafSize))));
}

std::vector<Parameter> growth_parameters(std::int64_t depth, Parameter leaf_size) {
  return {{.name = "max-depth", .default_value = depth, .help = "levels of splits in a tree", .maximum = 30},
          {.name = "max-bins",
           .default_value = std::int64_t{kMostBins},
           .help = "bins that a numeric feature is cut into",
           .minimum = 2,
           .maximum = kMostBins},
          std::move(leaf_size),
          {.name = "min-info-gain",
           .default_value = 0.0,
           .help = "least drop in a node's impurity worth a split"}};
}

std::vector<Parameter> with_impurity(std::vector<Parameter> parameters) {
  parameters.push_back({.name = "impurity",
                        .default_value = "auto",
                        .help = "what a split reduces. With auto, it is gini for classes and else variance",
                        .choices = {"auto", "variance", "gini", "entropy"}});
  return parameters;
}

std::vector<Parameter> ensemble_parameters(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.end(),
      {{.name = "num-trees",
        .default_value = std::int64_t{100},
        .help = "trees, or boosting rounds",
        .minimum = 1,
        .maximum = 100000},
       {.name = "subsampling-rate",
        .default_value = 1.0,
        .help = "share of the rows drawn for each tree; a forest draws with replacement",
        .minimum = 0.001,
        .maximum = 1},
       {.name = "feature-subset-strategy",
        .default_value = "auto",
        .help = "features tried at each node: a rule, a share up to 1.0, or a count. With auto, boosting "
                "tries all, and a forest a third or, for classes, the square root",
        .excludes_minimum = true,
        .choices = {"auto", "all", "onethird", "sqrt", "log2"},
        .takes_numbers = true},
       seed_parameter()});
  return parameters;
}

}  // namespace

const std::vector<Parameter>& tree_parameters() {
  static const std::vector<Parameter> parameters =
      with_impurity(growth_parameters(8, leaf_size_parameter(1)));
  return parameters;
}

const std::vector<Parameter>& forest_parameters() {
  static const std::vector<Parameter> parameters =
      ensemble_parameters(with_impurity(growth_parameters(12, leaf_size_parameter(3))));
  return parameters;
}

const std::vector<Parameter>& boosting_parameters() {
  static const std::vector<Parameter> parameters = [] {
    std::vector<Parameter> all = ensemble_parameters(growth_parameters(
        6, {.name = kLeafSize,
            .default_value = "auto",
            .help = "fewest rows in a leaf. With auto, it is a tenth of the labelled rows, and from 2 to 20",
            .minimum = 1,
            .choices = {"auto"},
            .takes_numbers = true}));
    all.insert(
        all.end(),
        {{.name = "step-size",
          .default_value = 0.1,
          .help = "learning rate: the share of each tree's correction that is kept",
          .maximum = 1,
          .excludes_minimum = true},
         {.name = "loss",
          .default_value = "auto",
          .help = "what the fit minimises. With auto, it is logistic for classes, aft with censored rows, "
                  "and else squared",
          .choices = {"auto", "squared", "absolute", "huber", "quantile", "logistic", "aft"},
          .synonyms = {{"squaredError", "squared"}}},
         {.name = "alpha",
          .default_value = 0.9,
          .help = "the quantile to predict, or that of the errors from which Huber's loss grows linearly",
          .minimum = 0.001,
          .maximum = 0.999,
          .needs = {{"loss", {"huber", "quantile"}}}},
         {.name = "early-stopping-rounds",
          .default_value = std::int64_t{0},
          .help = "stop after this many rounds without a lower error on held-out tools, and keep the best "
                  "round. 0 is off"},
         {.name = "validation-fraction",
          .default_value = 0.2,
          .help = "the share of the training tools that early stopping holds out",
          .maximum = 0.9,
          .excludes_minimum = true,
          .needs = {{"early-stopping-rounds"}}}});
    all.emplace_back(distribution_parameter()).needs = {{"loss", {"aft"}}};
    return all;
  }();
  return parameters;
}

void settle_leaf_size(Parameters& parameters, std::optional<std::int64_t> rows) {
  if (parameters.has(kLeafSize)) parameters.set(kLeafSize, leaf_size(parameters, rows));
}

std::size_t features_per_node(const std::string& strategy, std::size_t features) {
  const auto all = static_cast<double>(features);
  double count = all;
  if (strategy == "onethird") {
    count = all / 3;
  } else if (strategy == "sqrt") {
    count = std::sqrt(all);
  } else if (strategy == "log2") {
    count = std::ilogb(std::max(1.0, 2 * all - 1));
  } else if (strategy != "all") {
    // As in Spark, "1" is one feature and "1.0" is all of them.
    const double number = std::stod(strategy);
    count = strategy != "1" && number <= 1 ? number * all : number;
  }
  return static_cast<std::size_t>(std::min(all, std::max(1.0, std::ceil(count))));
}

GrowthSettings growth_settings(const Parameters& parameters, std::size_t features) {
  return {.max_depth = static_cast<std::size_t>(parameters.integer("max-depth")),
          .fewest_leaf_rows = leaf_size(parameters, std::nullopt),
          .least_gain = parameters.real("min-info-gain"),
          .features_per_node = features};
}

GrowthSettings ensemble_settings(const Parameters& parameters, std::size_t features, const char* automatic) {
  GrowthSettings settings = growth_settings(parameters, features);
  const std::string& strategy = parameters.text("feature-subset-strategy");
  settings.features_per_node = features_per_node(strategy == "auto" ? automatic : strategy, features);
  settings.seed = static_cast<std::uint32_t>(parameters.integer("seed"));
  return settings;
}

}  // namespace wearcast
