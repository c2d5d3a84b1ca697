#include <algorithm>
#include <array>

#include "built_in.hpp"
#include "trees/ensemble/tree_shap.hpp"
#include "trees/learners.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::trees {
namespace {

TextRows importance_rows(const Json& importances) {
  std::vector<std::pair<std::string, double>> terms;
  for (const auto& entry : importances.items()) terms.emplace_back(entry.key(), entry.value());
  std::ranges::stable_sort(terms, std::greater(), &std::pair<std::string, double>::second);
  TextRows rows{{"term", "importance"}};
  for (const auto& [name, value] : terms) rows.push_back({name, fmt::format("{:.4f}", value)});
  return rows;
}

/// Puts a split in terms of the data's own names and units.
void describe_split(const Tree& tree, const Node& node, std::span<const Feature> features,
                    const FeatureMap& map, TreeView::Node& view) {
  const auto position = static_cast<std::size_t>(node.feature);
  const Feature& feature = features[position];
  view.feature = feature.name;
  view.missing_left = node.missing_left;
  view.sees_gaps = is_missing(feature.fill);
  if (node.categories < 0) {
    if (node.value != kAboveAll) view.threshold = node.value / feature.factor + feature.offset;
    return;
  }
  const CategorySet& left = tree.left_categories[static_cast<std::size_t>(node.categories)];
  const std::vector<std::string>& levels = map.levels_of(position);
  for (std::size_t level = 0; level < levels.size(); ++level)
    (left[level] ? view.left_categories : view.right_categories).push_back(levels[level]);
}

class EnsembleModel final : public Model {
 public:
  EnsembleModel(Ensemble ensemble, TreeSettings settings)
      : ensemble_(std::move(ensemble)), settings_(std::move(settings)) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    Predictions predictions;
    predict_stages(design, wanted, std::array{ensemble_.rounds()},
                   [&](Predictions stage) { predictions = std::move(stage); });
    return predictions;
  }

  void save(Json& json) const override { write_ensemble(ensemble_, json); }

  Predictor predictor(const Design& layout) const override { return ensemble_.predictor(layout); }

  void predict_stages(const Design& design, const RowMask* wanted, std::span<const std::size_t> limits,
                      const StageVisitor& visit) const override {
    ensemble_.predict_stages(design, wanted, limits, visit);
  }

  Contributions contributions(const Design& design, const ContributionRequest& request) const override {
    return tree_contributions(ensemble_, design, request);
  }

  OutputScale contribution_scale() const override {
    return ensemble_.log_odds            ? OutputScale::log_odds()
           : ensemble_.life_distribution ? OutputScale::log_life()
                                         : OutputScale();
  }

  bool improves_by_round() const override { return !ensemble_.averaged; }

  std::unique_ptr<Model> first_round() const override {
    if (settings_.rounds < 2) return nullptr;
    const auto trees = std::span(ensemble_.trees).first(ensemble_.trees_per_round());
    Ensemble first{.bases = ensemble_.bases,
                   .averaged = ensemble_.averaged,
                   .log_odds = ensemble_.log_odds,
                   .life_distribution = ensemble_.life_distribution,
                   .trees = {trees.begin(), trees.end()},
                   .gains = ensemble_.gains,
                   .out_of_bag = ensemble_.out_of_bag};
    if (first.life_distribution) first.scales = {ensemble_.scales.back()};
    return ensemble_model(std::move(first), settings_);
  }

  bool uses_feature(std::size_t position) const override {
    return position < ensemble_.gains.size() && ensemble_.gains[position] != 0;
  }

  std::string why_constant(std::int64_t rows) const override {
    return message(
        "No split of {} reduces the error, with [[min-instances-per-node {}]] and [[max-depth {}]].",
        counted(rows, "row"), settings_.leaf_rows(), settings_.max_depth);
  }

  std::optional<LifeErrors> life_errors() const override {
    if (!ensemble_.life_distribution) return std::nullopt;
    return LifeErrors{*ensemble_.life_distribution, ensemble_.scales.back()};
  }

  void describe(const ModelContext& context, Json& json) const override {
    std::size_t leaves = 0;
    for (const Tree& tree : ensemble_.trees) leaves += (tree.nodes.size() + 1) / 2;
    json["trees"] = ensemble_.trees.size();
    json["leaves"] = leaves;
    if (ensemble_.life_distribution) json["scale"] = ensemble_.scales.back();
    json["importances"] = json_by_name(names_of(context.features.features()), ensemble_.importances());
    if (const auto& bag = ensemble_.out_of_bag) {
      json["out_of_bag"] = {
          {context.classes.empty() ? "rmse" : "error_rate", bag->error}, {"rows", bag->rows}, {"by", "row"}};
    }
    if (ensemble_.held_out_errors.empty()) return;
    json["early_stopping"] = {{"metric", ensemble_.held_out_metric},
                              {"best_round", ensemble_.rounds()},
                              {"errors", ensemble_.held_out_errors},
                              {"held_out", context.held_out}};
  }

  ModelSummary summary(const Json& description) const override {
    TextRows facts{{"size", fmt::format("{} with {} in all", counted(description["trees"], "tree"),
                                        counted(description["leaves"], "leaf node"))}};
    if (const auto& bag = ensemble_.out_of_bag) {
      facts.push_back(
          {"out of bag",
           fmt::format("{} {} on {}. It holds out single rows, so it is not the error on unseen tools",
                       description["out_of_bag"].begin().key(), figure(bag->error),
                       counted(bag->rows, "row"))});
    }
    if (const std::vector<double>& errors = ensemble_.held_out_errors; !errors.empty()) {
      const std::size_t best = ensemble_.rounds();
      facts.push_back(
          {"early stopping",
           fmt::format("kept {} of {}, with {} {} on {}", best, counted(std::ssize(errors), "round"),
                       ensemble_.held_out_metric, figure(errors[best - 1]), held_out_text(description))});
    }
    if (ensemble_.life_distribution)
      facts.push_back({"scale", fmt::format("{:.7g}", ensemble_.scales.back())});
    return {.facts = std::move(facts), .terms = importance_rows(description["importances"])};
  }

  ModelDetails details() const override {
    const auto& bag = ensemble_.out_of_bag;
    return {.importances = ensemble_.importances(),
            .out_of_bag_error = bag ? std::optional(bag->error) : std::nullopt,
            .held_out_metric = ensemble_.held_out_metric,
            .held_out_errors = ensemble_.held_out_errors,
            .best_round = ensemble_.rounds(),
            .is_single_tree = settings_.is_single_tree};
  }

  std::size_t tree_count() const override { return ensemble_.trees.size(); }

  TreeView tree(std::size_t position, const ModelContext& context) const override {
    const Tree& source = ensemble_.trees[position];
    const std::vector<Feature> features = context.features.features();
    TreeView view{.adds_to = target_of(position, context.classes)};
    for (std::size_t i = 0; i < source.nodes.size(); ++i) {
      const Node& node = source.nodes[i];
      TreeView::Node& shown = view.nodes.emplace_back(TreeView::Node{.rows = node.rows, .left = node.left});
      if (!node.is_leaf()) describe_split(source, node, features, context.features, shown);
      for (std::size_t k = 0; node.is_leaf() && k < source.outputs(); ++k)
        shown.outputs.push_back(ensemble_.averaged ? ensemble_.bases[k] + source.output(i, k) : node.value);
    }
    return view;
  }

 private:
  /// For `TreeView::adds_to`.
  std::optional<std::string> target_of(std::size_t tree, std::span<const std::string> classes) const {
    if (ensemble_.averaged) return std::nullopt;
    if (ensemble_.life_distribution) return "the log life";
    return classes.empty() ? ""
                           : "the log odds of " + classes[classes.size() == 2 ? 1 : tree % classes.size()];
  }

  Ensemble ensemble_;
  TreeSettings settings_;
};

}  // namespace

std::unique_ptr<Model> ensemble_model(Ensemble ensemble, const TreeSettings& settings) {
  return std::make_unique<EnsembleModel>(std::move(ensemble), settings);
}

}  // namespace wearcast::trees
