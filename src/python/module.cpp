#include "functions.hpp"
#include "wearcast/api/predict.hpp"
#include "wearcast/features/formula.hpp"

namespace wearcast::python {
namespace {

py::list declared_options(const std::string& function) {
  py::list options;
  for (const frontend::Option& option : options_of(function))
    options.append(py::make_tuple(option.name, option.value, option.help, option.repeats));
  return options;
}

/// For the export to ONNX, which must not parse formulas a second way.
py::dict tree_of(const Expression& expression) {
  constexpr std::array kKinds{"column", "number", "text", "dot", "sum", "negation", "operation", "call"};
  py::list arguments;
  for (const Expression& argument : expression.arguments) arguments.append(tree_of(argument));
  using namespace py::literals;
  return py::dict("kind"_a = kKinds.at(static_cast<std::size_t>(expression.kind)), "name"_a = expression.name,
                  "number"_a = expression.number, "keyword"_a = expression.keyword, "arguments"_a = arguments,
                  "title"_a = expression.title(), "is_history"_a = expression.is_history(),
                  "is_logical"_a = expression.is_logical());
}

void raise_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const char* name = error.status() == ExitStatus::bad_input ? "InputError" : "Error";
    PyErr_SetString(py::module_::import("wearcast._errors").attr(name).ptr(),
                    printable(error.what()).c_str());
  }
}

}  // namespace
}  // namespace wearcast::python

PYBIND11_MODULE(_core, module) {
  using namespace wearcast::python;
  module.attr("version") = WEARCAST_VERSION;
  module.attr("input_row") = wearcast::kInputRow;
  py::register_local_exception_translator(raise_error);
  py::module_::import("atexit").attr("register")(py::cpp_function(stop_calls));
  py::module_::import("os").attr("register_at_fork")(py::arg("after_in_child") =
                                                         py::cpp_function(forget_calls));
  module.def("options", declared_options);
  module.def("parse_config", settings_in);
  module.def("parse_expression",
             [](const std::string& text) { return tree_of(wearcast::parse_expression(text)); });
  add_model(module);
  add_studies(module);
}
