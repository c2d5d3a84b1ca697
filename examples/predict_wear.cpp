// Prints the largest prediction of a saved regression model: [mpirun -n N] predict_wear MODEL DATA
#include <cmath>
#include <limits>

#include "wearcast/wearcast.hpp"

int main(int argc, char** argv) {
  using namespace wearcast;
  return run_with_mpi([&](const Communicator& world) {
    if (argc != 3) throw input_error("Usage: predict_wear MODEL DATA");
    const Context context{.comm = world};
    // Each rank gets its share of the rows.
    const Table rows = predict(load_model(argv[1], context), {.paths = {argv[2]}}, {}, context);
    double largest = -std::numeric_limits<double>::infinity();
    for (const double value : rows.column("prediction").values) largest = std::fmax(largest, value);
    largest = world.max(largest);
    if (world.is_root()) fmt::print("{}\n", largest);
    return 0;
  });
}
