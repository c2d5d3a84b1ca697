#pragma once

// A machine's log may go on after a failure, with a new tool. Each such stretch of rows is one life.

#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// Follows the event column of one log. A run of 1s is one failure, which ends a life with its last row.
struct FailureTracker {
  /// Saved stream states hold these values.
  enum class State : std::uint8_t { no_rows, working, failed, failed_from_first_row };
  State state = State::no_rows;

  /// Takes the next row's event, and tells whether that row is the first of another life.
  bool starts_new_life(double event);
};

/// The tools, each divided into its lives.
struct Lives {
  /// Names each row's life: by its tool, with "#2" and so on from the second.
  Column names;
  Column tools_by_row;
  /// By life, the number of its tool. A tool's lives stand together, in order.
  std::vector<std::size_t> tools;

  bool are_several() const { return !tools.empty() && tools.size() > tools.back() + 1; }
  bool is_first(std::size_t life) const { return life == 0 || tools[life - 1] != tools[life]; }
  bool is_last(std::size_t life) const { return life + 1 == tools.size() || is_first(life + 1); }
};

/// The order is an age if most tools begin together, and no later than one lasts. Then this is the latest
/// order at which a tool counts as new. `starts` and `ends` are each tool's least and largest order.
std::optional<double> latest_start_of_new_tools(std::vector<double> starts, std::span<const double> ends);

/// The order column, if it is a tool's age and the table has it. Otherwise it is empty.
std::span<const double> ages_of(const Problem& problem, const Table& table);

/// Collective. A life ends where the order is an age that starts again, and at each failure if the problem's
/// failures end lives and the table has the event column, or if it has failure times. Throws an input error
/// for an event other than 0 and 1, and for lives that cannot be told apart.
Lives find_lives(const Communicator& comm, const Table& table, const Problem& problem, const Column& tools,
                 OptionalColumn order);

}  // namespace wearcast
