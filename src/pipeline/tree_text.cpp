#include "wearcast/pipeline/tree_text.hpp"

#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"

namespace wearcast {
namespace {

/// What holds for the rows of one child.
std::string branch_text(const TreeView::Node& node, bool left) {
  const std::vector<std::string>& members = left ? node.left_categories : node.right_categories;
  std::string test;
  if (!members.empty()) {
    test = fmt::format("in {{{}}}", list_names(members, members.size()));
  } else if (node.threshold) {
    test = fmt::format("{} {:.10g}", left ? "<=" : ">", *node.threshold);
  } else if (left && !node.splits_categories()) {
    test = "is present";
  }
  const bool takes_gaps = node.sees_gaps && node.missing_left == left;
  return node.feature + (test.empty() ? " is missing" : ' ' + test + (takes_gaps ? " or missing" : ""));
}

std::string leaf_text(const Pipeline& pipeline, const TreeView& tree, const TreeView::Node& leaf) {
  const std::span<const std::string> classes = pipeline.problem.class_names();
  const std::string rows = counted(leaf.rows, "row");
  if (tree.adds_to)
    return fmt::format("add {:.6g}{}{} ({})", leaf.outputs[0], tree.adds_to->empty() ? "" : " to ",
                       *tree.adds_to, rows);
  if (classes.empty()) return fmt::format("predict {:.6g} ({})", leaf.outputs[0], rows);
  Predictions shares;
  std::vector<std::string> texts;
  for (const double share : leaf.outputs) {
    if (share > 0 || classes.size() == 2)
      texts.push_back(fmt::format("P({}) = {:.3g}", classes[classes.size() == 2 ? 1 : shares.size()], share));
    shares.emplace_back(1, share);
  }
  const double chosen = choose_classes(shares, pipeline.candidate.settings<ClassSettings>(), classes)[0];
  return fmt::format("predict {} ({}; {})", classes[static_cast<std::size_t>(chosen)], rows,
                     list_names(texts));
}

void add_branches(const Pipeline& pipeline, const TreeView& tree, const TreeView::Node& node,
                  std::size_t depth, std::string& text) {
  for (const bool left : {true, false}) {
    const TreeView::Node& child = tree.nodes[node.left + (left ? 0 : 1)];
    text += std::string(2 * depth, ' ') + "if " + branch_text(node, left) + ':';
    text += child.is_leaf() ? ' ' + leaf_text(pipeline, tree, child) + '\n' : "\n";
    if (!child.is_leaf()) add_branches(pipeline, tree, child, depth + 1, text);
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

std::string tree_text(const Pipeline& pipeline, std::size_t position) {
  const TreeView tree = pipeline.model->tree(position, pipeline.context());
  if (tree.nodes[0].is_leaf()) return leaf_text(pipeline, tree, tree.nodes[0]) + '\n';
  std::string text;
  add_branches(pipeline, tree, tree.nodes[0], 0, text);
  return text;
}

std::string tree_graph(const Pipeline& pipeline, std::size_t position) {
  const TreeView tree = pipeline.model->tree(position, pipeline.context());
  std::string text = "digraph tree {\n  node [shape=box];\n";
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const TreeView::Node& node = tree.nodes[i];
    if (node.is_leaf()) {
      text +=
          fmt::format("  {} [label={}, style=rounded];\n", i, dot_string(leaf_text(pipeline, tree, node)));
      continue;
    }
    text += fmt::format("  {0} [label={1}];\n  {0} -> {2} [label=yes];\n  {0} -> {3} [label=no];\n", i,
                        dot_string(branch_text(node, true) + '\n' + counted(node.rows, "row")), node.left,
                        node.left + 1);
  }
  return text + "}\n";
}

}  // namespace wearcast
