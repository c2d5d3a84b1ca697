#include "validation.hpp"

#include "console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::cli {
namespace {

std::optional<double> fraction(const Arguments& arguments, const std::string& name, bool excludes_zero) {
  if (!arguments.text(name)) return std::nullopt;
  return std::get<double>(arguments.value(
      {.name = name, .default_value = 0.0, .maximum = 0.99, .excludes_minimum = excludes_zero}));
}

std::string way_of(const Split& split, const Roles& roles) {
  if (split.by == "group") return fmt::format("by tool ({})", list_names(roles.group));
  if (split.by == "file") return "by file";
  if (split.forward()) return "by time, each fold after its training rows,";
  if (split.by == "column") return "by the fold column";
  return split.by == "rows" ? "by shuffled rows" : "by contiguous blocks of rows";
}

}  // namespace

OptionGroup validation_options() {
  const std::string folds = "the folds";
  const std::string test = "the test set";
  return {
      "Validation",
      {{"folds", "K",
        "folds, or \"groups\" to leave one tool out at a time [5, or the number of tools if fewer]", false,
        folds},
       {"train-ratio", "R", "one split instead, with this share for training", false, folds},
       {"fold-column", "COLUMN", "take each row's fold from this column instead", false, folds},
       {"test-fraction", "F",
        "the share held out from every choice and scored once [0.2 from ten tools up, else 0]", false, test},
       {"test-groups", "A,B", "hold out these tools or files instead. Machine 1's tool 2 is 1/2", true, test},
       {"split-by", "WORD",
        "what stays together: group, file, blocks (of neighbouring rows) or rows (nothing), or time to train "
        "on the past alone [the first of these that the data allows]"}}};
}

SplitOptions split_options(const Arguments& arguments) {
  const Parameter by{
      .name = "split-by", .default_value = "", .choices = {"group", "file", "time", "blocks", "rows"}};
  SplitOptions options{
      .by = std::get<std::string>(arguments.value(by)),
      .train_ratio = fraction(arguments, "train-ratio", true),
      .test_fraction = fraction(arguments, "test-fraction", false),
      .fold_column = arguments.text("fold-column").value_or(""),
      .test_groups = arguments.list("test-groups"),
      .seed = static_cast<std::uint32_t>(std::get<std::int64_t>(arguments.value(seed_parameter())))};
  const ParameterValue folds = arguments.value(
      {.name = "folds", .default_value = std::int64_t{0}, .minimum = 2, .choices = {"groups"}});
  options.leave_one_out = std::holds_alternative<std::string>(folds);
  if (!options.leave_one_out && arguments.text("folds")) options.folds = std::get<std::int64_t>(folds);
  if (!options.fold_column.empty() && (!options.by.empty() || options.test_fraction.value_or(0) > 0)) {
    throw input_error(
        "--fold-column fixes the split, so --split-by and --test-fraction have nothing to decide. "
        "For a test set, use --test-groups.");
  }
  if (options.leave_one_out && !options.by.empty() && options.by != "group" && options.by != "file") {
    throw input_error("--folds groups leaves out whole tools or files, which --split-by {} does not.",
                      options.by);
  }
  return options;
}

void announce_split(const Communicator& world, const Split& split, const Roles& roles) {
  const auto size_of = [&](const Fold& fold) {
    if (fold.members.empty()) return counted(fold.rows, "row");
    return counted(std::ssize(fold.members), split.unseen_tools ? "tool" : "file");
  };
  Fold validated;
  for (const Fold& fold : split.folds) {
    validated.rows += fold.rows;
    validated.members.insert(validated.members.end(), fold.members.begin(), fold.members.end());
  }
  tell(world, fmt::format(
                  "Validating {}{} {}, on {}; {}.", way_of(split, roles),
                  split.stratified ? ", stratified by class," : "",
                  split.folds.size() == 1 ? "in one split" : "in " + counted(std::ssize(split.folds), "fold"),
                  size_of(validated),
                  split.test.rows > 0 ? "the test set has " + size_of(split.test) : "there is no test set"));
  if (split.unseen_tools) return;
  if (!roles.group.empty()) {
    tell(world,
         "Warning: a tool's rows are on both sides of the split, so these scores are not for unseen tools.");
  } else if (split.by == "file") {
    tell(world,
         "These scores are for unseen tools only if no tool is in two files. To be sure, name the tools' "
         "column with --group.");
  } else {
    tell(world,
         "Warning: these scores are not for unseen tools. For those, name the tools' column with --group.");
  }
}

}  // namespace wearcast::cli
