#include "console.hpp"
#include "output/scored_table.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"

namespace wearcast::cli {
namespace {

void run_predict(const Communicator& world, const Arguments& arguments) {
  const auto [model, rows] = write_scored_table(
      world, arguments, [&](const Pipeline& own, const PredictOptions& options, const Context& context) {
        return predict(own, data_source(arguments), options, context);
      });
  tell(world, fmt::format("Wrote {} to {}.",
                          model.problem.task == Task::anomaly
                              ? counted(rows, "score")
                              : counted(rows, "prediction") + " of " + model.problem.terms.label.title(),
                          arguments.word("out")));
}

}  // namespace

Command predict_command() {
  return {.name = "predict",
          .summary = "Write a model's prediction for each row, with the row's group and order columns",
          .usage = "MODEL DATA... --out FILE.csv|FILE.h5",
          .takes_model = true,
          .takes_data = true,
          .groups = joined(predict_options(), {scored_table_options()}),
          .examples =
              {"wearcast predict study/model.json new_cuts.csv --out life.csv",
               "mpirun -n 4 wearcast predict study/models/aft.json fleet --quantiles 0.1,0.9 --out life.h5"},
          .run = run_predict};
}

}  // namespace wearcast::cli
