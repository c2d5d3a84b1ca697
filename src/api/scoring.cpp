#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "calls.hpp"
#include "wearcast/dataset/forecast.hpp"

#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast {
namespace {

/// New data seldom has the wear by whose falls the training tools were told apart.
void leave_out_absent_resets(const DataFiles& files, Problem& problem) {
  std::vector<std::string>& group = problem.roles.group;
  const auto entry =
      std::ranges::find_if(group, [](const std::string& name) { return resets_named(name).has_value(); });
  if (entry == group.end() || find_name(files.column_names(), *entry)) return;
  const std::string wear = resets_named(*entry).value().column;
  if (find_name(files.column_names(), wear)) return;
  group.erase(entry);
  if (const auto tool = find_name(files.column_names(), "tool"); tool && !find_name(group, "tool")) {
    group.push_back(files.column_names()[*tool]);
    return;
  }
  // An order that is the tool's age shows the changes too.
  if (!follows_tools(problem, false) || problem.latest_start) return;
  throw input_error(
      "The model's history terms start again with each tool, and {} has no column \"{}\" to show where one "
      "was changed. Name the tools' column with [[group]], or write {}.",
      files.first_path(), wear,
      group.empty()
          ? message("[[group none]] if all rows are one tool's, or [[file-column tool]] if each file is")
          : message("[[group {}]] if no tool has been replaced", fmt::join(group, ",")));
}

/// Without a table of failures or an event column, each tool's rows are one life.
void take_failures_if_given(const Problem& trained, const ScoringRoles& roles, const DataFiles& files,
                            Problem& problem) {
  const bool has_table = !files.options().failures.empty();
  if (has_table && problem.failures_end_lives() && same_name(problem.roles.event, trained.roles.event))
    problem.roles.event.clear();
  problem.roles.has_failure_times = false;
  if (has_table || roles.event.empty()) {
    const Expression* life = problem.remaining();
    take_failure_times(files, life != nullptr ? life->argument("t") : nullptr, problem.roles);
  }
  if (!trained.roles.has_failure_times || !trained.several_lives || !problem.has_history() ||
      problem.roles.has_failure_times || problem.failures_end_lives() || lower_case(roles.event) == "none")
    return;
  throw input_error(
      "The model's history terms start again after each failure, but the failure times of the tools in {} "
      "are not known. Give a table of them with [[failures]], or write [[event none]] if no tool in the data "
      "has been replaced.",
      files.first_path());
}

}  // namespace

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

void set_monotone_filter(Pipeline& model, const std::string& value) {
  const std::vector<Parameter>& declared = parameters_of<LabelSettings>();
  const std::string use =
      to_string(std::ranges::find(declared, "monotone-filter", &Parameter::name)->parse(value));
  if (use == "on" && !model.filter)
    throw input_error("The model has no monotone filter. Train it with [[monotone-filter on]].");
  if (use == "off") model.filter.reset();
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

void api::check_is_one_series(const Communicator& comm, const Pipeline& model, const ScoringRoles& given,
                              const Problem& problem, const Table& table) {
  if (is_for_later_rows(problem) && given.group.empty() && !model.knows_repeated_times)
    check_times_differ(comm, table, problem.roles);
}

void api::check_takes_measurements(const Problem& problem, std::string_view option) {
  if (problem.task != Task::regression)
    throw input_error("{} is for regression, and this is {}.", spell_option(option), name_of(problem.task));
}

Problem api::problem_for_scoring(const Pipeline& model, const ScoringRoles& roles, const DataFiles& files,
                                 bool is_measured) {
  Roles given{roles.group, roles.order, roles.event};
  Problem problem = model.problem;
  if (lower_case(given.event) == "none" && !find_name(files.column_names(), "none"))
    problem.roles.event = given.event = "";
  // A configuration for training names the event column too, and new data need not have it.
  if (same_name(given.event, problem.roles.event)) given.event.clear();
  resolve_roles(files, given);
  if (!roles.group.empty())
    std::tie(problem.roles.group, problem.roles.one_series) = std::tie(given.group, given.one_series);
  leave_out_absent_resets(files, problem);
  // The training files were one tool each, and these need not be.
  if (problem.roles.group.empty() && !problem.roles.one_series &&
      (follows_tools(problem, true) || model.filter || is_measured))
    problem.roles.group = usual_group(files, problem.roles.order);
  if (!given.order.empty()) problem.roles.order = given.order;
  if (!given.event.empty()) problem.roles.event = given.event;
  take_failures_if_given(model.problem, roles, files, problem);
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
