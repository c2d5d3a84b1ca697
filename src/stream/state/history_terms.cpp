#include "state/history_terms.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/format.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::stream {
namespace {

std::vector<Expression> calls_of(const Problem& problem) {
  std::vector<Expression> terms = problem.terms.features;
  terms.insert(terms.end(), problem.terms.offsets.begin(), problem.terms.offsets.end());
  return history_calls(terms);
}

}  // namespace

HistoryTerms::HistoryTerms(const Problem& problem, const Schema& schema)
    : calls_(calls_of(problem)),
      signals_(problem.adjustment, calls_),
      resample_(problem.resample),
      means_(problem.means()),
      step_rows_(schema) {
  by_row_.resize(calls_.size());
  // With resampling, the windows hold a whole reading too.
  if (resample_ > 0) signature_ = fmt::format("{} {}", resample_, schema.signature());
  for (const Expression& call : calls_) {
    inputs_.push_back(signals_.input_of(call));
    signature_ += call.column_name();
  }
  // The windows hold adjusted values.
  if (problem.adjustment.is_fitted()) signature_ += to_text(problem.adjustment.to_json());
}

std::shared_ptr<Windows> HistoryTerms::new_windows() const {
  auto windows = std::make_shared<Windows>();
  for (const Expression& call : calls_) windows->terms.push_back(history_state(call, means_));
  return windows;
}

bool HistoryTerms::add(const std::shared_ptr<Windows>& windows, const Record& record) {
  if (empty()) return true;
  if (resample_ == 0) {
    steps_.push_back({windows});
    return true;
  }
  NewSteps steps = windows->grid.advance(record.order, resample_);
  // After a gap that is too long to take, the windows go on as if there had been none.
  const bool fits = steps.count >= 0 && steps.count <= kMostStepsPerGap;
  if (!fits) steps = {1, true};
  steps.for_each(windows->latest, record.reading,
                 [&](const Reading& reading) { add_step(reading, {windows}); });
  if (steps.count < 1) add_step(record.reading, {.windows = windows, .advances = false});
  steps_.back().ends_row = true;
  windows->latest = record.reading;
  return fits;
}

void HistoryTerms::add_step(const Reading& reading, Step step) {
  if (steps_.size() == kBatchRows) take_steps();
  step_rows_.add(reading);
  steps_.push_back(std::move(step));
}

void HistoryTerms::add_terms(Table& table) {
  signals_.add_columns(table);
  for (std::size_t term = 0; term < calls_.size(); ++term) {
    ComputedColumns computed;
    const std::span<const double> input = evaluate(inputs_[term], table, computed);
    Buffer<double> values(input.begin(), input.end());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (steps_[i].advances) steps_[i].windows->terms[term]->take({&values[i], 1});
      if (!std::isfinite(values[i])) values[i] = kMissing;
    }
    table.columns.push_back({calls_[term].column_name(), std::move(values)});
  }
}

void HistoryTerms::take_steps() {
  Table table = step_rows_.take();
  add_terms(table);
  const std::span<const Column> terms = std::span(table.columns).last(calls_.size());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (!steps_[i].ends_row) continue;
    std::vector<double>& values = steps_[i].windows->values;
    values.resize(terms.size());
    for (std::size_t term = 0; term < terms.size(); ++term) {
      if (steps_[i].advances) values[term] = terms[term].values[i];
      by_row_[term].push_back(values[term]);
    }
  }
  steps_.clear();
}

void HistoryTerms::finish(Table& table) {
  if (resample_ == 0) {
    add_terms(table);
    steps_.clear();
    return;
  }
  take_steps();
  for (std::size_t term = 0; term < calls_.size(); ++term)
    table.columns.push_back({calls_[term].column_name(), std::exchange(by_row_[term], {})});
}

}  // namespace wearcast::stream
