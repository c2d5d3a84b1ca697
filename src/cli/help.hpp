#pragma once

#include "cli/command.hpp"

namespace wearcast::cli {

std::string program_help();
std::string command_help(const Command& command);

}  // namespace wearcast::cli
