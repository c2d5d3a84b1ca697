#pragma once

// What is particular to classification: which labels are classes, their weights, and choosing among them.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/parameters.hpp"
#include "wearcast/dataset/labels.hpp"

namespace wearcast {

inline constexpr std::size_t kMostClasses = 100;

struct TaskChoice {
  /// Without one, a label that is text, a category, a comparison or only ever 0 and 1 has classes.
  std::optional<Task> task;
  /// Names the option that asked for it.
  std::string reason;
  /// Whether regression may take two classes as 0 and 1.
  bool binomial = false;
  /// Of two classes. By default it is the larger number, the later interval, "yes", or else the rarer.
  std::string positive;
};

/// Collective. Sets the problem's task, classes and text columns. Throws an input error if the label does not
/// suit the task.
void settle_problem(const Communicator& comm, const Table& table, const TaskChoice& choice, Problem& problem);

/// `class-weight`, `threshold` and `thresholds`.
const std::vector<Parameter>& class_parameters();

/// Throws an input error if those name other classes.
void check_class_parameters(const Parameters& parameters, std::span<const std::string> classes);

/// Collective. Each masked row's own weight times its class's.
OptionalColumn weigh_classes(const Communicator& comm, const Labels& labels, const RowMask& rows,
                             const Parameters& parameters, std::span<const std::string> classes,
                             ComputedColumns& computed);

/// Each row's class: that whose probability is largest beside its threshold, and of equal ones the first.
Buffer<double> choose_classes(const Predictions& probabilities, const Parameters& parameters,
                              std::span<const std::string> classes);

/// Holds numbers if all classes are, and else their names.
Column class_column(std::string name, Buffer<double> positions, const Problem& problem);

}  // namespace wearcast
