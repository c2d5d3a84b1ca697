#include "wearcast/pipeline/problem.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

namespace {

/// `found` is the call so far, since a label may repeat it but not have another.
const Expression* find_remaining(const Expression& part, const Expression* found, bool in_history = false) {
  if (part.is_call("remaining") &&
      (in_history || (found != nullptr && found->to_string() != part.to_string())))
    throw input_error("A label takes one remaining(), outside any history term.");
  if (part.is_call("remaining")) return &part;
  for (const Expression& inner : part.arguments)
    found = find_remaining(inner, found, in_history || part.is_history());
  return found;
}

}  // namespace

const char* name_of(Task task) { return task == Task::classification ? "classification" : "regression"; }

std::span<const std::string> Problem::class_names() const {
  return task == Task::classification && classes ? std::span(classes->levels)
                                                 : std::span<const std::string>();
}

const Expression* Problem::remaining() const { return find_remaining(terms.label, nullptr); }

bool Problem::has_events() const {
  return !roles.event.empty() || (remaining() != nullptr && remaining()->argument("until") != nullptr);
}

std::vector<std::string> resolve_roles(const DataFiles& files, Roles& roles) {
  const std::vector<std::string>& columns = files.column_names();
  if (roles.group.size() == 1 && lower_case(roles.group[0]) == "none" && !find_name(columns, "none")) {
    roles.group.clear();
    roles.one_series = true;
  }
  std::vector<std::string> names;
  const auto resolve = [&](std::string& name) {
    name = names.emplace_back(resolve_column(columns, name, files.first_path()));
  };
  std::ranges::for_each(roles.group, resolve);
  for (std::string* name : {&roles.order, &roles.event, &roles.weight}) {
    if (!name->empty()) resolve(*name);
  }
  return names;
}

std::vector<std::string> usual_group(const DataFiles& files) {
  std::vector<std::string> group;
  for (const char* name : {"machine", "tool"}) {
    if (const auto position = find_name(files.column_names(), name))
      group.push_back(files.column_names()[*position]);
  }
  return group;
}

Problem define_problem(const DataFiles& files, const std::string& formula, Roles roles,
                       std::span<const std::string> also_reserved) {
  const std::vector<std::string>& columns = files.column_names();
  if (roles.group.empty()) roles.group = usual_group(files);
  std::vector<std::string> reserved = resolve_roles(files, roles);
  for (const std::string& name : also_reserved)
    reserved.push_back(resolve_column(columns, name, files.first_path()));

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
    request_column(requests, {problem.roles.event, ColumnKind::number, problem.remaining() == nullptr});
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
