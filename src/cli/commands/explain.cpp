#include "wearcast/api/explain.hpp"

#include "console.hpp"
#include "output/scored_table.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/pipeline/explanation.hpp"

namespace wearcast::cli {
namespace {

void run_explain(const Communicator& world, const Arguments& arguments) {
  const auto [model, rows] = write_scored_table(
      world, arguments, [&](const Pipeline& own, const PredictOptions& options, const Context& context) {
        return explain(own, data_source(arguments), explain_wanted(arguments, options), context);
      });
  const std::string scale = Explainer(model).scale().name;
  tell(world,
       fmt::format("Wrote the contributions for {} to {}.{}", counted(rows, "row"), arguments.word("out"),
                   scale.empty() ? "" : fmt::format(" They add up to the {}.", scale)));
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Write how much each input column adds to each row's prediction",
          .usage = "MODEL DATA... --out FILE.csv|FILE.h5",
          .takes_model = true,
          .takes_data = true,
          .groups = joined(explain_options(), {scored_table_options()}),
          .examples = {"wearcast explain study new_cuts.csv --out why.csv",
                       "mpirun -n 4 wearcast explain study fleet --per-group last --out why.csv"},
          .run = run_explain};
}

}  // namespace wearcast::cli
