#include "wearcast/api/explain.hpp"

#include "console.hpp"
#include "options/input.hpp"
#include "options/scoring.hpp"
#include "output/scored_table.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/explanation.hpp"

namespace wearcast::cli {
namespace {

void run_explain(const Communicator& world, const Arguments& arguments) {
  const auto samples = std::get<std::int64_t>(arguments.value(declared_option("samples")));
  const auto [model, rows] = write_scored_table(
      world, arguments, [&](const Pipeline& own, const PredictOptions& options, const Context& context) {
        return explain(own, data_source(arguments), {options, arguments.word("output"), samples}, context);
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
          .groups = {role_options(),
                     input_options(),
                     {"Explanation",
                      {{"output", "COLUMN",
                        "for classes or a forecast: the column of predict to explain, such as "
                        "probability_worn [the first, or each row's likeliest of several classes]"},
                       option_of(declared_option("samples"))}},
                     scored_table_options()},
          .examples = {"wearcast explain study new_cuts.csv --out why.csv",
                       "mpirun -n 4 wearcast explain study fleet --per-group last --out why.csv"},
          .run = run_explain};
}

}  // namespace wearcast::cli
