#include "wearcast/pipeline/tree_text.hpp"

#include "wearcast/core/format.hpp"

#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"

namespace wearcast {
namespace {

/// Puts a tree's nodes into words. It refers to the pipeline.
class Words {
 public:
  Words(const Pipeline& pipeline, std::size_t index)
      : pipeline_(pipeline),
        ensemble_(std::get<Ensemble>(pipeline.learned)),
        index_(index),
        features_(pipeline.features.features()) {}

  const Tree& tree() const { return ensemble_.trees[index_]; }

  /// What holds for the rows of one child.
  std::string branch(const Node& node, bool left) const {
    const auto position = static_cast<std::size_t>(node.feature);
    const Feature& feature = features_[position];
    const bool takes_gaps = node.missing_left == left && is_missing(feature.fill);
    std::string test;
    if (node.categories >= 0) {
      const std::vector<std::string>& levels = pipeline_.features.levels_of(position);
      std::vector<std::string> members;
      for (std::size_t level = 0; level < levels.size(); ++level) {
        if (tree().left_categories[static_cast<std::size_t>(node.categories)][level] == left)
          members.push_back(levels[level]);
      }
      if (!members.empty()) test = fmt::format("in {{{}}}", list_names(members, members.size()));
    } else if (node.value != kAboveAll) {
      test = fmt::format("{} {:.10g}", left ? "<=" : ">", node.value / feature.factor + feature.offset);
    } else if (left) {
      test = "is present";
    }
    return feature.name + (test.empty() ? " is missing" : ' ' + test + (takes_gaps ? " or missing" : ""));
  }

  std::string leaf(std::size_t position) const {
    const Node& node = tree().nodes[position];
    const std::span<const std::string> classes = pipeline_.problem.class_names();
    const std::string rows = counted(node.rows, "row");
    if (!ensemble_.averaged) {
      const std::string target =
          ensemble_.life_distribution ? " to the log life"
          : classes.empty()
              ? ""
              : " to the log odds of " + classes[classes.size() == 2 ? 1 : index_ % classes.size()];
      return fmt::format("add {:.6g}{} ({})", node.value, target, rows);
    }
    if (classes.empty()) return fmt::format("predict {:.6g} ({})", ensemble_.bases[0] + node.value, rows);
    Predictions shares;
    std::vector<std::string> texts;
    for (std::size_t k = 0; k < ensemble_.bases.size(); ++k) {
      const double share = classes.size() == 2 ? node.value : tree().shares[position * classes.size() + k];
      shares.emplace_back(1, share);
      if (share > 0 || classes.size() == 2)
        texts.push_back(fmt::format("P({}) = {:.3g}", classes[classes.size() == 2 ? 1 : k], share));
    }
    const double chosen = choose_classes(shares, pipeline_.candidate.parameters, classes)[0];
    return fmt::format("predict {} ({}; {})", classes[static_cast<std::size_t>(chosen)], rows,
                       list_names(texts));
  }

 private:
  const Pipeline& pipeline_;
  const Ensemble& ensemble_;
  std::size_t index_;
  std::vector<Feature> features_;
};

void add_branches(const Words& words, const Node& node, std::size_t depth, std::string& text) {
  for (const std::uint32_t child : {node.left, node.left + 1}) {
    const Node& next = words.tree().nodes[child];
    text += std::string(2 * depth, ' ') + "if " + words.branch(node, child == node.left) + ':';
    text += next.is_leaf() ? ' ' + words.leaf(child) + '\n' : "\n";
    if (!next.is_leaf()) add_branches(words, next, depth + 1, text);
  }
}

/// Graphviz would read escapes and entities in users' text.
std::string dot_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter == '&' ? "&amp;" : letter == '\n' ? "\\n" : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace

std::string tree_text(const Pipeline& pipeline, std::size_t tree) {
  const Words words(pipeline, tree);
  const Node& root = words.tree().nodes[0];
  if (root.is_leaf()) return words.leaf(0) + '\n';
  std::string text;
  add_branches(words, root, 0, text);
  return text;
}

std::string tree_graph(const Pipeline& pipeline, std::size_t tree) {
  const Words words(pipeline, tree);
  const std::vector<Node>& nodes = words.tree().nodes;
  std::string text = "digraph tree {\n  node [shape=box];\n";
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i];
    if (node.is_leaf()) {
      text += fmt::format("  {} [label={}, style=rounded];\n", i, dot_string(words.leaf(i)));
      continue;
    }
    text += fmt::format("  {0} [label={1}];\n  {0} -> {2} [label=yes];\n  {0} -> {3} [label=no];\n", i,
                        dot_string(words.branch(node, true) + '\n' + counted(node.rows, "row")), node.left,
                        node.left + 1);
  }
  return text + "}\n";
}

}  // namespace wearcast
