#include "command.hpp"

#include <algorithm>

#include "wearcast/models/candidate.hpp"

namespace wearcast::cli {

std::vector<Option> Command::options() const {
  std::vector<Option> all = general_options().options;
  for (const OptionGroup& group : groups) all.insert(all.end(), group.options.begin(), group.options.end());
  return all;
}

const OptionGroup& general_options() {
  static const OptionGroup group{
      "General",
      {{"config", "FILE", "a file with lines of NAME = VALUE for any option. The command line overrides it"},
       {"help", "", "show this help"}}};
  return group;
}

std::span<const Command> commands() {
  static const std::vector<Command> all{
      simulate_command(), import_command(),  extract_command(),    explore_command(), train_command(),
      tune_command(),     predict_command(), evaluate_command(),   explain_command(), inspect_command(),
      stream_command(),   replay_command(),  parameters_command(), bench_command()};
  return all;
}

}  // namespace wearcast::cli
