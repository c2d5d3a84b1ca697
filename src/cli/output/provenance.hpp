#pragma once

#include "command.hpp"
#include "wearcast/report/report.hpp"

namespace wearcast::cli {

/// The command and the configuration that repeat this run.
Provenance provenance_of(const Arguments& arguments);

/// Quoted so that a POSIX shell reads it back. Control characters take bash's $'...'.
std::string shell_word(std::string_view text);

}  // namespace wearcast::cli
