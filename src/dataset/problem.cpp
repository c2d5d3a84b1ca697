#include "wearcast/dataset/problem.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "dot_columns.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/io/extraction_keys.hpp"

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

/// Adds the columns that it treats as text: those of a category, or of a comparison with a text.
void collect_text_inputs(const Expression& part, bool is_filter, std::vector<std::string>& names) {
  if (is_filter && date_bound_of(part) != nullptr) return;
  const auto has_text = [](const Expression& one) {
    const auto is_text = [](const Expression& inner) { return inner.kind == Expression::Kind::text; };
    return is_text(one) || (one.is_call("c") && std::ranges::any_of(one.arguments, is_text));
  };
  const bool is_text_input = part.is_call("factor") || std::ranges::any_of(part.arguments, has_text);
  for (const Expression& inner : part.arguments) {
    if (is_text_input && inner.is_column()) names.push_back(inner.name);
    collect_text_inputs(inner, is_filter, names);
  }
}

void collect_texts(const Expression& part, std::vector<std::string>& texts) {
  if (part.kind == Expression::Kind::text) texts.push_back(part.name);
  for (const Expression& inner : part.arguments) collect_texts(inner, texts);
}

/// Adds the texts that the column is compared with.
void collect_compared(const Expression& part, const std::string& column, std::vector<std::string>& texts) {
  const auto is_column = [&](const Expression& inner) { return inner.is_column() && inner.name == column; };
  if (std::ranges::any_of(part.arguments, is_column)) return collect_texts(part, texts);
  for (const Expression& inner : part.arguments) collect_compared(inner, column, texts);
}

void use_reports(std::span<const std::string> pivoted, Expression& part, bool is_timed) {
  if (is_timed && part.is_column() && std::ranges::count(pivoted, part.name) > 0)
    part.name = reports_column(part.name);
  // The test of a `when` asks about the present state, which is the held value.
  const Expression* test = part.is_call("when") ? part.argument("test") : nullptr;
  for (Expression& inner : part.arguments) {
    if (&inner != test) use_reports(pivoted, inner, is_timed || is_timing_term(part));
  }
}

void join_request(ColumnRequest& known, ColumnRequest request) {
  known.keep.yes_and_no = known.keep.yes_and_no || request.keep.yes_and_no;
  known.keep.timestamps = known.keep.timestamps || request.keep.timestamps;
  known.names_tool = known.names_tool || request.names_tool;
  known.orders_rows = known.orders_rows || request.orders_rows;
  std::ranges::move(request.known_texts, std::back_inserter(known.known_texts));
}

void add_requests(std::vector<ColumnRequest>& requests, std::span<const Expression> expressions,
                  ColumnKind kind, bool is_filter) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < requests.size(); ++i) positions.try_emplace(requests[i].name, i);
  for (const Expression& expression : expressions) {
    std::vector<std::string> names;
    std::vector<std::string> text_inputs;
    expression.collect_columns(names);
    collect_text_inputs(expression, is_filter, text_inputs);
    for (const std::string& name : names) {
      const bool is_text_input = std::ranges::count(text_inputs, name) > 0;
      ColumnRequest request{.name = name, .kind = kind, .keep = {is_text_input, is_text_input}};
      collect_compared(expression, name, request.known_texts);
      if (const auto [known, is_new] = positions.try_emplace(name, requests.size()); is_new) {
        requests.push_back(std::move(request));
      } else {
        join_request(requests[known->second], std::move(request));
      }
    }
  }
}

}  // namespace

std::span<const std::string> Problem::class_names() const {
  return task == Task::classification && classes ? std::span(classes->levels)
                                                 : std::span<const std::string>();
}

std::vector<std::string> Problem::signals() const {
  return task == Task::forecast ? columns_in({&terms.label, 1}) : std::vector<std::string>();
}

std::size_t Problem::outputs() const {
  if (task == Task::anomaly) return 3;
  return task == Task::forecast ? signals().size() * horizon : outputs_for(class_count());
}

bool Problem::has_history() const { return has_windows || !history_calls(terms.features).empty(); }

const Expression* Problem::remaining() const { return find_remaining(terms.label, nullptr); }

bool Problem::has_events() const {
  return !roles.event.empty() ||
         (remaining() != nullptr && (roles.has_failure_times || remaining()->argument("until") != nullptr));
}

std::vector<std::string> resolve_roles(const DataFiles& files, Roles& roles) {
  const std::vector<std::string>& columns = files.column_names();
  settle_one_series(roles, columns);
  std::vector<std::string> names;
  const auto resolve = [&](std::string& name) {
    name = names.emplace_back(resolve_column(columns, name, files.first_path()));
  };
  resolve_resets(files, roles.group);
  for (std::string& name : roles.group) {
    if (!resets_named(name) || find_name(columns, name)) resolve(name);
  }
  for (std::string* name :
       {&roles.order, &roles.event, &roles.weight, &roles.entry_age, &roles.failed_after}) {
    if (!name->empty()) resolve(*name);
  }
  return names;
}

void time_reports_of_pivot(const DataFiles& files, Terms& terms) {
  for (Expression& term : terms.features) {
    const bool is_for_numbers = terms.for_numbers_only.contains(term.to_string());
    use_reports(files.pivoted_names(), term, false);
    if (is_for_numbers) terms.for_numbers_only.insert(term.to_string());
  }
}

void take_failure_times(const DataFiles& files, const Expression* time, Roles& roles) {
  if (!roles.event.empty() && !files.options().failures.empty())
    throw input_error("[[failures]] and [[event]] both say when each tool failed. Give only one of them.");
  roles.has_failure_times = roles.event.empty() && find_name(files.column_names(), kNextFailure);
  if (!roles.has_failure_times || !roles.order.empty()) return;
  std::vector<std::string> inputs;
  if (time != nullptr) time->collect_columns(inputs);
  roles.order = files.failure_keys().order;
  if (roles.order.empty() && inputs.size() == 1)
    roles.order = resolve_column(files.column_names(), inputs[0], files.first_path());
  // A table that only happens to have the column can do without lives.
  if (roles.order.empty() && time == nullptr && files.options().failures.empty())
    roles.has_failure_times = false;
}

std::vector<std::string> reserved_columns(const DataFiles& files, Roles& roles,
                                          std::span<const std::string> also_reserved) {
  const std::vector<std::string>& columns = files.column_names();
  std::vector<std::string> reserved = resolve_roles(files, roles);
  if (const auto position = find_name(columns, kNextFailure)) reserved.push_back(columns[*position]);
  // New recordings have other names, so there is nothing to learn from those.
  if (const auto position = find_name(columns, extraction_keys(files.reading().extraction).file_column))
    reserved.push_back(columns[*position]);
  for (const std::string& name : also_reserved)
    reserved.push_back(resolve_column(columns, name, files.first_path()));
  return reserved;
}

Problem define_problem(const DataFiles& files, const std::string& formula, Roles roles,
                       std::span<const std::string> also_reserved, Task task) {
  const std::vector<std::string>& columns = files.column_names();
  const Formula parsed = parse_formula(formula, task);
  std::vector<std::string> label;
  parsed.label.collect_columns(label);
  const Expression* life = find_remaining(parsed.label, nullptr);
  take_failure_times(files, life != nullptr ? life->argument("t") : nullptr, roles);
  if (roles.group.empty()) roles.group = usual_group(files, roles.order, label);
  const std::vector<std::string> reserved = reserved_columns(files, roles, also_reserved);

  Terms terms =
      task == Task::forecast  ? expand_forecast_formula(parsed, columns, reserved, {}, files.first_path())
      : task == Task::anomaly ? expand_anomaly_formula(parsed, columns, reserved, {}, files.first_path())
                              : expand_formula(parsed, columns, reserved, files.first_path());
  time_reports_of_pivot(files, terms);
  const bool means_none =
      terms.intercept && (!terms.offsets.empty() || parsed.terms.kind == Expression::Kind::number);
  if (terms.features.empty() && !means_none)
    throw input_error("The formula \"{}\" leaves no feature to learn from.", formula);
  return {.formula = formula,
          .terms = std::move(terms),
          .roles = std::move(roles),
          .has_windows = has_no_label(task),
          .reading = files.reading(),
          .task = has_no_label(task) ? task : Task::regression};
}

std::vector<std::string> define_conditions(const DataFiles& files, const Problem& problem,
                                           std::span<const std::string> names) {
  const std::vector<std::string> of_label = columns_in({&problem.terms.label, 1});
  std::vector<std::string> conditions;
  for (const std::string& given : names) {
    const std::string& name = resolve_column(files.column_names(), given, files.first_path());
    const char* role = name == problem.roles.order              ? "the order"
                       : name == problem.roles.event            ? "the event"
                       : std::ranges::count(of_label, name) > 0 ? "part of the label"
                                                                : nullptr;
    if (role != nullptr)
      throw input_error(
          "[[conditions]]: \"{}\" is {}, so adjusting for it would remove the effect of wear from the "
          "signals.",
          name, role);
    if (std::ranges::count(conditions, name) == 0) conditions.push_back(name);
  }
  return conditions;
}

Warnings leave_out_timestamps(const Table& table, Problem& problem) {
  std::vector<std::string> times;
  for (const Column& column : table.columns) {
    if (column.time) times.push_back(column.name);
  }
  const auto is_time = [index = NameIndex(times)](const std::string& name) {
    return index.find_exact(name).has_value();
  };
  Terms& terms = problem.terms;
  if (std::ranges::any_of(terms.dot_took, std::cref(is_time))) {
    terms = expand_without(table, problem, times);
    if (terms.features.empty() && terms.offsets.empty())
      throw input_error("Without timestamps, the formula \"{}\" leaves no feature to learn from.",
                        problem.formula);
  }
  Warnings warnings;
  for (const Expression& term : terms.features) {
    if (!term.is_column() || !is_time(term.name) || table.column(term.name).time.clock == Clock::time_of_day)
      continue;
    warnings.push_back(
        {WarningKind::suspicious_feature,
         fmt::format("Warning: the feature \"{}\" is a timestamp, so every future tool will lie outside its "
                     "training range. For a tool's age, write cumsum(diff({})).",
                     term.name, term.to_string())});
  }
  return warnings;
}

Expression define_filter(const DataFiles& files, const std::string& text) {
  Expression filter = parse_expression(text, message("[[where]]"));
  try {
    resolve_columns(filter, files.column_names(), files.first_path());
  } catch (const Error& error) {
    throw input_error("[[where]]: {} Text to compare with goes in quotes.", error.what());
  }
  return filter;
}

void request_column(std::vector<ColumnRequest>& requests, ColumnRequest request) {
  const auto known = std::ranges::find(requests, request.name, &ColumnRequest::name);
  if (known == requests.end()) return requests.push_back(std::move(request));
  join_request(*known, std::move(request));
}

void request_inputs(std::vector<ColumnRequest>& requests, std::span<const Expression> expressions,
                    ColumnKind kind) {
  add_requests(requests, expressions, kind, false);
}

void request_filter_inputs(std::vector<ColumnRequest>& requests, const Expression& filter) {
  add_requests(requests, std::span(&filter, 1), ColumnKind::inferred, true);
}

void request_inputs(std::vector<ColumnRequest>& requests, const Expression& expression, ColumnKind kind) {
  request_inputs(requests, std::span(&expression, 1), kind);
}

void request_row_names(std::vector<ColumnRequest>& requests, const Roles& roles, bool required) {
  for (const std::string& name : roles.group)
    request_column(requests,
                   {.name = name, .kind = ColumnKind::identifier, .required = required, .names_tool = true});
  // Long digits may be nanoseconds since 1970.
  if (roles.order.empty()) return;
  request_column(
      requests,
      {.name = roles.order, .required = required, .keep = {.long_digits = false}, .orders_rows = true});
}

void request_life_ends(std::vector<ColumnRequest>& requests, const Problem& problem) {
  if (!problem.failures_end_lives()) return;
  const bool has_history = problem.has_history();
  if (has_history || problem.per_group == "first")
    request_column(requests, {problem.roles.event, ColumnKind::number, has_history && problem.several_lives});
}

std::vector<ColumnRequest> training_columns(const Problem& problem) {
  std::vector<ColumnRequest> requests = scoring_columns(problem, true);
  for (ColumnRequest& request : requests) {
    request.required = true;
    if (request.name != problem.roles.event && request.name != problem.roles.weight)
      request.kind = ColumnKind::inferred;
    // Predictions spell classes as the label does.
    if (problem.terms.label.is_column() && request.name == problem.terms.label.name)
      request.keep.yes_and_no = true;
    if (request.name == problem.roles.order || request.name == problem.terms.label.name)
      request.keep.long_digits = false;
  }
  for (const std::string& name : {problem.roles.entry_age, problem.roles.failed_after}) {
    if (!name.empty()) request_column(requests, {name, ColumnKind::number});
  }
  return requests;
}

std::vector<ColumnRequest> scoring_columns(const Problem& problem, bool with_labels) {
  std::vector<ColumnRequest> requests;
  if (with_labels) request_inputs(requests, problem.terms.label, ColumnKind::number);
  if (with_labels && !problem.roles.event.empty())
    request_column(requests, {problem.roles.event, ColumnKind::number, problem.remaining() == nullptr});
  request_inputs(requests, problem.terms.features, ColumnKind::number);
  request_inputs(requests, problem.terms.offsets, ColumnKind::number);
  for (const std::string& name : problem.conditions) request_column(requests, {name, ColumnKind::number});
  if (with_labels && !problem.roles.weight.empty())
    request_column(requests, {problem.roles.weight, ColumnKind::number, false});
  const NameIndex texts(problem.text_columns);
  const NameIndex times(problem.time_columns);
  for (ColumnRequest& request : requests) {
    if (texts.find_exact(request.name)) request.kind = ColumnKind::text;
    if (times.find_exact(request.name)) request.kind = ColumnKind::time;
    if (const auto levels = problem.reading.levels.find(request.name); levels != problem.reading.levels.end())
      std::ranges::copy(levels->second, std::back_inserter(request.known_texts));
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
