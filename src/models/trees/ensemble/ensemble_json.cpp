#include "trees/ensemble/ensemble.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::trees {
namespace {

using namespace saved;

/// Children are not stored: level by level, those of the k-th split are nodes 2k + 1 and 2k + 2.
Json tree_json(const Tree& tree) {
  const auto by_node = [&](auto field) {
    Json::array_t values;
    values.reserve(tree.nodes.size());
    for (const Node& node : tree.nodes) values.emplace_back(field(node));
    return values;
  };
  Json json;
  json["feature"] = by_node([](const Node& node) { return node.feature; });
  json["value"] = by_node([](const Node& node) { return node.value; });
  json["missing_left"] = by_node([](const Node& node) { return node.missing_left ? 1 : 0; });
  json["rows"] = by_node([](const Node& node) { return node.rows; });
  for (std::size_t i = 0; i < tree.shares.size(); ++i) {
    if (tree.nodes[i / tree.outputs()].is_leaf()) json["shares"].push_back(tree.shares[i]);
  }
  for (const CategorySet& set : tree.left_categories) {
    Json& members = json["left_categories"].emplace_back(Json::array());
    for (std::size_t category = 0; category < set.size(); ++category) {
      if (set[category]) members.push_back(category);
    }
  }
  return json;
}

Tree read_tree(const Json& json, const std::vector<Feature>& features, std::size_t shares) {
  constexpr std::size_t kDeepest = 30;
  const Json& feature_of = list_at(json, "feature");
  const std::size_t size = feature_of.size();
  const Json& values = list_at(json, "value", size);
  const Json& missing_left = list_at(json, "missing_left", size);
  const Json& rows = list_at(json, "rows", size);

  Tree tree;
  tree.nodes.reserve(size);
  std::vector<std::uint8_t> depths{0};
  std::size_t next_share = 0;
  for (std::size_t i = 0; i < size; ++i) {
    require(i < depths.size() && depths[i] <= kDeepest, "a tree's nodes do not form a tree");
    Node& node = tree.nodes.emplace_back(
        Node{.feature = static_cast<std::int32_t>(
                 integer_in(feature_of[i], -1, std::ssize(features), "a split's feature")),
             .value = values[i].get<double>(),
             .missing_left = integer_in(missing_left[i], 0, 2, "a split's direction") == 1,
             .rows = count_of(rows[i])});
    for (std::size_t k = 0; k < shares; ++k)
      tree.shares.push_back(node.is_leaf() ? list_at(json, "shares").at(next_share++).get<double>() : 0);
    if (node.is_leaf()) continue;
    node.left = static_cast<std::uint32_t>(depths.size());
    depths.insert(depths.end(), 2, static_cast<std::uint8_t>(depths[i] + 1));
    const std::size_t categories = features[static_cast<std::size_t>(node.feature)].categories;
    if (categories == 0) continue;
    node.categories = static_cast<std::int32_t>(tree.left_categories.size());
    const Json& members = list_at(json, "left_categories").at(tree.left_categories.size());
    require(members.is_array(), "a split's categories are not a list");
    CategorySet& set = tree.left_categories.emplace_back();
    for (const Json& member : members) {
      set.set(static_cast<std::size_t>(
          integer_in(member, 0, static_cast<std::int64_t>(categories), "a category")));
    }
  }
  require(depths.size() == size, "a tree's nodes do not form a tree");
  return tree;
}

}  // namespace

void write_ensemble(const Ensemble& ensemble, Json& json) {
  json["base"] = one_or_all(ensemble.bases);
  json["averaged"] = ensemble.averaged;
  json["gains"] = ensemble.gains;
  if (ensemble.life_distribution) json["scales"] = ensemble.scales;
  if (!ensemble.held_out_errors.empty()) json["held_out_errors"] = ensemble.held_out_errors;
  if (const auto& bag = ensemble.out_of_bag)
    json["out_of_bag"] = {{"rows", bag->rows}, {"error", bag->error}};
  for (const Tree& tree : ensemble.trees) json["trees"].push_back(tree_json(tree));
}

Ensemble read_ensemble(const Json& json, const ModelContext& context, std::size_t most_rounds,
                       std::optional<Distribution> life_distribution) {
  using Numbers = std::vector<double>;
  const std::vector<Feature> features = context.features.features();
  const std::size_t outputs = outputs_for(context.classes.size());
  Ensemble ensemble{.bases = entries_at(json, "base", outputs).get<Numbers>(),
                    .averaged = json.at("averaged").get<bool>(),
                    .life_distribution = life_distribution,
                    .gains = list_at(json, "gains", features.size()).get<Numbers>(),
                    .held_out_errors = optional_list<double>(json, "held_out_errors")};
  if (const auto bag = json.find("out_of_bag"); bag != json.end())
    ensemble.out_of_bag = {count_of(bag->at("rows")), bag->at("error").get<double>()};
  const std::size_t rounds =
      ensemble.held_out_errors.empty() ? most_rounds : ensemble.rounds_within(most_rounds);
  if (life_distribution) {
    require(!ensemble.averaged, "it averages lives");
    ensemble.scales = list_at(json, "scales", rounds).get<Numbers>();
  }
  for (const Json& tree : list_at(json, "trees", rounds * ensemble.trees_per_round()))
    ensemble.trees.push_back(read_tree(tree, features, ensemble.averaged && outputs > 1 ? outputs : 0));
  return ensemble;
}

}  // namespace wearcast::trees
