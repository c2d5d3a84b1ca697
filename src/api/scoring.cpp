#include <algorithm>
#include <tuple>

#include "calls.hpp"

#include "wearcast/dataset/tools.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast {

Pipeline load_model(const std::filesystem::path& path, const Context& context) {
  return load_model(context.comm, path);
}

void save_model(const Pipeline& model, const std::filesystem::path& path, const Context& context) {
  context.comm.together([&] {
    if (!context.comm.is_root()) return;
    PendingFile file(path);
    file.append(model_text(model));
    file.commit();
  });
}

void set_threshold(Pipeline& model, const std::string& name, const ParameterValue& value) {
  const std::vector<Parameter>& declared = parameters_of<ClassSettings>();
  const auto parameter = std::ranges::find(declared, name, &Parameter::name);
  if (parameter == declared.end() || !name.starts_with("threshold"))
    throw input_error("Only [[threshold]] and [[thresholds]] can be changed, not \"{}\".", name);
  Candidate changed = model.candidate;
  changed.parameters.set("thresholds", "none").set(name, parameter->parse(to_string(value)));
  const std::size_t classes = model.problem.class_count();
  if (classes == 0 || (classes > 2 && name == "threshold")) {
    throw input_error("{} is for models of {}classes, and this one has {}.", spell_option(name),
                      classes == 0 ? "" : "two ", classes == 0 ? "none" : std::to_string(classes));
  }
  changed.settings<ClassSettings>().check(model.problem.class_names());
  model.candidate = std::move(changed);
}

void override_sampling(std::optional<double> step, Problem& problem) {
  if (!step) return;
  if (step != 0) api::check_value("resample", step);
  problem.sampling.reset();
  problem.resample = *step;
  if (step > 0 && problem.roles.order.empty()) throw input_error("[[resample]] needs [[order]].");
}

const Problem& api::trained_problem(const Pipeline& model) {
  if (!model.model) throw input_error("The model has been neither trained nor loaded.");
  return model.problem;
}

Problem api::problem_for_scoring(const Pipeline& model, const ScoringRoles& roles, const DataFiles& files) {
  Roles given{roles.group, roles.order, roles.event};
  Problem problem = model.problem;
  if (lower_case(given.event) == "none" && !find_name(files.column_names(), "none"))
    problem.roles.event = given.event = "";
  // A configuration for training names the event column too, and new data need not have it.
  if (same_name(given.event, problem.roles.event)) given.event.clear();
  resolve_roles(files, given);
  if (!roles.group.empty())
    std::tie(problem.roles.group, problem.roles.one_series) = std::tie(given.group, given.one_series);
  // The training files were one tool each, and these need not be.
  if (problem.roles.group.empty() && !problem.roles.one_series && follows_tools(problem, true))
    problem.roles.group = usual_group(files);
  if (!given.order.empty()) problem.roles.order = given.order;
  if (!given.event.empty()) problem.roles.event = given.event;
  std::vector<ColumnRequest> life_ends;
  request_life_ends(life_ends, problem);
  if (!life_ends.empty() && life_ends[0].required && !find_name(files.column_names(), problem.roles.event)) {
    throw input_error(
        "The model's history terms start again after each failure, and {} has no column \"{}\" to mark "
        "those. "
        "Name that column with [[event]], or write [[event none]] if no tool in the data has been replaced.",
        files.first_path(), problem.roles.event);
  }
  override_sampling(roles.resample, problem);
  return problem;
}

void api::request_flag_columns(std::vector<ColumnRequest>& requests, const Pipeline& model,
                               const Problem& problem) {
  request_row_names(requests, problem.roles, false);
  request_age_columns(requests, problem, model.supported_age);
}

}  // namespace wearcast
