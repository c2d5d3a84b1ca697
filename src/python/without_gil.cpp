#include "without_gil.hpp"

#include <chrono>
#include <thread>

namespace wearcast::python {

namespace py = pybind11;

namespace {

// The GIL guards these.
int running_calls = 0;
std::optional<std::thread::id> exiting_thread;

void refuse_at_exit() {
  if (!exiting_thread || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw py::error_already_set();
}

}  // namespace

WithoutGil::WithoutGil() {
  refuse_at_exit();
  ++running_calls;
  release_.emplace();
}

WithoutGil::~WithoutGil() {
  release_.reset();
  --running_calls;
}

void check_signals() {
  const py::gil_scoped_acquire gil;
  refuse_at_exit();
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void stop_calls() {
  exiting_thread = std::this_thread::get_id();
  while (running_calls > 0) {
    check_signals();
    const py::gil_scoped_release without_gil;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void forget_calls() { running_calls = 0; }

}  // namespace wearcast::python
