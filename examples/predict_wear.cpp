// Prints the largest prediction of a saved regression model: [mpirun -n N] predict_wear MODEL DATA
#include "wearcast/core/format.hpp"

#include <algorithm>
#include <limits>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/parallel/launch.hpp"
#include "wearcast/pipeline/model_file.hpp"

int main(int argc, char** argv) {
  using namespace wearcast;
  return run_with_mpi([&](const Communicator& world) {
    if (argc != 3) throw input_error("Usage: predict_wear MODEL DATA");
    const Pipeline model = load_model(world, argv[1]);
    std::vector<ColumnRequest> columns = scoring_columns(model.problem, false);
    request_row_names(columns, model.problem.roles, follows_tools(model.problem, false));
    request_life_ends(columns, model.problem);
    // Each rank gets its share of the rows, read as the training data was, and their history terms.
    Table table = DataFiles(world, {argv[2]}, {.trained = model.problem.reading}).read(columns);
    prepare_rows(world, model.problem, false, {}, table);

    const Predictions predictions = predict(model, table);
    double largest = -std::numeric_limits<double>::infinity();
    for (const double value : predictions[0]) largest = std::max(largest, value);
    largest = world.max(largest);
    if (world.is_root()) fmt::print("{}\n", largest);
    return 0;
  });
}
