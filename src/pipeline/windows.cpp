#include "wearcast/pipeline/windows.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

Design windowed_design(const Pipeline& pipeline, const LinedUpRows& rows, const Design& plain) {
  return {
      .share = rows.share(),
      .features = pipeline.features.features(),
      .steps = features_by_step(plain, [&](std::span<const double> by_row) { return rows.to_steps(by_row); }),
      .windows = rows.windows()};
}

}  // namespace

std::unique_ptr<LinedUpRows> line_up(const Communicator& comm, const Pipeline& pipeline,
                                     const Problem& problem, const Table& table) {
  const Column lives = life_numbers(comm, table);
  return std::make_unique<LinedUpRows>(
      comm, Timeline{lives, order_of(comm, table, problem.roles), problem.resample},
      pipeline.candidate.traits().lookback, problem.horizon);
}

WindowedExamples::WindowedExamples(const Communicator& comm, const Pipeline& pipeline, const Dataset& data,
                                   const Examples& plain, const RowMask* held_out)
    : lined_up_(line_up(comm, pipeline, data.problem, data.table)),
      design_(windowed_design(pipeline, *lined_up_, plain.design)),
      rows_(lined_up_->arrange(plain.rows)),
      failed_(plain.failed != nullptr ? lined_up_->arrange(*plain.failed) : RowMask()),
      held_out_(held_out != nullptr ? lined_up_->arrange(*held_out) : RowMask(rows_.size())),
      has_held_out_(held_out != nullptr),
      examples_{.design = design_,
                .rows = rows_,
                .classes = plain.classes,
                .failed = &failed_,
                .horizon = data.problem.horizon} {
  if (plain.weights) examples_.weights = keep(lined_up_->arrange(*plain.weights), design_.computed);
  if (data.problem.task == Task::forecast) {
    take_targets(data, plain, held_out);
  } else if (data.problem.task == Task::anomaly) {
    const Buffer<double> healthy(data.labels.present.begin(), data.labels.present.end());
    examples_.labels = {keep(lined_up_->to_steps(healthy), design_.computed)};
  } else {
    examples_.labels = {keep(lined_up_->arrange(plain.label()), design_.computed)};
  }
}

void WindowedExamples::take_targets(const Dataset& data, const Examples& plain, const RowMask* held_out) {
  const RowMask& present = data.labels.present;
  Buffer<double> by_row(present.size());
  for (std::size_t row = 0; row < present.size(); ++row)
    by_row[row] =
        present[row] == 0 ? kMissing : plain.rows[row] + (held_out != nullptr ? 2 * (*held_out)[row] : 0);
  lined_up_->end_at_other_parts(by_row);
  for (const std::string& name : data.problem.signals()) {
    std::ranges::transform(
        data.table.column(name).values, present, by_row.begin(),
        [](double value, std::uint8_t is_present) { return is_present != 0 ? value : kMissing; });
    examples_.labels.push_back(keep(lined_up_->to_steps(by_row), design_.computed));
  }
  const RowMask firsts = lined_up_->first_rows_of_steps();
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const RowWindow& window = design_.windows[row];
    const auto has_target = [&](std::span<const double> signal) {
      return !std::all_of(signal.begin() + window.last + 1, signal.begin() + window.end, is_missing);
    };
    if (firsts[row] == 0 || std::ranges::none_of(examples_.labels, has_target))
      rows_[row] = held_out_[row] = 0;
  }
}

std::size_t WindowedExamples::longest_forecast(const Communicator& comm, const RowMask& rows) const {
  std::size_t longest = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const RowWindow& window = design_.windows[row];
    for (std::size_t step = window.end - window.last - 1; rows[row] != 0 && step > longest; --step) {
      const auto has_target = [&](std::span<const double> signal) {
        return !is_missing(signal[window.last + step]);
      };
      if (std::ranges::any_of(examples_.labels, has_target)) longest = step;
    }
  }
  return static_cast<std::size_t>(comm.max(static_cast<double>(longest)));
}

bool WindowedExamples::keep_rows_to_learn_from(const Communicator& comm, const Pipeline& pipeline,
                                               const Table& table) {
  const std::int64_t count = count_rows(comm, rows_);
  if (count == 0) throw input_error("There is no forecast to learn from: no training row has a later one.");
  if (has_held_out_ && count_rows(comm, held_out_) == 0)
    throw input_error(
        "Too few rows are held out for early stopping. Turn it off with [[early-stopping-rounds 0]].");
  const std::size_t lookback = pipeline.candidate.traits().lookback;
  RowMask whole = rows_;
  for (std::size_t row = 0; row < whole.size(); ++row)
    whole[row] = design_.windows[row].length() == lookback ? whole[row] : 0;
  // Before a signal's first value, the window holds its training mean instead.
  for (std::size_t signal = 0; signal < examples_.labels.size(); ++signal) {
    const Buffer<double> held = lined_up_->to_steps(held_values(pipeline.problem, table, signal));
    for (std::size_t row = 0; row < whole.size(); ++row)
      whole[row] = is_missing(held[design_.windows[row].first]) ? 0 : whole[row];
  }
  if (5 * count_rows(comm, whole) < 4 * count ||
      longest_forecast(comm, whole) < longest_forecast(comm, rows_))
    return true;
  rows_ = whole;
  return false;
}

Predictions predict_from_windows(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                                 const Table& table, std::span<const std::size_t> rows) {
  return compute_from_windows(comm, pipeline, problem, table, rows, [&](const Design& design) {
    Predictions predictions = pipeline.model->predict(design, nullptr);
    check_outputs(pipeline, design.windows.size(), predictions);
    return predictions;
  });
}

Predictions compute_from_windows(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                                 const Table& table, std::span<const std::size_t> rows,
                                 const std::function<Predictions(const Design&)>& compute) {
  const std::unique_ptr<LinedUpRows> lined_up = line_up(comm, pipeline, problem, table);
  const Design design = windowed_design(pipeline, *lined_up, pipeline.features.apply(table));
  Buffer<double> identities(table.share.rows, kMissing);
  for (const std::size_t row : rows)
    identities[row] = static_cast<double>(table.share.first_row + static_cast<std::int64_t>(row));
  identities = lined_up->arrange(identities);
  std::vector<RowWindow> windows;
  for (std::size_t row = 0; row < identities.size(); ++row) {
    if (!is_missing(identities[row])) windows.push_back(design.windows[row]);
  }
  std::erase_if(identities, is_missing);

  Predictions predictions = compute(design.with_windows(windows));
  const Series in_input_order(comm, Buffer<double>(windows.size(), 0.0), 1, identities);
  const Share sorted = Share::holding(in_input_order.rows(), comm);
  for (Buffer<double>& output : predictions)
    output = fetch_share(comm, in_input_order.arrange(output), sorted, Share::of(sorted.total_rows, comm));
  return predictions;
}

}  // namespace wearcast
