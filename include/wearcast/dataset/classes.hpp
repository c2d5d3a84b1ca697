#pragma once

// What is particular to classification: which labels are classes, their weights, and choosing among them.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/settings.hpp"
#include "wearcast/dataset/labels.hpp"

namespace wearcast {

inline constexpr std::size_t kMostClasses = 100;

struct TaskChoice {
  /// Without one, a label that is text, a category, a comparison or only ever 0 and 1 has classes.
  std::optional<Task> task;
  /// The option that asked for the task, for messages.
  std::string reason;
  /// Whether regression may take two classes as 0 and 1.
  bool binomial = false;
  /// Which of two classes is the positive one. By default it is the larger number, the later interval, "yes",
  /// or else the rarer.
  std::string positive;
};

/// Collective. Sets the problem's task, classes and text columns. Throws an input error if the label does not
/// suit the task.
void settle_problem(const Communicator& comm, const Table& table, const TaskChoice& choice, Problem& problem);

/// The parameters of every family that can classify. The lists are kept as typed, since only the data tells
/// which classes there are.
struct ClassSettings {
  std::string weights = "none";
  double threshold = 0.5;
  std::string thresholds = "none";

  void bind(const ParameterBinder& bind);
  /// Throws an input error if the lists do not suit these classes.
  void check(std::span<const std::string> classes) const;
};

/// Collective. Each masked row's own weight, if it has one, times that of its class.
OptionalColumn weigh_classes(const Communicator& comm, std::span<const double> labels, OptionalColumn weights,
                             const RowMask& rows, const ClassSettings& settings,
                             std::span<const std::string> classes, ComputedColumns& computed);

/// Each row's class: the one whose probability divided by its threshold is largest. Of equal ones, the first.
Buffer<double> choose_classes(const Predictions& probabilities, const ClassSettings& settings,
                              std::span<const std::string> classes);

/// The classes at these positions, as a column of numbers if all their names are numbers, and else of text.
Column class_column(std::string name, Buffer<double> positions, const Problem& problem);

}  // namespace wearcast
