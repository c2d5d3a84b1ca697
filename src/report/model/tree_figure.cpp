#include "wearcast/core/format.hpp"

#include <algorithm>

#include "model/model_figures.hpp"
#include "wearcast/chart/diagrams.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kDeepest = 3;

/// Puts the top of a single tree into boxes. It refers to its arguments.
class TreeBoxes {
 public:
  TreeBoxes(const Pipeline& pipeline, const Quantities& quantities)
      : pipeline_(pipeline),
        quantities_(quantities),
        tree_(pipeline.model->tree(0, pipeline.context())),
        outputs_(tree_.nodes.back().outputs.size(), Buffer<double>(tree_.nodes.size())),
        leaves_(tree_.nodes.size(), 1) {
    // Children follow their parents, and a split gets the mean of its rows' predictions.
    for (std::size_t i = tree_.nodes.size(); i-- > 0;) {
      const TreeView::Node& node = tree_.nodes[i];
      if (!node.is_leaf()) leaves_[i] = leaves_[node.left] + leaves_[node.left + 1];
      for (std::size_t k = 0; k < outputs_.size(); ++k) outputs_[k][i] = output_of(i, k);
    }
    if (!classes().empty())
      chosen_ = choose_classes(outputs_, pipeline.candidate.settings<ClassSettings>(), classes());
    const std::span top =
        std::span(outputs_[0]).first(std::min<std::size_t>(tree_.nodes.size(), (2U << kDeepest) - 1));
    range_ = std::ranges::minmax(top);
  }

  std::int64_t leaves() const { return leaves_[0]; }

  TreeBox box(std::size_t position, std::size_t depth) const {
    const TreeView::Node& node = tree_.nodes[position];
    const std::string rows = counted(node.rows, "row");
    TreeBox own{.tint = tint(position)};
    if (node.is_leaf() || depth == kDeepest) {
      own.lines = {prediction(position),
                   node.is_leaf() ? rows : fmt::format("{} in {} leaves", rows, leaves_[position])};
    } else {
      own.lines = {test(node), fmt::format("{} · {}", rows, prediction(position))};
      own.children = {box(node.left, depth + 1), box(node.left + 1, depth + 1)};
    }
    return own;
  }

 private:
  std::span<const std::string> classes() const { return pipeline_.problem.class_names(); }

  double output_of(std::size_t position, std::size_t k) const {
    const TreeView::Node& node = tree_.nodes[position];
    if (node.is_leaf()) return node.outputs[k];
    const auto left = static_cast<double>(tree_.nodes[node.left].rows);
    const auto right = static_cast<double>(tree_.nodes[node.left + 1].rows);
    return (left * outputs_[k][node.left] + right * outputs_[k][node.left + 1]) / (left + right);
  }

  double tint(std::size_t position) const {
    if (outputs_.size() > 1) return outputs_[static_cast<std::size_t>(chosen_[position])][position];
    return range_.max > range_.min
               ? std::clamp((outputs_[0][position] - range_.min) / (range_.max - range_.min), 0.0, 1.0)
               : 0;
  }

  std::string prediction(std::size_t position) const {
    if (classes().empty()) return quantities_.label().amount(number_text(outputs_[0][position]));
    const auto k = outputs_.size() > 1 ? static_cast<std::size_t>(chosen_[position]) : 0;
    return fmt::format("P({}) = {}", classes()[outputs_.size() > 1 ? k : 1],
                       fixed_text(outputs_[k][position], 2));
  }

  std::string test(const TreeView::Node& node) const {
    const Quantity feature = quantities_.feature(node.feature);
    if (node.threshold)
      return fmt::format("{} ≤ {}", feature.name, feature.amount(number_text(*node.threshold)));
    if (!node.splits_categories()) return feature.name + " has a value";
    return fmt::format("{} is {}", feature.name,
                       node.left_categories.empty() ? "missing" : list_names(node.left_categories, 3));
  }

  const Pipeline& pipeline_;
  const Quantities& quantities_;
  TreeView tree_;
  /// By node: its mean outputs, the leaves below it, and its class.
  Predictions outputs_;
  std::vector<std::int64_t> leaves_;
  Buffer<double> chosen_;
  std::ranges::minmax_result<double> range_{};
};

}  // namespace

void add_tree(const Pipeline& pipeline, const Quantities& quantities, Page& page) {
  if (!pipeline.model->details().is_single_tree) return;
  const TreeBoxes boxes(pipeline, quantities);
  page.figure(
      {"tree",
       "The decision tree",
       fmt::format("Start at the left, and follow the answer to each test. A box gives its training rows and "
                   "their mean prediction, and is darker where that is higher. "
                   "The tree ends in {} {}. At most {} levels are drawn: wearcast inspect prints all.",
                   boxes.leaves(), boxes.leaves() == 1 ? "leaf" : "leaves", kDeepest),
       {draw(boxes.box(0, 0), kWhole)}});
}

}  // namespace wearcast::report
