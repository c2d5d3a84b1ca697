// Fits boosted trees, saves them, and prints their error on other data. It starts no MPI.
#include <iostream>

#include "wearcast/wearcast.hpp"

int main(int argc, char** argv) try {
  using namespace wearcast;
  if (argc != 4) throw input_error("Usage: train_and_score FORMULA TRAINING_DATA TEST_DATA");
  const Context context{.warn = [](const Warning& warning) { std::cerr << warning.text << '\n'; }};

  const TrainResult fit =
      train({.paths = {argv[2]}}, {.formula = argv[1]},
            {.model = "gbt", .parameters = {{"num-trees", 50}, {"max-depth", 4}}}, context);
  save_model(fit.model, "model.json");

  const Evaluation errors = evaluate(fit.model, {.paths = {argv[3]}}, {}, context);
  fmt::print("RMSE {}\n", errors.metrics["rmse"]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
