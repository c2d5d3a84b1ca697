#pragma once

// What is worked out for whole tools as soon as a table is read: history terms, remaining lives, and which
// rows are kept. The results join the table as columns, so that they follow its rows to any rank.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wearcast/dataset/problem.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {

/// The names of the columns that preparation adds. They start with a line feed, which no name in a file can.
namespace derived {
/// 1 in the rows that `where` and `per_group` keep.
inline constexpr const char* kKept = "\nkept";
/// 1 in the rows of a tool that was first seen in mid-life.
inline constexpr const char* kPartial = "\npartial";
/// With conditions or windows, the number of each row's life, so that each fit can line the rows up.
inline constexpr const char* kLifeNumber = "\nlife number";
// With a `remaining` label: the life's number, whether it ended in a failure, and the time since its first
// row.
inline constexpr const char* kTool = "\ntool";
inline constexpr const char* kEvent = "\nevent";
inline constexpr const char* kAge = "\nage";
/// If the label is a column that counts down, those three are added too, and the life left without any cap.
inline constexpr const char* kLife = "\nlife";
}  // namespace derived

/// The life left after each tool's last row: not given, one number for all, a column's value in that row, or
/// a file.
struct LifeLeft {
  std::optional<double> number;
  std::string column;
  std::string file;
  /// How to read the file.
  ReadOptions options;

  bool given() const { return number || !column.empty() || !file.empty(); }
};

/// Whether any term or filter needs a tool's other rows. The label counts only `with_labels`.
bool follows_tools(const Problem& problem, bool with_labels);

/// Collective. The column `derived::kLifeNumber`, with a nameless level for each life.
Column life_numbers(const Communicator& comm, const Table& table);

/// For a model that sees no windows, of data that was prepared for one that does. The problem becomes what it
/// would have been without that one.
void drop_windows(Problem& problem);

/// Collective. Settles what the problem needs of its training rows, which are then prepared. With
/// conditions, the features' history terms are left to `adjust_training_rows`.
Warnings prepare_training_rows(const Communicator& comm, const LifeLeft& left, Problem& problem,
                               Table& table);
Warnings prepare_rows(const Communicator& comm, const Problem& problem, bool with_labels,
                      const LifeLeft& left, Table& table);

}  // namespace wearcast
