#include "wearcast/dataset/split.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "time_split.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/stratify.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/dataset/units.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kUsualFolds = 5;
constexpr std::int64_t kFewestUnitsForTest = 10;
constexpr double kUsualTestFraction = 0.2;

/// Divides a sequence of units or rows: first what is only trained on, then the folds, and last the test set.
struct Cuts {
  std::int64_t training_only = 0;
  std::int64_t validated = 0;
  std::int64_t folds = 0;

  double part_at(std::int64_t position) const {
    if (position < training_only) return Split::kTrainingOnly;
    if (position >= training_only + validated) return Split::kTest;
    const std::int64_t fold = (position - training_only) * folds / validated;
    return static_cast<double>(fold);
  }
};

std::int64_t share_of(double fraction, std::int64_t count) {
  return fraction > 0 ? std::max<std::int64_t>(1, std::llround(fraction * static_cast<double>(count))) : 0;
}

Cuts make_cuts(std::int64_t count, std::string_view noun, double test_fraction, const SplitOptions& options) {
  const std::int64_t rest = count - share_of(options.test_fraction.value_or(test_fraction), count);
  const std::string available = counted(std::max<std::int64_t>(rest, 0), noun);
  if (rest < 2)
    throw input_error("Validation needs two {}s outside the test set, and the data has {}.", noun, available);
  if (options.train_ratio) {
    const std::int64_t training = std::min(share_of(*options.train_ratio, rest), rest - 1);
    return {training, rest - training, 1};
  }
  const std::int64_t folds =
      options.leave_one_out ? rest : options.folds.value_or(std::min(kUsualFolds, rest));
  if (folds > rest)
    throw input_error("{} folds need as many {}s outside the test set, and the data has {}.", folds, noun,
                      available);
  return {0, rest, folds};
}

void number_folds(Split& split, std::int64_t folds) {
  for (std::int64_t fold = 1; fold <= folds; ++fold) split.folds.push_back({.name = std::to_string(fold)});
}

/// Puts the rows of the named units in the test set, and returns which units those are.
std::vector<bool> set_aside(const Column& units, const SplitOptions& options, Split& split) {
  std::vector<bool> is_test(units.levels.size());
  for (const std::string& name : options.test_groups) {
    const auto unit = find_name(units.levels, name);
    if (!unit)
      throw input_error("[[test-groups]]: there is no \"{}\" among {}.", name, list_names(units.levels));
    is_test[*unit] = true;
  }
  for (std::size_t row = 0; row < split.parts.size(); ++row) {
    if (!is_missing(units.values[row]) && is_test[static_cast<std::size_t>(units.values[row])])
      split.parts[row] = Split::kTest;
  }
  return is_test;
}

/// The units that are not in `is_test`, in a seeded order unless each is a fold.
std::vector<std::size_t> units_in_order(const Column& units, const std::vector<bool>& is_test,
                                        const SplitOptions& options) {
  std::vector<std::size_t> sequence = shuffled_units(units, {options.seed, Purpose::folds});
  std::erase_if(sequence, [&](std::size_t unit) { return is_test[unit]; });
  if (options.leave_one_out) std::ranges::sort(sequence);
  return sequence;
}

void assign(const Column& units, const std::vector<double>& part_of_unit, Split& split) {
  for (std::size_t row = 0; row < split.parts.size(); ++row) {
    if (is_missing(units.values[row]) || split.parts[row] == Split::kTest) continue;
    split.parts[row] = part_of_unit[static_cast<std::size_t>(units.values[row])];
  }
}

void split_units(const Communicator& comm, const Dataset& data, const Column& units,
                 const SplitOptions& options, Split& split) {
  const std::vector<std::size_t> sequence = units_in_order(units, set_aside(units, options, split), options);
  const bool wants_test =
      std::ssize(sequence) >= kFewestUnitsForTest && !options.leave_one_out && options.test_groups.empty();
  const Cuts cuts = make_cuts(std::ssize(sequence), split.by == "file" ? "file" : "tool",
                              wants_test ? kUsualTestFraction : 0, options);
  std::vector<double> parts(sequence.size());
  for (std::size_t i = 0; i < sequence.size(); ++i) parts[i] = cuts.part_at(static_cast<std::int64_t>(i));
  split.stratified = data.problem.class_count() > 0 && !options.leave_one_out;
  if (split.stratified) balance_classes(comm, data, units, sequence, parts);
  std::vector<double> part_of_unit(units.levels.size());
  for (std::size_t i = 0; i < sequence.size(); ++i) part_of_unit[sequence[i]] = parts[i];
  assign(units, part_of_unit, split);
  number_folds(split, cuts.folds);
}

/// Each class's own blocks would not line up in time, and a model would learn when a class is absent. So
/// short runs of neighbouring rows are assigned whole.
void split_runs_by_class(const Communicator& comm, const Dataset& data, const Stratum& all, const Cuts& cuts,
                         Split& split) {
  const std::int64_t total = all.sequence.total_rows;
  const std::int64_t count =
      std::min(total, std::max<std::int64_t>(100, 10 * total / (cuts.validated / cuts.folds)));
  Column runs{.values = Buffer<double>(split.parts.size(), kMissing)};
  runs.levels.resize(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < all.rows.size(); ++i) {
    const std::int64_t run = (all.sequence.first_row + static_cast<std::int64_t>(i)) * count / total;
    runs.values[all.rows[i]] = static_cast<double>(run);
  }
  std::vector<std::size_t> sequence(runs.levels.size());
  std::iota(sequence.begin(), sequence.end(), std::size_t{0});
  std::vector<double> parts;
  parts.reserve(static_cast<std::size_t>(count));
  for (std::int64_t run = 0; run < count; ++run)
    parts.push_back(cuts.part_at((2 * run + 1) * total / (2 * count)));
  balance_classes(comm, data, runs, sequence, parts);
  assign(runs, parts, split);
}

void split_rows(const Communicator& comm, const Dataset& data, const RowMask& rows,
                const SplitOptions& options, Split& split) {
  if (options.leave_one_out)
    throw input_error("[[folds groups]] needs two or more tools. Name their column with [[group]].");
  const std::int64_t total = count_rows(comm, rows);
  const Cuts cuts = make_cuts(total, "row", 0, options);
  number_folds(split, cuts.folds);
  const bool shuffle = split.by == "rows";
  std::vector<Stratum> classes =
      strata(comm, data.labels.values, rows, shuffle ? data.problem.class_count() : 0);
  split.stratified = data.problem.class_count() > 0;
  if (split.stratified && !shuffle) return split_runs_by_class(comm, data, classes[0], cuts, split);

  // Unless some class has a row for every fold, one might get none.
  const auto fills_folds = [&](const Stratum& stratum) {
    return stratum.sequence.total_rows > (total - 1) / (cuts.validated / cuts.folds);
  };
  if (std::ranges::none_of(classes, fills_folds)) {
    classes = strata(comm, {}, rows, 0);
    split.stratified = false;
  }
  const Random random(options.seed, Purpose::folds);
  const auto scramble = [&](std::uint64_t round, std::uint64_t value) { return random.bits(round, value); };
  for (const auto& [members, sequence] : classes) {
    const double stretch = static_cast<double>(total) / static_cast<double>(sequence.total_rows);
    for (std::size_t i = 0; i < members.size(); ++i) {
      std::int64_t position = sequence.first_row + static_cast<std::int64_t>(i);
      if (shuffle) position = shuffled(position, sequence.total_rows, scramble);
      split.parts[members[i]] =
          cuts.part_at(static_cast<std::int64_t>((static_cast<double>(position) + 0.5) * stretch));
    }
  }
}

void split_by_column(const Communicator& comm, const Table& table, const RowMask& rows,
                     const SplitOptions& options, Split& split) {
  const Column folds = units_by_columns(comm, table, rows, {&options.fold_column, 1});
  if (folds.levels.size() < 2)
    throw input_error("[[fold-column]] \"{}\" holds fewer than two folds.", options.fold_column);
  std::vector<double> numbers(folds.levels.size());
  std::iota(numbers.begin(), numbers.end(), 0.0);
  assign(folds, numbers, split);
  for (const std::string& name : folds.levels) split.folds.push_back({.name = name});
}

Fold* fold_of(Split& split, double part) {
  if (part == Split::kTest) return &split.test;
  return part >= 0 ? &split.folds[static_cast<std::size_t>(part)] : nullptr;
}

void count_fold_rows(const Communicator& comm, Split& split) {
  for (const double part : split.parts) {
    if (Fold* fold = fold_of(split, part)) ++fold->rows;
  }
  for (Fold& fold : split.folds) fold.rows = comm.sum(fold.rows);
  split.test.rows = comm.sum(split.test.rows);
}

/// Lists each part's units and returns true, if no unit is in two parts.
bool list_members(const Communicator& comm, const Column& units, Split& split) {
  std::vector<double> least(units.levels.size(), std::numeric_limits<double>::infinity());
  std::vector<double> most(units.levels.size(), -std::numeric_limits<double>::infinity());
  for (std::size_t row = 0; row < split.parts.size(); ++row) {
    if (is_missing(units.values[row])) continue;
    const auto unit = static_cast<std::size_t>(units.values[row]);
    least[unit] = std::min(least[unit], split.parts[row]);
    most[unit] = std::max(most[unit], split.parts[row]);
  }
  comm.min(least);
  comm.max(most);
  if (least != most) return false;
  for (std::size_t unit = 0; unit < least.size(); ++unit) {
    if (Fold* fold = fold_of(split, least[unit])) fold->members.push_back(units.levels[unit]);
  }
  return true;
}

}  // namespace

Split make_split(const Communicator& comm, const Dataset& data, const SplitOptions& options) {
  return make_split(comm, data, data.labels.present, options);
}

std::int64_t Split::validated_units() const {
  std::int64_t units = 0;
  for (const Fold& fold : folds) units += std::ssize(fold.members);
  return units;
}

Split make_split(const Communicator& comm, const Dataset& data, const RowMask& labelled,
                 const SplitOptions& options) {
  const bool has_tools = !data.problem.roles.group.empty();
  if (options.by == "group" && !has_tools)
    throw input_error("[[split-by group]] needs the tools' column. Name it with [[group]].");
  // What `test_groups` names, and what the folds list.
  const Column units = validation_units(comm, data.table, data.problem.roles, labelled);

  Split split{.by = options.by, .parts = Buffer<double>(data.table.share.rows, kMissing)};
  if (!options.fold_column.empty()) split.by = "column";
  if (data.problem.task == Task::forecast) {
    if (split.by == "rows")
      throw input_error(
          "[[split-by rows]] cannot validate a forecast, since the values to be forecast would also be in "
          "the training rows.");
    if (split.by.empty() && (units.levels.size() < 2 || data.problem.roles.one_series)) split.by = "time";
  }
  if (split.by.empty() && units.levels.size() > 1) split.by = has_tools ? "group" : "file";
  if (split.by.empty()) split.by = "blocks";

  if (split.by == "group" || split.by == "file") {
    split_units(comm, data,
                split.by == "file" && has_tools ? units_by_file(comm, data.table, labelled) : units, options,
                split);
  } else {
    set_aside(units, options, split);
    RowMask rest = labelled;
    for (std::size_t row = 0; row < rest.size(); ++row)
      rest[row] = split.parts[row] == Split::kTest ? 0 : rest[row];
    if (split.by == "column") {
      split_by_column(comm, data.table, rest, options, split);
    } else if (split.forward()) {
      split_by_time(comm, data, rest, options, split);
    } else {
      split_rows(comm, data, rest, options, split);
    }
  }
  if (std::ssize(split.folds) > kMostFolds) {
    throw input_error("This split has {}, and the limit is {}.", counted(std::ssize(split.folds), "fold"),
                      kMostFolds);
  }
  count_fold_rows(comm, split);
  split.unseen_tools = list_members(comm, units, split) && has_tools;
  return split;
}

RowMask held_out_rows(std::span<const double> parts, double part) {
  RowMask rows(parts.size());
  std::ranges::transform(parts, rows.begin(), [=](double own) { return own == part; });
  return rows;
}

RowMask training_rows(std::span<const double> parts, double part, bool forward) {
  RowMask rows(parts.size());
  std::ranges::transform(parts, rows.begin(), [=](double own) {
    return !is_missing(own) && own != part && own != Split::kTest && !(forward && part >= 0 && own > part);
  });
  return rows;
}

}  // namespace wearcast
