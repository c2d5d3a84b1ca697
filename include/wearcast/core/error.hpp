#pragma once

#include "wearcast/core/message.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace wearcast {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 75 };

/// A failure with a message for the user. Throw it on every rank at once, or inside `Communicator::together`.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& text) : std::runtime_error(text), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// Wrong usage or bad data. The message says what, where, and what to do.
template <class... Args>
Error input_error(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::bad_input, message<Args...>(format, std::forward<Args>(args)...)};
}

/// A failure that is not the input's fault, such as a full disk.
template <class... Args>
Error run_error(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::failed, message<Args...>(format, std::forward<Args>(args)...)};
}

}  // namespace wearcast
