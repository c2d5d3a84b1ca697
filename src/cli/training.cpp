#include "training.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <map>

#include "console.hpp"
#include "options/input.hpp"
#include "row_names.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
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

/// Files stand for tools only where the split takes them so too.
void check_series(const Arguments& arguments, const Problem& problem, const Table& table) {
  const Roles& roles = problem.roles;
  if (problem.resample > 0 && (roles.order.empty() || !follows_tools({.terms = problem.terms}, false)))
    throw input_error("--resample needs --order, and history terms in the formula.");
  const bool by_file = table.files.size() > 1 &&
                       lower_case(arguments.text("split-by").value_or("file")) == "file" &&
                       !arguments.text("fold-column");
  if (!follows_tools(problem, true) || !roles.group.empty() || roles.one_series || by_file) return;
  throw input_error(
      "History terms, remaining() and --per-group need to know each row's tool. Name the tools' column with "
      "--group, or write --group none if all rows are one series.");
}

std::optional<LabelBounds> given_bounds(const Arguments& arguments) {
  const std::string text = lower_case(arguments.text("label-bounds").value_or("auto"));
  if (text == "auto") return std::nullopt;
  LabelBounds bounds;
  if (text == "none") return bounds;
  const Parameter number{.name = "label-bounds", .default_value = 0.0, .minimum = bounds.least};
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos) {
    if (comma > 0) bounds.least = std::get<double>(number.parse(text.substr(0, comma)));
    if (comma + 1 < text.size()) bounds.most = std::get<double>(number.parse(text.substr(comma + 1)));
  }
  if (comma == std::string::npos || bounds.least >= bounds.most)
    throw input_error(
        "--label-bounds takes auto, none, or the lower and the upper bound as in 0,125, not \"{}\".", text);
  return bounds;
}

/// With an event column, a censored row's label is a lower bound. That suits a life, and not a measured wear.
void check_label_is_life(const Communicator& world, const Dataset& data) {
  const auto& [problem, table, labels] = data;
  if (!problem.has_censored_rows || !labels.lives || labels.course || problem.roles.group.empty()) return;
  constexpr std::size_t kRowsApart = 10;
  constexpr std::int64_t kFewestRises = 20;
  const Buffer<double> steps =
      steps_by_tool(world, tools_of(world, table, problem.roles), labels.lives->values,
                    complete_numbers(world, table, problem.roles.order), kRowsApart);
  const std::int64_t rises = world.sum(std::ranges::count_if(steps, [](double step) { return step > 0; }));
  const std::int64_t falls = world.sum(std::ranges::count_if(steps, [](double step) { return step < 0; }));
  if (rises < kFewestRises || rises < 2 * falls) return;
  throw input_error(
      "--event says that the labels of censored rows are lower bounds of a life, but {} rises within each "
      "tool, as wear does. Leave out --event to learn from all rows as they are, or add --censored correct "
      "if it is a life.",
      problem.terms.label.title());
}

/// How each kind of candidate deals with the censored rows.
void tell_censoring(const Communicator& world, std::span<const Candidate> candidates, std::int64_t rows) {
  std::map<std::string, std::vector<std::string>> by_treatment;
  for (const Candidate& candidate : candidates) {
    const CensoredRows censored = candidate.settings<LabelSettings>().censored;
    std::vector<std::string>& names =
        by_treatment[censored == CensoredRows::drop     ? "left out, which makes lives too short"
                     : censored == CensoredRows::failed ? "taken as failures, which makes lives too short"
                     : candidate.traits().models_lives  ? "taken as lower bounds"
                                                        : "given estimated labels"];
    std::string name = candidate.family->name;
    if (const std::string variant = candidate.traits().variant; !variant.empty()) name += ' ' + variant;
    if (!find_name(names, name)) names.push_back(name);
  }
  for (const auto& [treatment, names] : by_treatment)
    tell(world, fmt::format("{3}: the {0} {1} {2}.", counted(rows, "censored row"), rows == 1 ? "is" : "are",
                            treatment, list_names(names)));
}

}  // namespace

OptionGroup problem_options() {
  return {"Columns",
          {{"formula", "F",
            "LABEL ~ FEATURES, as in R. A dot stands for all columns but the label's and those named below"},
           {"group", "A[,B]",
            "the columns that identify one tool's run, or none for one series [machine,tool, where present]",
            true},
           {"order", "COLUMN", "a row's time. Write + COLUMN in the formula to learn from it too"},
           {"event", "COLUMN", "1 where the failure was seen, 0 where the tool came off still working"},
           remaining_option(),
           {"resample", "STEP",
            "history terms see a row at each such step of --order, which holds the latest values"},
           {"weight", "COLUMN", "how much each row counts, in training and in scores"},
           {"label-bounds", "LOW,HIGH",
            "what the label can be, or none. Predictions are kept inside, and one side may be left empty [0 "
            "if no label is negative, and any cap]"},
           {"task", "WORD",
            "regression or classification [classification if the label is text, a category, a comparison or "
            "only 0 and 1, or if a model or parameter calls for it]"},
           {"positive", "CLASS",
            "which of two classes is to be detected [the larger number, yes, or the rarer text]"}}};
}

Roles given_roles(const Arguments& arguments) {
  const auto name_of_column = [&](const char* option) { return arguments.text(option).value_or(""); };
  return {arguments.list("group"), name_of_column("order"), name_of_column("event"),
          name_of_column("weight")};
}

double resampling_step(const Arguments& arguments) {
  return std::get<double>(
      arguments.value({.name = "resample", .default_value = 0.0, .excludes_minimum = true}));
}

std::vector<std::string> remaining_column(const Arguments& arguments, const DataFiles& files) {
  const auto name = arguments.text("remaining");
  return name && find_name(files.column_names(), *name) ? std::vector{*name} : std::vector<std::string>();
}

TrainingData::TrainingData(const Communicator& world, const Arguments& arguments, const TaskChoice& choice,
                           ExtraColumns extra) {
  const std::string formula = arguments.required("formula");
  const DataFiles files = open_data(world, arguments);
  const std::vector<std::string> fold_column = arguments.all("fold-column");
  std::vector<std::string> reserved = remaining_column(arguments, files);
  reserved.insert(reserved.begin(), fold_column.begin(), fold_column.end());
  problem_ = define_problem(files, formula, given_roles(arguments), reserved);
  problem_.resample = resampling_step(arguments);
  problem_.label_bounds = given_bounds(arguments);

  std::vector<ColumnRequest> columns = training_columns(problem_);
  request_row_names(columns, {problem_.roles.group},
                    extra == ExtraColumns::validation || arguments.text("group"));
  if (extra == ExtraColumns::validation) {
    if (arguments.is_on("save-predictions") || lower_case(arguments.text("split-by").value_or("")) == "time")
      request_row_names(columns, problem_.roles, true);
    for (const std::string& name : fold_column) {
      request_column(
          columns, {resolve_column(files.column_names(), name, files.first_path()), ColumnKind::identifier});
    }
  }
  const bool reports = !arguments.is_on("no-report");
  std::vector<Column> for_report;
  table_ = reports ? read_with_names(arguments, files, columns, problem_, for_report)
                   : read_rows(arguments, files, columns, true, problem_);
  std::erase_if(problem_.roles.group, [&](const std::string& name) {
    if (table_.find(name) != nullptr) return false;
    tell(world,
         fmt::format("Only some of the files have the column \"{}\", so it is not used to tell tools apart.",
                     name));
    return true;
  });
  settle_reading(world, arguments, files, table_, problem_);
  check_series(arguments, problem_, table_);
  notes_ = prepare_training_rows(world, life_left(arguments, files, problem_), problem_, table_);
  settle_problem(world, table_, choice, problem_);
  labels_ = settle_labels(world, table_, problem_);
  if (const std::vector<std::string> grid = arguments.all("grid");
      !arguments.text("censored") && std::ranges::none_of(grid, [](const std::string& axis) {
        return axis.find("censored") != std::string::npos;
      }))
    check_label_is_life(world, dataset());
  check_features_defined(world, table_, problem_, labels_.present);
  warnings_ = screen_terms(world, table_, problem_.terms.features, labels_.values, labels_.present,
                           problem_.roles.order);
  if (reports) names_ = report_columns(dataset(), std::move(for_report));
}

void TrainingData::announce(const Communicator& world, std::span<const Candidate> candidates) const {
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

  tell_each(world, notes_);
  tell_label_counts(world, problem_, labels_.counts);
  if (problem_.classes)
    tell(world, fmt::format("Classes: {}.", class_list(world, *problem_.classes, labels_)));
  const bool any_lives = std::ranges::any_of(
      candidates, [](const Candidate& candidate) { return candidate.traits().models_lives; });
  if (any_lives && !problem_.has_events() && problem_.remaining() == nullptr) {
    tell(world, fmt::format("Without --event, aft takes {} as failed and 0 as censored.",
                            counted(labels_.counts.failed, "row")));
  }
  if (labels_.counts.censored > 0) tell_censoring(world, candidates, labels_.counts.censored);
}

void tell_label_counts(const Communicator& world, const Problem& problem, const RowCounts& counts) {
  const bool has_events = problem.has_events();
  if (problem.where || !problem.per_group.empty()) {
    const char* options = problem.per_group.empty() ? "--where"
                          : problem.where           ? "--where and --per-group"
                                                    : "--per-group";
    tell(world, fmt::format("{} left out {}.", options, counted(counts.filtered, "row")));
  }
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
