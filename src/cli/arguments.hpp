#pragma once

#include "command.hpp"

namespace wearcast::cli {

/// Collective. Reads the command line, whose second word names the command, and the file that `--config`
/// names.
Arguments read_arguments(const Communicator& world, const Command& command,
                         const std::vector<std::string>& command_line);

}  // namespace wearcast::cli
