// Rank 0 speaks for all ranks: results go to standard output, and everything else to standard error.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/names.hpp"
#include "wearcast/core/warning.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast::cli {

/// One line on standard error.
void tell(const Communicator& world, std::string_view message);
void tell_each(const Communicator& world, std::span<const std::string> messages);
void tell_each(const Communicator& world, std::span<const Warning> warnings);

/// Collective. Fails if standard output does not take the text.
void print(const Communicator& world, std::string_view text);

/// Lines up cells. `alignment` has an l or an r for each column.
std::string text_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// Shows how far some work is and how long it has to go, once it has taken a while.
class Progress {
 public:
  Progress(const Communicator& world, std::string work);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `done` is from 0 to 1.
  void update(double done);

 private:
  std::string work_;
  bool silent_;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_second_ = 2;
};

}  // namespace wearcast::cli
