#pragma once

// The commands with which a user follows the advice of `explore`.

#include "command.hpp"
#include "wearcast/explore/advice.hpp"

namespace wearcast::cli {

/// For the report. It does not name the output folder, so that a page is the same wherever it is saved.
std::string next_steps_on_page(const Arguments& arguments, std::span<const Advice> advice);

/// For the terminal, from the working folder.
std::string next_steps_in_terminal(const Arguments& arguments, std::span<const Advice> advice);

/// The content of suggested.ini, which works from any folder.
std::string suggested_file(const Arguments& arguments, std::span<const Advice> advice);

}  // namespace wearcast::cli
