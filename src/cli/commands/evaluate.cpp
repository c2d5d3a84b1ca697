#include "wearcast/api/evaluate.hpp"

#include "console.hpp"
#include "output/provenance.hpp"
#include "wearcast/frontend/evaluation_summary.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

void run_evaluate(const Communicator& world, const Arguments& arguments) {
  const Pipeline model = changed_as_wanted(load_model(world, arguments.model_path), arguments);
  const bool as_json = arguments.is_on("json");
  const EvaluateOptions options = evaluate_wanted(arguments);
  const std::filesystem::path page = arguments.word("report");
  if (options.report && page.extension() != ".html")
    throw input_error("--report needs a name that ends in .html.");
  Context context = console_context(world);
  context.provenance = provenance_of(arguments);
  const Evaluation found = evaluate(model, data_source(arguments), options, context);
  world.together([&] {
    if (!options.report || !world.is_root()) return;
    PendingFile file(page);
    file.append(found.report.page);
    file.commit();
  });
  print(world, as_json ? to_text(json_of(found)) : evaluation_text(found));
}

}  // namespace

Command evaluate_command() {
  return {.name = "evaluate",
          .summary = "Measure a model's errors on labelled rows",
          .usage = "MODEL DATA... [--json]",
          .takes_model = true,
          .takes_data = true,
          .groups =
              joined(evaluate_options(),
                     {{"Output",
                       {{"json", "", "print JSON"},
                        {"report", "FILE", "draw the errors, or a detector's alarms, in this HTML page"}}}}),
          .examples = {"wearcast evaluate study/model.json new_tools.csv",
                       "wearcast evaluate study other_fleet --json",
                       "wearcast evaluate study running.csv --remaining lives.txt --per-group last"},
          .run = run_evaluate};
}

}  // namespace wearcast::cli
