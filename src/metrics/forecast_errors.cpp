#include "wearcast/metrics/forecast_errors.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/bytes.hpp"
#include "wearcast/core/exact_sum.hpp"
#include "wearcast/pipeline/windows.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kTracedOrigins = 3;
constexpr std::size_t kTracedSignals = 4;

/// The forecasts from a sample of rows. It refers to the pipeline.
class SampledForecasts {
 public:
  /// Collective.
  SampledForecasts(const Communicator& comm, const Dataset& data, const Pipeline& pipeline,
                   const RowMask& rows, std::int64_t most_rows)
      : windowed_(comm, pipeline, data, {pipeline.features.apply(data.table), {}, rows, data.labels.weights}),
        predict_(pipeline.model->predictor({.features = pipeline.features.features()})),
        rows_(sample_rows(comm, examples().design.share, examples().rows, most_rows)) {}

  const Examples& examples() const { return windowed_.examples(); }
  const LinedUpRows& lined_up() const { return windowed_.lined_up(); }
  const std::vector<std::size_t>& rows() const { return rows_; }

  Predictions predict(std::span<const std::size_t> rows) const {
    std::vector<RowWindow> windows(rows.size());
    std::ranges::transform(rows, windows.begin(),
                           [&](std::size_t row) { return examples().design.windows[row]; });
    return predict_(examples().design.with_windows(windows));
  }

  double error(std::size_t row, std::size_t output, double prediction) const {
    const double truth = examples().target(row, output / examples().horizon, output % examples().horizon + 1);
    // A forecast without a value must not pass for a target without one.
    return is_missing(prediction) && !is_missing(truth) ? std::numeric_limits<double>::infinity()
                                                        : truth - prediction;
  }

  /// Calls `visit(rows, their predictions)` for the sampled rows of each block.
  template <class Visit>
  void for_each_sampled_block(Visit visit) const {
    for (auto first = rows_.begin(); first != rows_.end();) {
      const auto end = std::lower_bound(first, rows_.end(), (*first / kBlockRows + 1) * kBlockRows);
      visit(std::span(first, end), predict({first, end}));
      first = end;
    }
  }

 private:
  WindowedExamples windowed_;
  Model::Predictor predict_;
  std::vector<std::size_t> rows_;
};

void transfer_trace(auto&& archive, auto& trace) {
  archive(trace.signal, trace.place, trace.past, trace.truth, trace.forecast, trace.is_worst);
}

std::vector<ForecastTrace> read_traces(std::string_view bytes) {
  std::vector<ForecastTrace> traces;
  for (ByteReader reader{bytes}; !reader.bytes.empty();) transfer_trace(reader, traces.emplace_back());
  return traces;
}

/// Of this rank's forecasts of one signal, the first with the largest sum of squared errors.
struct WorstForecast {
  std::size_t row = 0;
  double squares = 0;
};

/// `place` is left to the caller.
ForecastTrace trace_of(const SampledForecasts& sample, std::size_t row, std::size_t signal) {
  const Examples& examples = sample.examples();
  const RowWindow& window = examples.design.windows[row];
  const Predictions predictions = sample.predict({&row, 1});
  ForecastTrace trace{signal};
  for (std::size_t back = std::min(window.length(), std::max<std::size_t>(24, examples.horizon)); back-- > 0;)
    trace.past.push_back(examples.design.steps->at(window.before(back))[signal]);
  for (std::size_t step = 0; step < examples.horizon; ++step) {
    trace.truth.push_back(examples.target(row, signal, step + 1));
    trace.forecast.push_back(predictions[signal * examples.horizon + step][0]);
  }
  return trace;
}

/// Adds the trace, unless it is a worst one and its signal has an earlier one that is as bad.
void keep_trace(const ForecastTrace& trace, std::vector<ForecastTrace>& traces) {
  const auto rival = std::ranges::find_if(traces, [&](const ForecastTrace& other) {
    return trace.is_worst && other.is_worst && other.signal == trace.signal;
  });
  if (rival == traces.end()) {
    traces.push_back(trace);
  } else if (trace.squared_error() > rival->squared_error()) {
    *rival = trace;
  }
}

/// Collective. For each signal in `worst`, the forecasts from a few evenly spread rows, and the worst of all.
std::vector<ForecastTrace> trace_forecasts(const Communicator& comm, const Dataset& data,
                                           const SampledForecasts& sample,
                                           std::span<const WorstForecast> worst) {
  const Roles& roles = data.problem.roles;
  const Column* order = data.table.find(roles.order);
  const Buffer<double> tools = sample.lined_up().arrange(data.labels.tools.values);
  const Buffer<double> times = order != nullptr ? sample.lined_up().arrange(order->values) : Buffer<double>();
  const std::int64_t first_row = sample.examples().design.share.first_row;
  std::string of_spread;
  std::string of_worst;
  const auto add = [&](std::size_t row, std::size_t signal, bool is_worst) {
    ForecastTrace trace = trace_of(sample, row, signal);
    trace.is_worst = is_worst;
    if (data.labels.tools.levels.size() > 1)
      trace.place = (roles.group.empty() ? "" : "tool ") + data.labels.tools.spell(tools[row]) + ", ";
    trace.place += order != nullptr ? order->name + ' ' + order->spell(times[row])
                                    : fmt::format("row {}", first_row + static_cast<std::int64_t>(row) + 1);
    transfer_trace(ByteWriter{is_worst ? of_worst : of_spread}, trace);
  };
  const Share own = Share::holding(sample.rows().size(), comm);
  const std::int64_t origins = std::min(kTracedOrigins, own.total_rows);
  for (std::int64_t k = 0; k < origins; ++k) {
    const std::int64_t position = (2 * k + 1) * own.total_rows / (2 * origins);
    if (position < own.first_row || position >= own.end_row()) continue;
    for (std::size_t signal = 0; signal < worst.size(); ++signal)
      add(sample.rows()[static_cast<std::size_t>(position - own.first_row)], signal, false);
  }
  for (std::size_t signal = 0; signal < worst.size(); ++signal) {
    if (worst[signal].squares > 0) add(worst[signal].row, signal, true);
  }
  std::vector<ForecastTrace> traces;
  for (const std::string* bytes : {&of_spread, &of_worst}) {
    const std::vector<char> all = comm.concatenate(std::span<const char>(*bytes));
    for (const ForecastTrace& trace : read_traces({all.data(), all.size()})) keep_trace(trace, traces);
  }
  // The order must not depend on which rank holds which row.
  std::ranges::stable_sort(traces, {}, &ForecastTrace::signal);
  return traces;
}

/// Updates `worst` from the forecasts of some rows.
void find_worst_forecasts(const SampledForecasts& sample, std::span<const std::size_t> rows,
                          const Predictions& predictions, std::span<WorstForecast> worst) {
  const std::size_t horizon = sample.examples().horizon;
  for (std::size_t signal = 0; signal < worst.size(); ++signal) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      double squares = 0;
      for (std::size_t output = signal * horizon; output < (signal + 1) * horizon; ++output) {
        const double error = sample.error(rows[i], output, predictions[output][i]);
        if (!is_missing(error)) squares += error * error;
      }
      if (squares > worst[signal].squares) worst[signal] = {rows[i], squares};
    }
  }
}

}  // namespace

double ForecastTrace::squared_error() const {
  double squares = 0;
  for (std::size_t step = 0; step < truth.size(); ++step) {
    const double error = truth[step] - forecast[step];
    if (!is_missing(error)) squares += error * error;
  }
  return squares;
}

void ForecastErrors::Sums::add(const Sums& other, double scale) {
  weight += other.weight;
  squares += other.squares / scale / scale;
  absolute += other.absolute / scale;
  covered += other.covered;
}

double ForecastErrors::Sums::rmse() const { return std::sqrt(squares / weight); }

ForecastErrors::Sums ForecastErrors::of_signal(std::size_t signal) const {
  Sums sums;
  for (const Sums& step : std::span(by_output).subspan(signal * horizon(), horizon())) sums.add(step);
  return sums;
}

ForecastErrors::Sums ForecastErrors::of_step(std::size_t step) const {
  Sums sums;
  for (std::size_t signal = 0; signal < scales.size(); ++signal)
    sums.add(by_output[signal * horizon() + step], scales[signal]);
  return sums;
}

ForecastErrors::Sums ForecastErrors::total() const {
  Sums sums;
  for (std::size_t signal = 0; signal < scales.size(); ++signal) sums.add(of_signal(signal), scales[signal]);
  return sums;
}

ForecastErrors& ForecastErrors::operator+=(const ForecastErrors& other) {
  if (by_output.empty()) return *this = other;
  rows += other.rows;
  for (std::size_t output = 0; output < by_output.size(); ++output)
    by_output[output].add(other.by_output[output]);
  for (const ForecastTrace& trace : other.traces) keep_trace(trace, traces);
  return *this;
}

void ForecastErrors::append_to(std::string& bytes) const {
  std::string of_traces;
  for (const ForecastTrace& trace : traces) transfer_trace(ByteWriter{of_traces}, trace);
  ByteWriter{bytes}(rows, scales, by_output, has_interval, of_traces);
}

ForecastErrors ForecastErrors::take_from(std::string_view& bytes) {
  ForecastErrors errors;
  std::string of_traces;
  ByteReader reader{bytes};
  reader(errors.rows, errors.scales, errors.by_output, errors.has_interval, of_traces);
  bytes = reader.bytes;
  errors.traces = read_traces(of_traces);
  return errors;
}

ForecastErrors measure_forecasts(const Communicator& comm, const Dataset& data, const Pipeline& pipeline,
                                 const RowMask& rows, std::vector<double> scales, std::int64_t most_rows) {
  const SampledForecasts sample(comm, data, pipeline, rows, most_rows);
  const OptionalColumn weights = sample.examples().weights;
  const std::optional<ForecastInterval>& interval = pipeline.forecast_interval;
  const std::size_t outputs = data.problem.outputs();
  std::vector<ExactSum> sums(4 * outputs);
  std::vector<WorstForecast> worst(std::min(kTracedSignals, sample.examples().labels.size()));
  sample.for_each_sampled_block([&](std::span<const std::size_t> own, const Predictions& predictions) {
    find_worst_forecasts(sample, own, predictions, worst);
    for (std::size_t output = 0; output < outputs; ++output) {
      ForecastErrors::Sums block;
      for (std::size_t i = 0; i < own.size(); ++i) {
        const double error = sample.error(own[i], output, predictions[output][i]);
        if (is_missing(error)) continue;
        const double weight = weights ? (*weights)[own[i]] : 1;
        const bool is_covered =
            interval && -interval->below[output] <= error && error <= interval->above[output];
        block.weight += weight;
        block.squares += weight * error * error;
        block.absolute += weight * std::abs(error);
        block.covered += is_covered ? weight : 0;
      }
      const std::array terms{block.weight, block.squares, block.absolute, block.covered};
      for (std::size_t k = 0; k < terms.size(); ++k) sums[4 * output + k].add(terms[k]);
    }
  });
  comm.sum(sums);
  ForecastErrors errors{.rows = comm.sum(std::ssize(sample.rows())),
                        .scales = std::move(scales),
                        .has_interval = interval.has_value(),
                        .traces = trace_forecasts(comm, data, sample, worst)};
  for (std::size_t k = 0; k < sums.size(); k += 4)
    errors.by_output.push_back(
        {sums[k].value(), sums[k + 1].value(), sums[k + 2].value(), sums[k + 3].value()});
  return errors;
}

std::vector<double> sample_forecast_errors(const Communicator& comm, const Dataset& data,
                                           const Pipeline& pipeline, const RowMask& rows,
                                           std::int64_t most_rows) {
  const SampledForecasts sample(comm, data, pipeline, rows, most_rows);
  std::vector<double> errors;
  sample.for_each_sampled_block([&](std::span<const std::size_t> own, const Predictions& predictions) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t output = 0; output < predictions.size(); ++output)
        errors.push_back(sample.error(own[i], output, predictions[output][i]));
    }
  });
  return comm.concatenate(errors);
}

ForecastBaselines measure_baselines(const Communicator& comm, const Dataset& data, const RowMask& training,
                                    const RowMask& rows, const std::vector<double>& scales,
                                    std::int64_t most_rows) {
  // The other inputs would only cost time.
  Problem of_signals = data.problem;
  of_signals.terms.features.resize(scales.size());
  const Dataset own{of_signals, data.table, data.labels};
  const auto measure = [&](const char* name) {
    const Family& family = family_named(name, Task::forecast);
    const Pipeline pipeline = fit_pipeline(comm, own, training, {&family, Parameters(family.parameters)});
    return measure_forecasts(comm, own, pipeline, rows, scales, most_rows);
  };
  return {measure(kLastValue), measure(kLastPeriod)};
}

}  // namespace wearcast
