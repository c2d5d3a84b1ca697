#include <limits>

#include "command.hpp"
#include "console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/frontend/model_summary.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/pipeline/tree_text.hpp"

namespace wearcast::cli {
namespace {

/// Counted from 0. Without the option, a model's only tree.
std::optional<std::size_t> chosen_tree(const Arguments& arguments, const Pipeline& pipeline) {
  const auto count = static_cast<std::int64_t>(pipeline.model->tree_count());
  if (!arguments.text("tree") && !arguments.is_on("graphviz"))
    return count == 1 ? std::optional(0) : std::nullopt;
  if (count == 0) throw input_error("This {} model has no tree to show.", pipeline.candidate.family->name);
  if (count > 1 && !arguments.text("tree"))
    throw input_error("This model has {}. Choose one with --tree.", counted(count, "tree"));
  const Parameter number{
      .name = "tree", .default_value = std::int64_t{1}, .minimum = 1, .maximum = static_cast<double>(count)};
  return std::get<std::int64_t>(arguments.value(number)) - 1;
}

void inspect(const Communicator& world, const Arguments& arguments) {
  const Pipeline pipeline = load_model(world, arguments.model_path);
  const std::optional<std::size_t> tree = chosen_tree(arguments, pipeline);
  if (tree && arguments.is_on("graphviz")) return print(world, tree_graph(pipeline, *tree));
  const Json description = describe(pipeline);
  if (arguments.is_on("json")) {
    if (arguments.text("tree"))
      throw input_error("--tree is for text and Graphviz. The model file itself has all trees as JSON.");
    return print(world, to_text(description));
  }
  std::string text = model_summary(pipeline, description, std::numeric_limits<std::size_t>::max());
  if (!pipeline.warnings.empty()) text += '\n';
  for (const Warning& warning : pipeline.warnings) text += warning.text + '\n';
  print(world, tree ? text + '\n' + tree_text(pipeline, *tree) : text);
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .summary = "Show a model's parameters, and its coefficients or its feature importances and trees",
          .usage = "MODEL [--json | --graphviz] [--tree N]",
          .takes_model = true,
          .groups = {{"Output",
                      {{"json", "", "print JSON", false, "the format"},
                       {"graphviz", "", "print only a tree, in the format of Graphviz's dot", false,
                        "the format"},
                       {"tree", "N", "show this tree of an ensemble, counted from 1"}}}},
          .examples = {"wearcast inspect study/model.json", "wearcast inspect study/models/aft.json --json",
                       "wearcast inspect study/models/tree.json --graphviz | dot -Tsvg > tree.svg"},
          .run = inspect};
}

}  // namespace wearcast::cli
