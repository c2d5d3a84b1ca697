#include "wearcast/pipeline/problem.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

Problem define_problem(const DataFiles& files, const std::string& formula, Roles roles,
                       std::span<const std::string> also_reserved) {
  const std::vector<std::string>& columns = files.column_names();
  if (roles.group.empty()) {
    for (const char* name : {"machine", "tool"}) {
      if (find_name(columns, name)) roles.group.emplace_back(name);
    }
  }
  std::vector<std::string> reserved;
  const auto reserve = [&](const std::string& name) {
    return reserved.emplace_back(resolve_column(columns, name, files.first_path()));
  };
  for (std::string& name : roles.group) name = reserve(name);
  if (!roles.order.empty()) roles.order = reserve(roles.order);
  if (!roles.event.empty()) roles.event = reserve(roles.event);
  std::ranges::for_each(also_reserved, reserve);

  Terms terms = expand_formula(parse_formula(formula), columns, reserved, files.first_path());
  if (terms.features.empty())
    throw input_error("The formula \"{}\" leaves no feature to learn from.", formula);
  return {formula, std::move(terms), std::move(roles)};
}

void request_column(std::vector<ColumnRequest>& requests, ColumnRequest request) {
  if (std::ranges::find(requests, request.name, &ColumnRequest::name) == requests.end()) {
    requests.push_back(std::move(request));
  }
}

void request_inputs(std::vector<ColumnRequest>& requests, const Expression& expression, ColumnKind kind) {
  std::vector<std::string> names;
  expression.collect_columns(names);
  for (const std::string& name : names) request_column(requests, {name, kind});
}

void request_labels(std::vector<ColumnRequest>& requests, const Problem& problem) {
  request_inputs(requests, problem.terms.label, ColumnKind::number);
  if (!problem.roles.event.empty()) request_column(requests, {problem.roles.event, ColumnKind::number});
}

void request_row_names(std::vector<ColumnRequest>& requests, const Roles& roles, bool required) {
  for (const std::string& name : roles.group)
    request_column(requests, {name, ColumnKind::identifier, required});
  if (!roles.order.empty()) request_column(requests, {roles.order, ColumnKind::inferred, required});
}

std::vector<ColumnRequest> training_columns(const Problem& problem) {
  std::vector<ColumnRequest> requests;
  request_labels(requests, problem);
  for (const Expression& term : problem.terms.features) request_inputs(requests, term, ColumnKind::inferred);
  return requests;
}

Table with_row_names(const Table& table, const Roles& roles, std::vector<Column> results) {
  std::vector<ColumnRequest> wanted;
  request_row_names(wanted, roles, false);
  Table joined{.share = table.share};
  for (const ColumnRequest& request : wanted) {
    const Column* column = table.find(request.name);
    if (column == nullptr) continue;
    std::string& name = joined.columns.emplace_back(*column).name;
    if (std::ranges::find(results, name, &Column::name) != results.end()) name.insert(0, "input_");
  }
  std::ranges::move(results, std::back_inserter(joined.columns));
  return joined;
}

}  // namespace wearcast
