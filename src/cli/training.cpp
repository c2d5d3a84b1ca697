#include "cli/training.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/screening.hpp"

namespace wearcast::cli {
namespace {

/// "tree 8; forest, gbt 12": the families that have the parameter, with their defaults.
std::string defaults_of(const std::string& name) {
  std::vector<std::pair<ParameterValue, std::vector<std::string>>> defaults;
  for (const Family& family : families()) {
    const Parameter* parameter = family.parameter(name);
    if (parameter == nullptr) continue;
    if (defaults.empty() || defaults.back().first != parameter->default_value)
      defaults.push_back({parameter->default_value, {}});
    defaults.back().second.push_back(family.name);
  }
  std::string text;
  for (const auto& [value, owners] : defaults) {
    text += text.empty() ? "" : "; ";
    text += (owners.size() == families().size() ? "" : list_names(owners) + ": ") + to_string(value);
  }
  return text;
}

}  // namespace

OptionGroup problem_options() {
  return {"Columns",
          {{"formula", "F",
            "LABEL ~ FEATURES, joined by + and -. A dot stands for all columns but the label's and those "
            "named below"},
           {"group", "A[,B]", "the columns that identify one tool's run [machine,tool, where present]", true},
           {"order", "COLUMN", "a row's time. Write + COLUMN in the formula to learn from it too"},
           {"event", "COLUMN", "1 where the failure was seen, 0 where the tool came off still working"}}};
}

OptionGroup parameter_options() {
  OptionGroup group{"Parameters, with the models that have them and their defaults"};
  for (const Family& family : families()) {
    for (const Parameter& parameter : family.parameters) {
      if (std::ranges::find(group.options, parameter.name, &Option::name) != group.options.end()) continue;
      group.options.push_back(option_of(parameter, defaults_of(parameter.name)));
    }
  }
  return group;
}

std::string family_summaries() {
  std::vector<std::string> summaries;
  for (const Family& family : families())
    summaries.push_back(fmt::format("{} ({})", family.name, family.summary));
  return list_names(summaries);
}

bool overrides(const Arguments& arguments, const std::string& option, const std::string& configured) {
  return arguments.options.contains(option) && !arguments.configured.contains(option) &&
         arguments.configured.contains(configured);
}

FixedParameters fixed_parameters(const Communicator& world, const Arguments& arguments,
                                 std::span<const Family* const> chosen) {
  // Checked here too, since a model with nothing random would not read it.
  arguments.value(seed_parameter());
  FixedParameters fixed;
  for (const Option& option : parameter_options().options) {
    const auto text = arguments.text(option.name);
    if (!text) continue;
    if (overrides(arguments, "model", option.name) && !is_used(chosen, option.name)) {
      tell(world, fmt::format("The configuration's {} is skipped, as no chosen model has it.", option.name));
    } else {
      fixed[option.name] = *text;
    }
  }
  return fixed;
}

TrainingData::TrainingData(const Communicator& world, const Arguments& arguments, bool for_validation) {
  const std::string formula = arguments.required("formula");
  const DataFiles files(world, arguments.data);
  const std::vector<std::string> fold_column = arguments.all("fold-column");
  const Roles roles{arguments.list("group"), arguments.text("order").value_or(""),
                    arguments.text("event").value_or("")};
  problem_ = define_problem(files, formula, roles, fold_column);

  std::vector<ColumnRequest> columns = training_columns(problem_);
  if (for_validation) {
    request_row_names(columns,
                      {problem_.roles.group, arguments.is_on("save-predictions") ? problem_.roles.order : ""},
                      true);
    for (const std::string& name : fold_column) {
      request_column(
          columns, {resolve_column(files.column_names(), name, files.first_path()), ColumnKind::identifier});
    }
  }
  table_ = files.read(columns);
  labels_ = read_labels(world, table_, problem_);
  warnings_ = screen_terms(world, table_, problem_.terms.features, labels_.values, labels_.present,
                           problem_.roles.order);
}

void TrainingData::announce(const Communicator& world, std::span<const Family* const> families) const {
  const Terms& terms = problem_.terms;
  tell(world, fmt::format("Read {} from {}.", counted(table_.share.total_rows, "row"),
                          counted(std::ssize(table_.files), "file")));
  if (!terms.dot_took.empty() || !terms.dot_left_out.empty()) {
    const auto listed = [](const std::vector<std::string>& names) {
      return names.empty() ? "nothing" : list_names(names);
    };
    tell(world, fmt::format("\".\" took {}.", listed(terms.dot_took)));
    tell(world, fmt::format("\".\" left out {}.", listed(terms.dot_left_out)));
  }
  constexpr std::size_t kMostWarnings = 8;
  for (std::size_t i = 0; i < std::min(kMostWarnings, warnings_.size()); ++i)
    tell(world, "Warning: " + warnings_[i]);
  if (warnings_.size() > kMostWarnings) {
    tell(world, fmt::format("results.json has all {} warnings.", warnings_.size()));
  }

  tell_label_counts(world, problem_, labels_.counts);
  std::vector<std::string> without_censored;
  for (const Family* family : families) {
    if (!family->models_lives) without_censored.push_back(family->name);
  }
  if (problem_.roles.event.empty() && without_censored.size() < families.size()) {
    tell(world, fmt::format("Without --event, aft takes {} as failed and 0 as censored.",
                            counted(labels_.counts.failed, "row")));
  }
  if (labels_.counts.censored > 0 && !without_censored.empty()) {
    tell(world, fmt::format("Only aft can learn from censored rows. They are left out of {}.",
                            list_names(without_censored)));
  }
}

void tell_label_counts(const Communicator& world, const Problem& problem, const RowCounts& counts) {
  const bool has_events = !problem.roles.event.empty();
  if (counts.unlabelled > 0) {
    tell(world, fmt::format("Left out {} with no label{}.", counted(counts.unlabelled, "row"),
                            has_events ? " or no event" : ""));
  }
  if (has_events)
    tell(world, fmt::format("Events: {}, {}.", counted(counts.failed, "failed row"),
                            counted(counts.censored, "censored row")));
}

}  // namespace wearcast::cli
