#pragma once

#include <span>
#include <string>
#include <vector>

#include "wearcast/features/formula.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast {

/// The columns that say which tool a row is from, when, and how its life ended. An empty name is no column.
struct Roles {
  std::vector<std::string> group;
  std::string order;
  std::string event;
};

/// What is to be learned from which columns.
struct Problem {
  /// As typed.
  std::string formula;
  Terms terms;
  Roles roles;
};

/// Matches the formula and the roles to the data's columns. With no group, `machine` and `tool` serve, where
/// present.
/// `.` leaves out the roles and `also_reserved`.
Problem define_problem(const DataFiles& files, const std::string& formula, Roles roles,
                       std::span<const std::string> also_reserved = {});

/// Adds a request, unless the column is already asked for.
void request_column(std::vector<ColumnRequest>& requests, ColumnRequest request);
void request_inputs(std::vector<ColumnRequest>& requests, const Expression& expression, ColumnKind kind);
void request_labels(std::vector<ColumnRequest>& requests, const Problem& problem);
/// The group and order columns.
void request_row_names(std::vector<ColumnRequest>& requests, const Roles& roles, bool required);

/// The label, event and feature columns.
std::vector<ColumnRequest> training_columns(const Problem& problem);

/// The group and order columns that `table` has, then `results`. A name that these take gets "input_" before
/// it.
Table with_row_names(const Table& table, const Roles& roles, std::vector<Column> results);

}  // namespace wearcast
