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
  archive(trace.signal, trace.place, trace.past, trace.truth, trace.forecast);
}

std::vector<ForecastTrace> read_traces(std::string_view bytes) {
  std::vector<ForecastTrace> traces;
  for (ByteReader reader{bytes}; !reader.bytes.empty();) transfer_trace(reader, traces.emplace_back());
  return traces;
}

/// Collective. The forecasts from a few evenly spread rows.
std::vector<ForecastTrace> trace_forecasts(const Communicator& comm, const Dataset& data,
                                           const SampledForecasts& sample) {
  const Examples& examples = sample.examples();
  const Roles& roles = data.problem.roles;
  const Column* order = data.table.find(roles.order);
  const Buffer<double> tools = sample.lined_up().arrange(data.labels.tools.values);
  const Buffer<double> times = order != nullptr ? sample.lined_up().arrange(order->values) : Buffer<double>();
  const Share own = Share::holding(sample.rows().size(), comm);
  std::string bytes;
  for (std::int64_t k = 0; k < std::min(kTracedOrigins, own.total_rows); ++k) {
    const std::int64_t position =
        (2 * k + 1) * own.total_rows / (2 * std::min(kTracedOrigins, own.total_rows));
    if (position < own.first_row || position >= own.end_row()) continue;
    const std::size_t row = sample.rows()[static_cast<std::size_t>(position - own.first_row)];
    const RowWindow& window = examples.design.windows[row];
    const Predictions predictions = sample.predict({&row, 1});
    const std::string place =
        (data.labels.tools.levels.size() > 1
             ? (roles.group.empty() ? "" : "tool ") + data.labels.tools.spell(tools[row]) + ", "
             : "") +
        (order != nullptr
             ? order->name + ' ' + order->spell(times[row])
             : fmt::format("row {}", examples.design.share.first_row + static_cast<std::int64_t>(row) + 1));
    for (std::size_t signal = 0; signal < std::min(kTracedSignals, examples.labels.size()); ++signal) {
      ForecastTrace trace{signal, place};
      for (std::size_t back = std::min(window.length(), std::max<std::size_t>(24, examples.horizon));
           back-- > 0;)
        trace.past.push_back(examples.design.steps->at(window.before(back))[signal]);
      for (std::size_t step = 0; step < examples.horizon; ++step) {
        trace.truth.push_back(examples.target(row, signal, step + 1));
        trace.forecast.push_back(predictions[signal * examples.horizon + step][0]);
      }
      transfer_trace(ByteWriter{bytes}, trace);
    }
  }
  const std::vector<char> all = comm.concatenate(std::span<const char>(bytes));
  return read_traces({all.data(), all.size()});
}

}  // namespace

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
  traces.insert(traces.end(), other.traces.begin(), other.traces.end());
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
  sample.for_each_sampled_block([&](std::span<const std::size_t> own, const Predictions& predictions) {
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
                        .traces = trace_forecasts(comm, data, sample)};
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
