#pragma once

#include <span>

#include "wearcast/frontend/options.hpp"

namespace wearcast::cli {

using namespace frontend;

struct Command {
  std::string name;
  std::string summary;
  /// What follows the name in the usage line.
  std::string usage;
  bool takes_model = false;
  bool takes_data = false;
  std::vector<OptionGroup> groups;
  std::vector<std::string> examples;
  void (*run)(const Communicator& world, const Arguments& arguments) = nullptr;

  /// Includes the general options.
  std::vector<Option> options() const;
};

const OptionGroup& general_options();

Command simulate_command();
Command explore_command();
Command train_command();
Command tune_command();
Command predict_command();
Command explain_command();
Command evaluate_command();
Command inspect_command();
Command stream_command();
Command replay_command();
Command parameters_command();
Command bench_command();
Command import_command();
Command extract_command();

std::span<const Command> commands();

/// Collective. Reads the command line, whose second word names the command, and the file that `--config`
/// names.
Arguments read_arguments(const Communicator& world, const Command& command,
                         const std::vector<std::string>& command_line);

}  // namespace wearcast::cli
