#include "wearcast/dataset/classes.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

/// The first of the masked values, on all ranks, that `is_odd`.
template <class IsOdd>
std::optional<double> first_value(const Communicator& comm, std::span<const double> values,
                                  const RowMask& rows, IsOdd is_odd) {
  std::vector<double> found;
  for (std::size_t row = 0; row < rows.size() && found.empty(); ++row) {
    if (rows[row] != 0 && !is_missing(values[row]) && is_odd(values[row])) found.push_back(values[row]);
  }
  found = comm.concatenate(found);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Task task_for_numbers(const Communicator& comm, const Table& table, const RowMask& rows,
                      const TaskChoice& choice, const Problem& problem) {
  if (choice.task == Task::regression) return Task::regression;
  const Expression& label = problem.terms.label;
  ComputedColumns computed;
  const std::span<const double> values = evaluate(label, table, computed);
  const auto first = [&](auto is_odd) { return first_value(comm, values, rows, is_odd); };
  if (!choice.task) {
    const bool binary = !first([](double y) { return y != 0 && y != 1; }) &&
                        first([](double y) { return y == 0; }) && first([](double y) { return y == 1; });
    return binary && !problem.has_events() && problem.remaining() == nullptr ? Task::classification
                                                                             : Task::regression;
  }
  if (const auto fraction = first([](double y) { return y != std::floor(y); })) {
    throw input_error(
        "{} needs classes, but {} has measurements such as {}. Make classes in the formula, as in {} > {} or "
        "cut({}, 3).",
        choice.reason, label.title(), *fraction, label.to_string(), *fraction, label.to_string());
  }
  return Task::classification;
}

/// The reader takes a column of TRUE and FALSE for 1 and 0.
std::optional<std::size_t> find_class(std::span<const std::string> classes, const std::string& name) {
  if (const auto position = find_name(classes, name)) return position;
  const std::string word = lower_case(name);
  return word == "true" || word == "false" ? find_name(classes, word == "true" ? "1" : "0") : std::nullopt;
}

void put_positive_last(const Communicator& comm, const Table& table, const RowMask& rows,
                       const std::string& named, Variable& classes) {
  std::vector<std::string>& levels = classes.levels;
  if (!named.empty() && (levels.size() != 2 || !find_class(levels, named)))
    throw input_error("[[positive]] names one of two classes, but the classes are {}.", list_names(levels));
  const bool is_text = classes.input().is_column() && table.column(classes.input().name).is_text;
  std::optional<std::size_t> positive = find_class(levels, named.empty() ? "yes" : named);
  if (!positive && find_name(levels, "n")) positive = find_name(levels, "y");
  if (levels.size() == 2 && !positive && is_text) {
    const auto counts = count_codes(comm, classes.codes(table), rows, 2);
    positive = counts[0] < counts[1] ? 0 : 1;
  }
  if (levels.size() == 2 && positive == 0) std::swap(levels[0], levels[1]);
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// From a number for each class, or from CLASS=NUMBER for some. Of two classes, one number is the second's.
std::vector<double> by_class(const char* option, const std::string& typed,
                             std::span<const std::string> classes) {
  std::string text = typed;
  // A grid's own commas leave none for these lists.
  std::ranges::replace(text, ';', ',');
  const std::vector<std::string> pieces = split_list(text);
  std::vector<double> values(classes.size(), 1);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::size_t equals = pieces[i].rfind('=');
    const bool named = equals != std::string::npos;
    const bool is_whole = pieces.size() == classes.size() || (pieces.size() == 1 && classes.size() == 2);
    const auto position =
        named ? find_class(classes, pieces[i].substr(0, equals)) : classes.size() - pieces.size() + i;
    const double value = number_in(std::string_view(pieces[i]).substr(named ? equals + 1 : 0)).value_or(0);
    if (!position || !(named || is_whole) || !(value >= 1e-9 && value <= 1e9)) {
      throw input_error("{}: give a positive number for each of the classes {}, or CLASS=NUMBER for some.",
                        spell_option(option, typed), list_names(classes));
    }
    values[*position] = value;
  }
  return values;
}

}  // namespace

void settle_problem(const Communicator& comm, const Table& table, const TaskChoice& choice,
                    Problem& problem) {
  for (const ColumnRequest& request : training_columns(problem)) {
    if (table.column(request.name).is_text) problem.text_columns.push_back(request.name);
  }
  if (has_no_label(problem.task)) return;
  const RowMask rows = rows_kept(comm, table, problem);
  Expression label = problem.terms.label;
  const bool has_levels = is_category(label, table);
  problem.task = has_levels ? choice.task.value_or(Task::classification)
                            : task_for_numbers(comm, table, rows, choice, problem);
  if (problem.task == Task::regression && (!has_levels || label.is_logical())) return;

  if (!has_levels) label = {.kind = Expression::Kind::call, .name = "factor", .arguments = {label}};
  Variable& classes = problem.classes.emplace(fit_variable(comm, table, label, rows, kMostClasses + 1));
  const std::size_t count = classes.levels.size();
  const std::string title = problem.terms.label.title();
  if (count == 0) throw input_error("No row has a value for the label, {}.", title);
  if (problem.task == Task::regression && !(choice.binomial && count == 2)) {
    throw input_error(
        "{} needs numbers, but the label {} has classes such as \"{}\". For classes, use logistic, tree, "
        "forest or gbt.",
        choice.reason, title, classes.levels.front());
  }
  if (count == 1)
    throw input_error("The label {} is {} in every row, so there are no classes to tell apart.", title,
                      classes.levels[0]);
  if (count > kMostClasses)
    throw input_error("The label {} has more than the limit of {} classes, such as \"{}\".", title,
                      kMostClasses, classes.levels[0]);
  put_positive_last(comm, table, rows, choice.positive, classes);
}

void ClassSettings::bind(const ParameterBinder& bind) {
  bind(weights, {.name = "class-weight",
                 .help = "the weight of each class's rows in training. With balanced, every class has the "
                         "same total weight",
                 .choices = {"none", "balanced"},
                 .pattern = "the positive class's weight, or CLASS=WEIGHT,...",
                 .needs = {{"task", {"classification"}}}});
  bind(threshold, {.name = "threshold",
                   .help = "the probability above which the positive class is predicted",
                   .maximum = 1,
                   .needs = {{"classes", {"2"}}, {"thresholds", {"none"}}}});
  bind(thresholds, {.name = "thresholds",
                    .help = "a threshold for each class. The predicted class is the one with the largest "
                            "probability divided by its threshold",
                    .choices = {"none"},
                    .pattern = "a number for each class, or CLASS=NUMBER,...",
                    .needs = {{"task", {"classification"}}}});
}

void ClassSettings::check(std::span<const std::string> classes) const {
  if (weights != "none" && weights != "balanced") by_class("class-weight", weights, classes);
  if (thresholds != "none") by_class("thresholds", thresholds, classes);
}

OptionalColumn weigh_classes(const Communicator& comm, std::span<const double> labels, OptionalColumn weights,
                             const RowMask& rows, const ClassSettings& settings,
                             std::span<const std::string> classes, ComputedColumns& computed) {
  if (settings.weights == "none") return weights;
  std::vector<double> factors;
  if (settings.weights == "balanced") {
    const auto counts = count_codes(comm, labels, rows, classes.size());
    const double even = static_cast<double>(std::reduce(counts.begin(), counts.end())) /
                        static_cast<double>(std::ssize(counts) - std::ranges::count(counts, 0));
    for (const std::int64_t count : counts) factors.push_back(even / static_cast<double>(count));
  } else {
    factors = by_class("class-weight", settings.weights, classes);
  }
  Buffer<double> products(rows.size(), 0.0);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0)
      products[row] = factors[static_cast<std::size_t>(labels[row])] * (weights ? (*weights)[row] : 1);
  }
  return keep(std::move(products), computed);
}

Buffer<double> choose_classes(const Predictions& probabilities, const ClassSettings& settings,
                              std::span<const std::string> classes) {
  const bool has_list = settings.thresholds != "none";
  const std::vector<double> thresholds = has_list ? by_class("thresholds", settings.thresholds, classes)
                                                  : std::vector<double>(classes.size(), 1);
  Buffer<double> chosen(probabilities[0].size());
  const double least = has_list ? thresholds[1] / (thresholds[0] + thresholds[1]) : settings.threshold;
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    std::size_t best = classes.size() == 2 && probabilities[0][row] > least ? 1 : 0;
    for (std::size_t k = 1; k < probabilities.size(); ++k) {
      if (probabilities[k][row] / thresholds[k] > probabilities[best][row] / thresholds[best]) best = k;
    }
    chosen[row] = is_missing(probabilities[0][row]) ? kMissing : static_cast<double>(best);
  }
  return chosen;
}

Column class_column(std::string name, Buffer<double> positions, const Problem& problem) {
  const std::span<const std::string> classes = problem.class_names();
  Column column{std::move(name), std::move(positions), true, {classes.begin(), classes.end()}};
  const auto is_number = [](const std::string& level) {
    return Column().spell(number_in(level).value_or(kMissing)) == level;
  };
  if (!std::ranges::all_of(classes, is_number)) {
    share_levels(Communicator::self(), column);
    return column;
  }
  std::vector<double> numbers;
  for (const std::string& level : classes) numbers.push_back(number_in(level).value_or(kMissing));
  for (double& value : column.values)
    value = is_missing(value) ? value : numbers[static_cast<std::size_t>(value)];
  return {std::move(column.name), std::move(column.values)};
}

}  // namespace wearcast
