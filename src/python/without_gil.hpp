#pragma once

#include <pybind11/pybind11.h>

#include <optional>

namespace wearcast::python {

/// Releases the GIL while it lives, and keeps the interpreter from ending meanwhile. Python would otherwise
/// kill a daemon thread where it next asks for the GIL, and that aborts a process in the middle of C++.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  std::optional<pybind11::gil_scoped_release> release_;
};

/// Raises any KeyboardInterrupt that is due, or SystemExit if the interpreter is ending. It takes the GIL
/// itself.
void check_signals();

/// For `atexit`: makes other threads' calls raise SystemExit, and waits until they have.
void stop_calls();

/// For the child of a fork, which has none of the other threads.
void forget_calls();

}  // namespace wearcast::python
