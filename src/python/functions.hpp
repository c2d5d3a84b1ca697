#pragma once

#include "call.hpp"

namespace wearcast::python {

// Each adds its functions and classes to the module. python/wearcast/_core.pyi has their types.

void add_studies(py::module_& module);
void add_model(py::module_& module);

/// A page and its figures, on the ranks that speak for a process.
using ReportTexts = std::pair<std::string, std::vector<std::pair<std::string, std::string>>>;

/// Collective. Rank 0's text or report.
std::string from_root(const Communicator& comm, std::string text);
ReportTexts from_root(const Communicator& comm, Report report);

}  // namespace wearcast::python
