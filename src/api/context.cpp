#include <algorithm>

#include "calls.hpp"
#include "wearcast/api/tune.hpp"
#include "wearcast/dataset/forecast.hpp"

namespace wearcast {

void discard_if_refused(Checkpoint& checkpoint, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == ExitStatus::bad_input) checkpoint.remove();
    throw;
  }
}

const Parameter& declared_option(std::string_view name) {
  static const std::vector<Parameter> options{
      {.name = "resample", .default_value = 0.0, .excludes_minimum = true},
      {.name = "train-ratio", .default_value = 0.0, .maximum = 0.99, .excludes_minimum = true},
      {.name = "test-fraction", .default_value = 0.0, .maximum = 0.99},
      {.name = "folds", .default_value = std::int64_t{0}, .minimum = 2, .choices = {"groups"}},
      {.name = "repeats",
       .default_value = std::int64_t{1},
       .help = "how many times to repeat the cross-validation, each time with other folds. The scores are "
               "averaged",
       .minimum = 1,
       .maximum = 100},
      {.name = "measure-every", .default_value = std::int64_t{0}, .minimum = 1},
      {.name = "confidence", .default_value = 0.0, .maximum = 0.999999, .excludes_minimum = true},
      {.name = "samples",
       .default_value = static_cast<std::int64_t>(ContributionRequest().samples),
       .help = "for models without exact contributions: how many random orders of the inputs to sample. Four "
               "times as many halve the sampling error",
       .minimum = 2,
       .maximum = 10000},
      {.name = "memory-budget",
       .default_value = TuneOptions().memory_budget,
       .help = "the megabytes that each rank may use for a copy of the data. With more, smaller groups of "
               "ranks can each fit a model, which is faster",
       .excludes_minimum = true},
      {.name = "quantiles", .default_value = 0.0, .maximum = 0.999999, .excludes_minimum = true},
      {.name = "per-group", .default_value = "", .choices = {"first", "last"}},
      {.name = "split-by", .default_value = "", .choices = {"group", "file", "time", "blocks", "rows"}},
      {.name = "task",
       .default_value = "auto",
       .choices = {"auto", "regression", "classification", "forecast", "anomaly"}},
      {.name = "effort",
       .default_value = "medium",
       .help = "how much time to spend on accuracy: low for one basic model, high for the complex ones too",
       .choices = {"low", "medium", "high"}},
      {.name = "latency-budget", .default_value = 0.0, .excludes_minimum = true},
      {.name = "horizon", .default_value = std::int64_t{1}, .minimum = 1, .maximum = kLongestHorizon}};
  const auto found = std::ranges::find(options, name, &Parameter::name);
  if (found == options.end()) throw input_error("There is no option \"{}\".", name);
  return *found;
}

namespace api {

void check_value(std::string_view option, const std::optional<ParameterValue>& value) {
  if (value) declared_option(option).parse(to_string(*value));
}

void inform(const Context& context, const std::string& text) {
  if (context.log && context.comm.is_root()) context.log(text);
}

void warn(const Context& context, WarningKind kind, const std::string& text) {
  if (context.warn && context.comm.is_root() && !text.empty()) context.warn({kind, text});
}

void warn(const Context& context, std::span<const Warning> warnings) {
  for (const Warning& warning : warnings) warn(context, warning.kind, warning.text);
}

void show_progress(const Context& context, double done) {
  if (context.progress && context.comm.is_root()) context.progress(done);
}

void end_phase(const Context& context, const std::string& name) {
  if (context.end_phase) context.end_phase(name);
}

void log_rows_read(const Context& context, const Table& table) {
  inform(context, fmt::format("Read {} from {}.", counted(table.share.total_rows, "row"),
                              counted(std::ssize(table.files), "file")));
}

void log_label_counts(const Context& context, const Problem& problem, const RowCounts& counts) {
  const bool has_events = problem.has_events();
  if (problem.where || !problem.per_group.empty()) {
    const char* options = problem.per_group.empty() ? "[[where]]"
                          : problem.where           ? "[[where]] and [[per-group]]"
                                                    : "[[per-group]]";
    inform(context, fmt::format("{} left out {}.", spell_options(options), counted(counts.filtered, "row")));
  }
  if (counts.unlabelled > 0) {
    warn(context, WarningKind::rows_left_out,
         fmt::format("Left out {} with no label{}{}{}.", counted(counts.unlabelled, "row"),
                     has_events ? " or no event" : "", problem.roles.weight.empty() ? "" : " or no weight",
                     problem.terms.offsets.empty() ? "" : " or no offset"));
  }
  if (has_events)
    inform(context, fmt::format("Events: {}, {}.", counted(counts.failed, "failed row"),
                                counted(counts.censored, "censored row")));
}

Provenance provenance_of(const Context& context, const Table& table, std::string seed) {
  return {WEARCAST_VERSION, context.provenance.command, context.provenance.configuration, std::move(seed),
          table.files,      table.share.total_rows};
}

Report draw_report(const Context& context, const std::function<Report()>& draw) {
  try {
    return draw();
  } catch (const std::exception& error) {
    warn(context, WarningKind::other,
         fmt::format("Warning: report.html could not be drawn: {}", error.what()));
    return failed_report(error.what());
  }
}

}  // namespace api
}  // namespace wearcast
