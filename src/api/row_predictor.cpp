#include "wearcast/api/row_predictor.hpp"

#include <algorithm>
#include <unordered_map>

#include "calls.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/gaps.hpp"

namespace wearcast {

bool predicts_rows_alone(const Pipeline& model) {
  return !follows_tools(model.problem, false) && !model.filter;
}

RowPredictor::RowPredictor(const Pipeline& model, std::vector<std::string> names)
    : model_(model),
      names_(std::move(names)),
      requests_(scoring_columns(api::trained_problem(model), false)),
      design_{.features = model.features.features()} {
  if (!predicts_rows_alone(model))
    throw input_error("This model's predictions depend on each tool's earlier rows. Use predict.");
  predict_ = model.model->predictor(design_);
  find_plain_features();
}

void RowPredictor::find_plain_features() {
  const SavedReading& reading = model_.problem.reading;
  const auto marks_number = [](const std::string& entry) {
    return GapMarks(std::vector{parse_gap_mark(entry).mark}).has_numbers();
  };
  if (std::ranges::any_of(reading.missing, marks_number) || !reading.text.empty()) return;
  for (const FittedTerm& term : model_.features.terms) {
    if (std::ranges::any_of(term.steps, &FeatureSteps::clips)) return;
  }
  // The cells are gaps, so that any step that fills them shows as a computed column.
  Table row{.share = {.total_rows = 1, .rows = 1}};
  std::unordered_map<const double*, std::size_t> position_of_cell;
  const NameIndex names(names_);
  row.columns.reserve(requests_.size());
  for (const ColumnRequest& request : requests_) {
    const auto position = names.find_exact(request.name);
    if (!position || request.kind != ColumnKind::number) return;
    row.columns.push_back({request.name, Buffer<double>(1, kMissing)});
    position_of_cell[row.columns.back().values.data()] = *position;
  }
  const Design design = model_.features.apply(row);
  if (design.offsets || !design.computed.empty()) return;
  for (const Feature& feature : design.features)
    positions_.push_back(position_of_cell.at(feature.source.data()));
}

bool RowPredictor::copy_plain_numbers(std::span<const ColumnView> columns) {
  if (positions_.empty()) return false;
  const std::size_t rows = columns[0].rows;
  values_.resize(rows * positions_.size());
  design_.share = {.total_rows = static_cast<std::int64_t>(rows), .rows = rows};
  for (std::size_t j = 0; j < positions_.size(); ++j) {
    const ColumnView& column = columns[positions_[j]];
    const std::span<double> values = std::span(values_).subspan(j * rows, rows);
    if (!column.has_numbers()) return false;
    column.copy_numbers(values);
    design_.features[j].source = values;
  }
  // The reader words the error for an infinite value.
  return std::ranges::count_if(values_, [](double value) { return std::isinf(value); }) == 0;
}

Predictions RowPredictor::operator()(std::span<const ColumnView> columns) {
  if (columns.size() != names_.size() || columns.empty() ||
      std::ranges::count(columns, columns[0].rows, &ColumnView::rows) != std::ssize(columns))
    throw input_error("The predictor needs {} of one length.", counted(std::ssize(names_), "column"));
  // Matching names and laying out the features take longer than the prediction of a few rows.
  if (copy_plain_numbers(columns)) return model_.bounds.clip(predict_(design_));

  MemoryTable rows;
  for (std::size_t i = 0; i < columns.size(); ++i) rows.columns.push_back({names_[i], columns[i]});
  const Table table =
      DataFiles(Communicator::self(), std::move(rows), {.trained = model_.problem.reading}).read(requests_);
  return model_.bounds.clip(predict_(model_.features.apply(table)));
}

}  // namespace wearcast
