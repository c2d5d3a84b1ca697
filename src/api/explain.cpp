#include "wearcast/api/explain.hpp"

#include "scored_rows.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/numeric/dense.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/pipeline/explanation.hpp"
#include "wearcast/pipeline/windows.hpp"

namespace wearcast {
namespace {

std::optional<std::size_t> output_wanted(const Pipeline& model, const std::string& name) {
  if (name.empty()) return std::nullopt;
  const std::vector<std::string> names = Explainer::output_names(model);
  if (const auto position = find_name(names, name)) return position;
  throw input_error("[[output]] must name what to explain, one of {}.{}", list_names(names),
                    suggestion(names, name));
}

/// In the order of the table of explanations, and last the outputs that they are of.
Predictions columns_of(Explanation explanation) {
  Buffer<double> sums = explanation.base;
  Predictions columns;
  columns.push_back(std::move(explanation.base));
  for (Buffer<double>& values : explanation.contributions) {
    numeric::add_scaled(sums, 1, values);
    columns.push_back(std::move(values));
  }
  columns.push_back(std::move(sums));
  if (explanation.errors) columns.push_back(std::move(*explanation.errors));
  columns.push_back(std::move(explanation.outputs));
  return columns;
}

/// What the monotone filter and the label's bounds add to the model's own output, which is in `sums`.
Buffer<double> changes_to(std::span<const double> predictions, const OutputScale& scale,
                          std::span<const double> bases, std::span<const double> sums) {
  Buffer<double> changes(sums.size());
  for (std::size_t row = 0; row < changes.size(); ++row) {
    const double change = scale.of_prediction(predictions[row]) - sums[row];
    const double rounding = 1e-9 * (std::abs(bases[row]) + std::abs(sums[row]));
    changes[row] = std::isfinite(change) && std::abs(change) > rounding ? change : 0;
  }
  return changes;
}

}  // namespace

Table explain(const Pipeline& model, DataSource source, const ExplainOptions& options,
              const Context& context) {
  const Communicator& comm = context.comm;
  if (api::trained_problem(model).task == Task::anomaly)
    throw input_error(
        "explain is not needed for an anomaly detector: the column \"cause\" of predict names the signal "
        "behind each score.");
  if (!Explainer::is_explainable(model))
    throw input_error(
        "A model with a lookback cannot be explained if it has [[pca]] or [[scaler normalizer]].");
  api::check_value("samples", options.samples);
  const Explainer explainer(model, static_cast<std::size_t>(options.samples),
                            output_wanted(model, options.output));
  api::ScoredRows rows(model, std::move(source), options.scoring, context);
  rows.name_files(comm);
  memory_limit(comm).require(static_cast<double>(count_rows(comm, rows.kept)) * 2 *
                                 static_cast<double>(explainer.inputs().size() * sizeof(double)) /
                                 comm.size(),
                             message("Without a narrower [[where]], the table of contributions"));

  Predictions values;
  if (model.problem.has_windows) {
    values = compute_from_windows(
        comm, model, rows.problem, rows.table, rows.kept_rows(),
        [&](const Design& design) { return columns_of(explainer.explain_windows(design)); });
  }
  const bool is_number = model.problem.task == Task::regression;
  const Predictions given = is_number ? model.bounds.clip(rows.predict_kept(comm, model)) : Predictions();
  if (!is_number) rows.drop_other_rows(comm);
  if (values.empty()) values = columns_of(explainer.explain(rows.table));

  std::vector<std::string> names{"base"};
  for (const std::string& input : explainer.inputs()) names.push_back("contribution_" + input);
  if (is_number) {
    Buffer<double> changes = changes_to(given[0], explainer.scale(), values[0], values[names.size()]);
    if (model.filter ||
        comm.sum(std::ranges::count_if(changes, [](double change) { return change != 0; })) > 0) {
      numeric::add_scaled(values[names.size()], 1, changes);
      values.insert(values.begin() + std::ssize(names), std::move(changes));
      names.emplace_back("contribution_filter_and_bounds");
    }
  }
  names.insert(names.end(), {"prediction", "standard_error"});
  std::vector<Column> results;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    for (double& value : values[i]) value = std::isfinite(value) ? value : kMissing;
    results.push_back({names[i], std::move(values[i])});
  }
  if (model.problem.class_count() > 2)
    results.push_back(class_column("class", std::move(values.back()), model.problem));
  api::warn(context, rows.notes);
  api::warn(context, input_warnings(comm, model, rows.table, RowMask(rows.table.share.rows, 1)));
  return rows.with_names(std::move(results));
}

}  // namespace wearcast
