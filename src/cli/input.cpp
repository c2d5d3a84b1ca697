#include "cli/input.hpp"

#include "wearcast/core/error.hpp"
#include "wearcast/pipeline/classes.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

const Parameter& skip_parameter() {
  static const Parameter parameter{.name = "skip",
                                   .default_value = std::int64_t{0},
                                   .help = "lines to pass over at the start of each text file"};
  return parameter;
}

/// The last two.
std::span<const Parameter> threshold_parameters() { return std::span(class_parameters()).last(2); }

}  // namespace

OptionGroup input_options() {
  return {"Rows",
          {{"where", "CONDITION",
            "take only the rows in which this holds, as in 'tool != 3 & material == \"steel\"'"},
           option_of(skip_parameter())}};
}

DataFiles open_data(const Communicator& world, const Arguments& arguments, const Problem* trained) {
  return {world,
          arguments.data,
          {std::get<std::int64_t>(arguments.value(skip_parameter())),
           trained != nullptr ? trained->libsvm : std::nullopt}};
}

std::optional<Expression> read_filter(const Arguments& arguments, const DataFiles& files,
                                      std::vector<ColumnRequest>& requests) {
  const auto text = arguments.text("where");
  if (!text) return std::nullopt;
  Expression filter = define_filter(files, *text);
  request_inputs(requests, filter, ColumnKind::inferred);
  return filter;
}

OptionGroup threshold_options() {
  OptionGroup group{"Classes"};
  for (const Parameter& parameter : threshold_parameters())
    group.options.emplace_back(option_of(parameter, "the model's")).decides = "the predicted class";
  return group;
}

Pipeline load_for_scoring(const Communicator& world, const Arguments& arguments) {
  Pipeline pipeline = load_model(world, arguments.model_path);
  Candidate& candidate = pipeline.candidate;
  for (const Parameter& parameter : threshold_parameters()) {
    if (!arguments.text(parameter.name)) continue;
    candidate.parameters.set("thresholds", "none").set(parameter.name, arguments.value(parameter));
    const std::size_t classes = pipeline.problem.class_count();
    if (classes == 0 || (classes > 2 && parameter.name == "threshold")) {
      throw input_error("--{} is for models of {}classes, and this one has {}.", parameter.name,
                        classes == 0 ? "" : "two ", classes == 0 ? "none" : std::to_string(classes));
    }
    check_class_parameters(candidate.parameters, pipeline.problem.class_names());
  }
  return pipeline;
}

}  // namespace wearcast::cli
