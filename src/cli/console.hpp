// Rank 0 speaks for all ranks: results go to standard output, and everything else to standard error.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "wearcast/api/context.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/frontend/text_table.hpp"

namespace wearcast::cli {

using frontend::text_table;

/// One line on standard error.
void tell(const Communicator& world, std::string_view message);
/// A context whose warnings and log go to standard error.
Context console_context(const Communicator& world);

/// Collective. Fails if standard output does not take the text.
void print(const Communicator& world, std::string_view text);

/// Shows how far some work is and how long it has to go, once it has taken a while.
class Progress {
 public:
  explicit Progress(std::string work);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { update(1); }

  /// `done` is from 0 to 1. At 1, the line is cleared.
  void update(double done);

 private:
  std::string work_;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_second_ = 2;
};

}  // namespace wearcast::cli
