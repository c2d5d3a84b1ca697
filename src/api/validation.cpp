#include <algorithm>
#include <array>

#include "fitting.hpp"

namespace wearcast::api {
namespace {

std::string way_of(const Split& split, const Roles& roles) {
  if (split.by == "group") return fmt::format("by tool ({})", list_names(roles.group));
  if (split.by == "file") return "by file";
  if (split.forward()) return "by time, always on rows that are later than the training rows,";
  if (split.by == "column") return "by the fold column";
  return split.by == "rows" ? "by shuffled rows" : "by contiguous blocks of rows";
}

}  // namespace

SplitOptions split_options(const ValidationOptions& validation, const std::string& fold_column,
                           std::uint32_t seed) {
  const auto& [by, folds, leave_one_out, train_ratio, test_fraction, test_groups, repeats, nested,
               learning_curve, measure_every] = validation;
  check_value("repeats", repeats);
  check_value("measure-every", measure_every);
  check_value("train-ratio", train_ratio);
  check_value("test-fraction", test_fraction);
  check_value("folds", folds);
  const std::array decide_folds{folds.has_value(), leave_one_out, train_ratio.has_value(),
                                !fold_column.empty()};
  if (std::ranges::count(decide_folds, true) > 1)
    throw input_error("Give only one of [[folds]], [[leave-one-out]], [[train-ratio]] and [[fold-column]].");
  if (test_fraction && !test_groups.empty())
    throw input_error("Give only one of [[test-fraction]] and [[test-groups]].");
  if (!fold_column.empty() && (by || test_fraction.value_or(0) > 0)) {
    throw input_error(
        "[[fold-column]] already sets the split, so leave out [[split-by]] and [[test-fraction]]. For a test "
        "set, use [[test-groups]].");
  }
  const std::string word = word_of("split-by", by);
  if (leave_one_out && by && by != SplitBy::group && by != SplitBy::file)
    throw input_error(
        "[[folds groups]] holds out one whole tool or file at a time, so it cannot be combined with "
        "[[split-by {}]].",
        word);
  return {word, folds, leave_one_out, train_ratio, test_fraction, fold_column, test_groups, seed};
}

void log_split(const Context& context, const Split& split, const Problem& problem) {
  const Roles& roles = problem.roles;
  const auto size_of = [&](const Fold& fold) {
    if (fold.members.empty()) return counted(fold.rows, "row");
    return counted(std::ssize(fold.members), split.unseen_tools ? "tool" : "file");
  };
  Fold validated;
  for (const Fold& fold : split.folds) {
    validated.rows += fold.rows;
    validated.members.insert(validated.members.end(), fold.members.begin(), fold.members.end());
  }
  inform(
      context,
      fmt::format("Validating {}{} {}, on {}; {}.", way_of(split, roles),
                  split.stratified ? ", stratified by class," : "",
                  split.folds.size() == 1 ? "in one split" : "in " + counted(std::ssize(split.folds), "fold"),
                  size_of(validated),
                  split.test.rows > 0 ? "the test set has " + size_of(split.test) : "there is no test set"));
  if (split.unseen_tools || (problem.task == Task::forecast && split.forward())) return;
  const char* caveat =
      "Warning: these scores are not for unseen tools, and are probably too good. Name the column that "
      "identifies each tool with [[group]].";
  if (!roles.group.empty()) {
    caveat =
        "Warning: rows of the same tool are used both for training and for validation, so these scores are "
        "not for unseen tools.";
  } else if (split.by == "file") {
    caveat =
        "These scores are for unseen tools only if no tool is in two files. To be sure, name the tools' "
        "column with [[group]].";
  }
  warn(context, WarningKind::validation, spell_options(caveat));
}

}  // namespace wearcast::api
