#include "cli/training.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/input.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/screening.hpp"

namespace wearcast::cli {
namespace {

/// "0 (9,661 rows), 1 (339 rows, positive)"
std::string class_list(const Communicator& world, const Variable& classes, const Labels& labels) {
  std::vector<std::string> texts = classes.levels;
  const auto counts = count_codes(world, labels.values, labels.failed, texts.size());
  for (std::size_t k = 0; k < texts.size(); ++k)
    texts[k] +=
        fmt::format(" ({}{})", counted(counts[k], "row"), k == 1 && texts.size() == 2 ? ", positive" : "");
  return list_names(texts);
}

}  // namespace

OptionGroup problem_options() {
  return {"Columns",
          {{"formula", "F",
            "LABEL ~ FEATURES, as in R. A dot stands for all columns but the label's and those named below"},
           {"group", "A[,B]", "the columns that identify one tool's run [machine,tool, where present]", true},
           {"order", "COLUMN", "a row's time. Write + COLUMN in the formula to learn from it too"},
           {"event", "COLUMN", "1 where the failure was seen, 0 where the tool came off still working"},
           {"weight", "COLUMN", "how much each row counts, in training and in scores"},
           {"task", "WORD",
            "regression or classification [classification if the label is text, a category, a comparison or "
            "only 0 and 1, or if a model or parameter calls for it]"},
           {"positive", "CLASS",
            "which of two classes is to be detected [the larger number, yes, or the rarer text]"}}};
}

TrainingData::TrainingData(const Communicator& world, const Arguments& arguments, const TaskChoice& choice,
                           ExtraColumns extra) {
  const std::string formula = arguments.required("formula");
  const DataFiles files = open_data(world, arguments);
  const std::vector<std::string> fold_column = arguments.all("fold-column");
  const auto name_of_column = [&](const char* option) { return arguments.text(option).value_or(""); };
  problem_ = define_problem(
      files, formula,
      {arguments.list("group"), name_of_column("order"), name_of_column("event"), name_of_column("weight")},
      fold_column);

  std::vector<ColumnRequest> columns = training_columns(problem_);
  if (extra != ExtraColumns::none) request_row_names(columns, {problem_.roles.group}, true);
  if (extra == ExtraColumns::validation) {
    if (arguments.is_on("save-predictions")) request_row_names(columns, problem_.roles, true);
    for (const std::string& name : fold_column) {
      request_column(
          columns, {resolve_column(files.column_names(), name, files.first_path()), ColumnKind::identifier});
    }
  } else if (arguments.text("where")) {
    // So that a filter on them means what it does in tune.
    request_row_names(columns, {problem_.roles.group}, true);
  }
  problem_.where = read_filter(arguments, files, columns);
  table_ = files.read(columns);
  settle_problem(world, table_, choice, problem_);
  labels_ = read_labels(world, table_, problem_);
  check_features_defined(world, table_, problem_, labels_.present);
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
  if (problem_.classes)
    tell(world, fmt::format("Classes: {}.", class_list(world, *problem_.classes, labels_)));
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
  if (problem.where) tell(world, fmt::format("--where left out {}.", counted(counts.filtered, "row")));
  if (counts.unlabelled > 0) {
    tell(world,
         fmt::format("Left out {} with no label{}{}{}.", counted(counts.unlabelled, "row"),
                     has_events ? " or no event" : "", problem.roles.weight.empty() ? "" : " or no weight",
                     problem.terms.offsets.empty() ? "" : " or no offset"));
  }
  if (has_events)
    tell(world, fmt::format("Events: {}, {}.", counted(counts.failed, "failed row"),
                            counted(counts.censored, "censored row")));
}

}  // namespace wearcast::cli
