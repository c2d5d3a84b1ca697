#pragma once

#include "call.hpp"

namespace wearcast::python {

// Each adds its functions and classes to the module. python/wearcast/_core.pyi has their types.

void add_studies(py::module_& module);
void add_model(py::module_& module);

using NamedTexts = std::vector<std::pair<std::string, std::string>>;
/// A page and its figures.
using ReportTexts = std::pair<std::string, NamedTexts>;

/// The names and values in the text of a configuration file.
NamedTexts settings_in(const std::string& config, const std::string& path);

/// Collective. They give every rank what rank 0 has.
std::string from_root(const Communicator& comm, std::string text);
NamedTexts from_root(const Communicator& comm, NamedTexts texts);
ReportTexts from_root(const Communicator& comm, Report report);

}  // namespace wearcast::python
