#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::cli {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void tell(const Communicator& world, std::string_view message) {
  if (world.is_root()) std::fputs((printable(message) + '\n').c_str(), stderr);
}

Context console_context(const Communicator& world) {
  return {.comm = world,
          .warn = [world](const Warning& warning) { tell(world, warning.text); },
          .log = [world](const std::string& line) { tell(world, line); }};
}

void print(const Communicator& world, std::string_view text) {
  world.together([&] {
    if (world.is_root() && (std::fputs(printable(text).c_str(), stdout) < 0 || std::fflush(stdout) != 0)) {
      throw run_error("Cannot write to standard output: {}.", std::strerror(errno));
    }
  });
}

Progress::Progress(std::string work) : work_(std::move(work)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::update(double done) {
  if (done >= 1 && std::exchange(shown_, false) && on_terminal_) std::fputs(kClearLine, stderr);
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (elapsed < next_second_ || done <= 0 || done >= 1) return;
  // A log file gets fewer lines the longer the job runs.
  next_second_ = elapsed + (on_terminal_ ? 0.25 : std::clamp(elapsed / 5, 5.0, 600.0));
  const std::string line = fmt::format("{}: {:.0f}% after {}, about {} left", work_, std::floor(100 * done),
                                       duration(std::floor(elapsed)), duration(elapsed * (1 - done) / done));
  std::fputs((on_terminal_ ? kClearLine + line : line + '\n').c_str(), stderr);
  shown_ = true;
}

}  // namespace wearcast::cli
