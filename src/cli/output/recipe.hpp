#pragma once

#include <functional>

#include "command.hpp"
#include "wearcast/report/report.hpp"

namespace wearcast::cli {

Recipe recipe_of(const Arguments& arguments, const Table& table);

/// As a POSIX shell reads it back. Control characters take bash's $'...'.
std::string shell_word(std::string_view text);

/// On rank 0, what `draw` gives or, should it fail, a page that says so. A finished run is worth more than
/// its report. With `--no-report` it is empty.
Report draw_report(const Communicator& world, const Arguments& arguments,
                   const std::function<Report()>& draw);

}  // namespace wearcast::cli
