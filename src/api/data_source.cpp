#include <algorithm>
#include <cmath>

#include "calls.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/extraction/extraction.hpp"
#include "wearcast/io/extraction_keys.hpp"

namespace wearcast {
namespace {

void set_filters(const DataFiles& files, const DataSource& source, Problem& problem) {
  problem.where.reset();
  if (!source.where.empty()) problem.where = define_filter(files, source.where);
  problem.per_group = api::word_of("per-group", source.per_group);
}

void request_tools(std::vector<ColumnRequest>& requests, const Problem& problem, bool with_labels) {
  const Roles& roles = problem.roles;
  if (roles.has_failure_times) {
    if (roles.order.empty())
      throw input_error("[[failures]] also needs [[order]], to name the column with each row's time.");
    request_column(requests, {.name = kNextFailure, .keep = {.long_digits = false}});
  }
  if (follows_tools(problem, with_labels) || roles.has_failure_times) {
    request_row_names(requests, roles, true);
    request_life_ends(requests, problem);
    for (ColumnRequest& request : requests)
      request.required = request.required || request.name == roles.order ||
                         std::ranges::count(roles.group, request.name) > 0;
  } else if (problem.where) {
    request_row_names(requests, {roles.group}, false);
  }
}

/// The filter's columns come last, so that the types of the others do not depend on it.
Table read_with_filter(const DataFiles& files, std::vector<ColumnRequest> requests, const Problem& problem) {
  if (problem.where) request_filter_inputs(requests, *problem.where);
  return read_with_resets(files, std::move(requests), problem.roles);
}

}  // namespace

ReadOptions api::read_options(const DataSource& source, const Context& context) {
  ReadOptions options = source.reading;
  options.remark = [context](const Warning& warning) { warn(context, warning.kind, warning.text); };
  return options;
}

DataFiles open_data(DataSource& source, const Context& context, const Problem* trained) {
  context.comm.together([&] {
    if (source.paths.empty() != source.table.has_value())
      throw input_error("Give the data either as paths or as a table, on every rank.");
  });
  ReadOptions options = api::read_options(source, context);
  if (trained != nullptr) options.trained = trained->reading;
  if (source.table) return {context.comm, std::move(*source.table), options};
  if (!options.trained.extraction.empty()) return open_as_extracted(context.comm, source.paths, options);
  return {context.comm, source.paths, options};
}

// Any column may turn out to be a tool's name or a time, so none may lose digits.
Table read_whole(const DataFiles& files, ReadingReport& report) {
  const std::vector<std::string> group = usual_group(files);
  const std::string raw_files = extraction_keys(files.reading().extraction).file_column;
  std::vector<ColumnRequest> requests;
  for (const std::string& name : files.column_names()) {
    const bool is_identifier = (std::ranges::count(group, name) > 0 || name == raw_files) &&
                               std::ranges::count(files.options().text, name) == 0;
    requests.push_back({.name = name,
                        .kind = is_identifier ? ColumnKind::identifier : ColumnKind::inferred,
                        .keep = {.yes_and_no = true, .leading_zeros = true},
                        .names_tool = std::ranges::count(group, name) > 0});
  }
  return files.read(requests, &report);
}

Table read_rows(const DataFiles& files, const DataSource& source, std::vector<ColumnRequest> requests,
                Problem& problem) {
  set_filters(files, source, problem);
  request_tools(requests, problem, false);
  return read_with_filter(files, std::move(requests), problem);
}

Table api::read_labelled_rows(const DataFiles& files, const DataSource& source,
                              std::vector<ColumnRequest> requests, bool event_given, Problem& problem) {
  set_filters(files, source, problem);
  request_tools(requests, problem, true);
  if (const std::string column = life_left(files, source, problem, event_given).column; !column.empty())
    request_column(requests, {column, ColumnKind::number});
  return read_with_filter(files, std::move(requests), problem);
}

LifeLeft api::life_left(const DataFiles& files, const DataSource& source, const Problem& problem,
                        bool event_given) {
  const LifeLeft& given = source.remaining;
  if (!given.given()) return {};
  if (problem.remaining() == nullptr)
    throw input_error("[[remaining]] is for a label made with remaining(), and this one is {}.",
                      problem.terms.label.title());
  if (event_given && !problem.roles.event.empty())
    throw input_error(
        "[[remaining]] and [[event]] both say whether and when each tool failed. Give only one of them.");
  if (problem.roles.has_failure_times)
    throw input_error(
        "[[remaining]] and the table of failure times both say when each tool failed. Give only one of "
        "them.");
  const bool is_column = !given.column.empty() && find_name(files.column_names(), given.column);
  if (is_column || (!given.number && given.file.empty()))
    return {.column = resolve_column(files.column_names(), given.column, files.first_path())};
  if (given.number && !std::isfinite(*given.number)) throw input_error("[[remaining]] must be finite.");
  if (given.number) return {.number = given.number};
  LifeLeft left{.file = given.file, .options = given.options};
  // The locale of the data wrote that file too, but its layout is its own.
  if (!left.options.decimal_mark) left.options.decimal_mark = files.options().decimal_mark;
  if (left.options.encoding.empty()) left.options.encoding = files.options().encoding;
  return left;
}

}  // namespace wearcast
