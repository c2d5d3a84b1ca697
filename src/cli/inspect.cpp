#include <limits>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/summary.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

void inspect(const Communicator& world, const Arguments& arguments) {
  const Pipeline pipeline = load_model(world, arguments.model_path);
  const Json description = describe(pipeline);
  if (arguments.is_on("json")) {
    print(world, to_text(description));
    return;
  }
  std::string text = model_summary(description, std::numeric_limits<std::size_t>::max());
  if (!pipeline.notes().empty()) text += '\n';
  for (const std::string& note : pipeline.notes()) text += note + '\n';
  print(world, text);
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .summary = "Show a model's formula and parameters, and its coefficients or feature importances",
          .usage = "MODEL [--json]",
          .takes_model = true,
          .groups = {{"Output", {{"json", "", "print JSON"}}}},
          .examples = {"wearcast inspect study/model.json", "wearcast inspect study/models/aft.json --json"},
          .run = inspect};
}

}  // namespace wearcast::cli
