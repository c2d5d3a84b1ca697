#include "model_file/reading_json.hpp"

#include <algorithm>

#include "model_file/model_parts.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::model_parts {
namespace {

void add_levels(const Variable& variable, const NameIndex& text_columns, SavedReading& reading) {
  const Expression& input = variable.input();
  if (!input.is_column() || !text_columns.find_exact(input.name)) return;
  std::ranges::copy(variable.levels, std::back_inserter(reading.levels[input.name]));
}

}  // namespace

SavedReading read_model_reading(const Json& model) {
  SavedReading reading = wearcast::read_reading(model);
  // Such a model goes on scoring the files that it did.
  if (model.at("format_version") == 1) {
    reading.checks_clocks = false;
    if (!reading.date_orders.dotted) reading.date_orders.dotted = DateOrder::dmy;
  }
  return reading;
}

}  // namespace wearcast::model_parts

namespace wearcast {

void list_model_inputs(Pipeline& pipeline) {
  using model_parts::add_levels;
  const Problem& problem = pipeline.problem;
  SavedReading& reading = pipeline.problem.reading;
  reading.columns.clear();
  reading.levels.clear();
  for (const ColumnRequest& request : scoring_columns(problem, false)) {
    if (request.name != reading.file_column) reading.columns.push_back(request.name);
  }
  const NameIndex text_columns(problem.text_columns);
  for (const FittedTerm& term : pipeline.features.terms) {
    for (const TermPart& part : term.parts) add_levels(part.variable, text_columns, reading);
  }
  for (const std::string& name : problem.conditions) {
    for (const std::string& text : problem.adjustment.categories_of(name))
      reading.levels[name].push_back(text);
  }
  if (problem.classes) add_levels(*problem.classes, text_columns, reading);
}

}  // namespace wearcast
