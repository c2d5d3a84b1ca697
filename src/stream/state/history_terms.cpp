#include "state/history_terms.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/format.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::stream {
namespace {

std::vector<Expression> calls_of(const Problem& problem, bool of_timing) {
  std::vector<Expression> terms = problem.terms.features;
  terms.insert(terms.end(), problem.terms.offsets.begin(), problem.terms.offsets.end());
  std::vector<Expression> calls = history_calls(terms);
  std::erase_if(calls, [&](const Expression& call) { return is_timing_term(call) != of_timing; });
  return calls;
}

}  // namespace

HistoryTerms::HistoryTerms(const Pipeline& pipeline, const Schema& schema)
    : features_(pipeline.features),
      model_windows_(pipeline.problem.has_windows ? std::make_unique<ModelWindows>(pipeline) : nullptr),
      calls_(calls_of(pipeline.problem, false)),
      timing_calls_(calls_of(pipeline.problem, true)),
      signals_(pipeline.problem.adjustment, calls_),
      resample_(pipeline.problem.resample),
      means_(pipeline.problem.means()),
      step_rows_(schema) {
  const Problem& problem = pipeline.problem;
  by_row_.resize(calls_.size());
  // With resampling, the windows hold a whole reading too.
  if (resample_ > 0) signature_ = fmt::format("{} {}", resample_, schema.signature());
  for (const Expression& call : calls_) {
    inputs_.push_back(signals_.input_of(call));
    signature_ += call.column_name();
  }
  for (const Expression& call : timing_calls_) signature_ += call.column_name();
  // The windows hold adjusted values.
  if (problem.adjustment.is_fitted()) signature_ += to_text(problem.adjustment.to_json());
}

std::shared_ptr<Windows> HistoryTerms::new_windows() const {
  auto windows = std::make_shared<Windows>();
  for (const Expression& call : calls_) windows->terms.push_back(history_state(call, means_));
  for (const Expression& call : timing_calls_) windows->terms.push_back(history_state(call));
  return windows;
}

bool HistoryTerms::add(const std::shared_ptr<Windows>& windows, const Record& record) {
  if (empty()) return true;
  if (!timing_calls_.empty()) timed_rows_.emplace_back(windows, record.order);
  const auto add_to_model = [&](NewSteps steps) {
    if (model_windows_) model_windows_->add({windows, &windows->recent}, steps);
  };
  if (resample_ == 0) {
    steps_.push_back({windows});
    add_to_model({1, true});
    return true;
  }
  NewSteps steps = windows->grid.advance(record.order, resample_);
  // After a gap that is too long to take, the windows go on as if there had been none.
  const bool fits = steps.count >= 0 && steps.count <= kMostStepsPerGap;
  if (!fits) steps = {1, true};
  add_to_model(steps);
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

void HistoryTerms::add_timing_terms(Table& table) {
  for (std::size_t term = 0; term < timing_calls_.size(); ++term) {
    ComputedColumns computed;
    const std::span<const double> input = evaluate(timing_calls_[term].input(), table, computed);
    Buffer<double> values(input.begin(), input.end());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto& [windows, time] = timed_rows_[i];
      windows->terms[calls_.size() + term]->take_at({&values[i], 1}, {&time, 1});
      if (!std::isfinite(values[i])) values[i] = kMissing;
    }
    table.columns.push_back({timing_calls_[term].column_name(), std::move(values)});
  }
  timed_rows_.clear();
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

Design HistoryTerms::finish(Table& table) {
  add_timing_terms(table);
  if (resample_ == 0) {
    add_terms(table);
    steps_.clear();
  } else {
    take_steps();
    for (std::size_t term = 0; term < calls_.size(); ++term)
      table.columns.push_back({calls_[term].column_name(), std::exchange(by_row_[term], {})});
  }
  return model_windows_ ? model_windows_->finish(table) : features_.apply(table);
}

}  // namespace wearcast::stream
