#include "fitting.hpp"

#include <algorithm>
#include <csignal>

#include "wearcast/features/rounding.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast::api {
namespace {

/// "0 (9,661 rows), 1 (339 rows, positive)"
std::string class_list(const Communicator& comm, const Variable& classes, const Labels& labels) {
  std::vector<std::string> texts = classes.levels;
  const auto counts = count_codes(comm, labels.values, labels.failed, texts.size());
  for (std::size_t k = 0; k < texts.size(); ++k)
    texts[k] +=
        fmt::format(" ({}{})", counted(counts[k], "row"), k == 1 && texts.size() == 2 ? ", positive" : "");
  return list_names(texts);
}

void log_censoring(const Context& context, std::span<const Candidate> candidates, std::int64_t rows) {
  std::map<std::string, std::vector<std::string>> by_treatment;
  for (const Candidate& candidate : candidates) {
    const CensoredRows censored = candidate.settings<LabelSettings>().censored;
    const LearnerTraits traits = candidate.traits();
    std::vector<std::string>& names =
        by_treatment[censored == CensoredRows::drop ? "left out, which makes the predicted lives too short"
                     : censored == CensoredRows::failed
                         ? "taken as failures, which makes the predicted lives too short"
                     : traits.models_lives ? "taken as lower bounds"
                                           : "given estimated labels"];
    const std::string name = candidate.family->name + (traits.variant.empty() ? "" : ' ' + traits.variant);
    if (!find_name(names, name)) names.push_back(name);
  }
  for (const auto& [treatment, names] : by_treatment)
    inform(context, fmt::format("{}: the {} {} {}.", list_names(names), counted(rows, "censored row"),
                                rows == 1 ? "is" : "are", treatment));
}

/// All that the problem's options decide, and that the table does not show.
std::string deciding_text(const TrainingData& data) {
  const LabelBounds bounds = data.problem.label_bounds.value_or(LabelBounds{0, 0});
  return to_text(Json{json_of(data.problem), data.problem.resample, bounds.least, bounds.most,
                      data.options.fold_column});
}

/// Whether version 0.1.0 grew the same trees on this data. It left censored rows out, had larger leaves in
/// small tables, and kept features that vary only by rounding.
bool has_trees_of_version_1(const Communicator& comm, const TrainingData& data) {
  std::vector<Expression> terms = data.problem.terms.features;
  return data.labels.counts.censored == 0 && data.labels.counts.failed >= 200 &&
         remove_rounding_noise(comm, data.table, data.labels.present, terms).empty();
}

}  // namespace

void log_data(const Context& context, const TrainingData& data, std::span<const Candidate> candidates) {
  const Problem& problem = data.problem;
  const RowCounts& counts = data.labels.counts;
  log_rows_read(context, data.table);
  if (const Terms& terms = problem.terms; !terms.dot_took.empty() || !terms.dot_left_out.empty()) {
    const auto listed = [](const std::vector<std::string>& names) {
      return names.empty() ? "nothing" : list_names(names);
    };
    inform(context, fmt::format("The dot in the formula stands for {}.", listed(terms.dot_took)));
    inform(context, fmt::format("It leaves out {}.", listed(terms.dot_left_out)));
  }
  for (const std::string& text : data.feature_warnings) warn(context, WarningKind::suspicious_feature, text);
  warn(context, data.warnings);
  log_label_counts(context, problem, counts);
  if (problem.classes)
    inform(context, fmt::format("Classes: {}.", class_list(context.comm, *problem.classes, data.labels)));
  // Among other models, AFT may be tried on a label that is not a life.
  const auto models_lives = [](const Candidate& candidate) { return candidate.traits().models_lives; };
  if (!candidates.empty() && std::ranges::all_of(candidates, models_lives) && !problem.has_events() &&
      problem.remaining() == nullptr) {
    inform(context, message("Without [[event]], {} takes {} as failed and 0 as censored.",
                            candidates[0].family->name, counted(counts.failed, "row")));
  }
  if (counts.censored > 0) log_censoring(context, candidates, counts.censored);
}

std::shared_ptr<Checkpoint> open_checkpoint(const Context& context, const FitRows& rows,
                                            std::span<const Candidate> candidates, const Json& settings) {
  if (!context.checkpoint) return std::make_shared<Checkpoint>();
  const TrainingData& data = rows.all();
  CheckpointOptions options = *context.checkpoint;
  if (options.folder.empty() || !(options.interval >= 0))
    throw input_error("A checkpoint needs a folder, and an interval from 0 up.");
  if (options.settings.empty()) {
    options.settings = {{"the problem", deciding_text(data)}, {"the run", to_text(settings)}};
    for (const Candidate& candidate : candidates)
      options.settings["the models"] += job_name({&candidate, 1}, "");
  }
  if (data.order_is_extra) options.ignored_column = data.problem.roles.order;
  // Version 0.1.0 never copied the labelled rows, so its random draws went by other positions. It also
  // learned from the label's siblings.
  using enum CheckpointOptions::Kept;
  options.kept_of_version_1 = rows.is_copy() || !data.siblings.empty()     ? nothing
                              : has_trees_of_version_1(context.comm, data) ? everything
                                                                           : finished_fits;
  auto checkpoint = std::make_shared<Checkpoint>(context.comm, data.table, std::move(options));
  if (context.catch_signals) {
    catch_signal(SIGTERM);
    catch_signal(SIGINT);
  }
  warn(context, checkpoint->warnings());
  return checkpoint;
}

}  // namespace wearcast::api
