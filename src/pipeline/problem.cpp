#include "wearcast/pipeline/problem.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

const char* name_of(Task task) { return task == Task::classification ? "classification" : "regression"; }

std::span<const std::string> Problem::class_names() const {
  return task == Task::classification && classes ? std::span(classes->levels)
                                                 : std::span<const std::string>();
}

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
  for (std::string* name : {&roles.order, &roles.event, &roles.weight}) {
    if (!name->empty()) *name = reserve(*name);
  }
  std::ranges::for_each(also_reserved, reserve);

  const Formula parsed = parse_formula(formula);
  Terms terms = expand_formula(parsed, columns, reserved, files.first_path());
  const bool means_none =
      terms.intercept && (!terms.offsets.empty() || parsed.terms.kind == Expression::Kind::number);
  if (terms.features.empty() && !means_none)
    throw input_error("The formula \"{}\" leaves no feature to learn from.", formula);
  return {.formula = formula, .terms = std::move(terms), .roles = std::move(roles), .libsvm = files.libsvm()};
}

Expression define_filter(const DataFiles& files, const std::string& text) {
  Expression filter = parse_expression(text, "--where");
  try {
    resolve_columns(filter, files.column_names(), files.first_path());
  } catch (const Error& error) {
    throw input_error("--where: {} Text to compare with goes in quotes.", error.what());
  }
  return filter;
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

void request_row_names(std::vector<ColumnRequest>& requests, const Roles& roles, bool required) {
  for (const std::string& name : roles.group)
    request_column(requests, {name, ColumnKind::identifier, required});
  if (!roles.order.empty()) request_column(requests, {roles.order, ColumnKind::inferred, required});
}

std::vector<ColumnRequest> training_columns(const Problem& problem) {
  std::vector<ColumnRequest> requests = scoring_columns(problem, true);
  for (ColumnRequest& request : requests) {
    request.required = true;
    if (request.name != problem.roles.event && request.name != problem.roles.weight)
      request.kind = ColumnKind::inferred;
  }
  return requests;
}

std::vector<ColumnRequest> scoring_columns(const Problem& problem, bool with_labels) {
  std::vector<ColumnRequest> requests;
  if (with_labels) request_inputs(requests, problem.terms.label, ColumnKind::number);
  if (with_labels && !problem.roles.event.empty())
    request_column(requests, {problem.roles.event, ColumnKind::number});
  for (const auto* list : {&problem.terms.features, &problem.terms.offsets}) {
    for (const Expression& term : *list) request_inputs(requests, term, ColumnKind::number);
  }
  if (with_labels && !problem.roles.weight.empty())
    request_column(requests, {problem.roles.weight, ColumnKind::number, false});
  for (ColumnRequest& request : requests) {
    if (std::ranges::count(problem.text_columns, request.name) > 0) request.kind = ColumnKind::text;
  }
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
