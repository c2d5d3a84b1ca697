#pragma once

#include "command.hpp"

namespace wearcast::cli {

inline constexpr const char* kExitStatuses =
    "0 done, 1 failed, 2 wrong usage or bad input, 75 stopped early with a checkpoint.";

std::string manual_page();
std::string bash_completion();
std::string program_help();
std::string command_help(const Command& command);

}  // namespace wearcast::cli
