#include "wearcast/diagnostics/sample_predictions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "wearcast/core/bytes.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {
namespace {

/// Closer together at first, where the loss falls fastest.
std::set<std::size_t> rounds_to_watch(std::size_t most) {
  constexpr std::size_t kPoints = 12;
  std::set<std::size_t> rounds{1};
  for (std::size_t i = 1; i <= kPoints; ++i)
    rounds.insert(std::max<std::size_t>(1, most * i * i / (kPoints * kPoints)));
  return rounds;
}

RoundLoss::Sum loss_of(const ReportSample& probe, const Predictions& predictions, const RowMask& rows,
                       bool has_classes) {
  const Labels& labels = probe.labels;
  RoundLoss::Sum sum;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if ((rows[row] & probe.sampled[row] & labels.failed[row]) == 0) continue;
    const double label = labels.values[row];
    const double error = predictions[0][row] - label;
    const double weight = labels.weights ? (*labels.weights)[row] : 1;
    const double chance =
        predictions.size() > 1 ? predictions[static_cast<std::size_t>(label)][row] : 1 - std::abs(error);
    sum.loss += weight * (has_classes ? -portable_log(std::max(chance, 1e-15)) : error * error);
    sum.weight += weight;
  }
  return sum;
}

double training_score(const ReportSample& probe, const RowMask& rows, const Pipeline& pipeline,
                      const Predictions& predictions, Scoring scoring, const Metric& metric) {
  // A sum over rows cannot be set beside that of other rows.
  if (metric.name == "phm08") return kMissing;
  if (metric.name == "rmse" || metric.name == "log_loss") {
    const auto [loss, weight] = loss_of(probe, predictions, rows, metric.name == "log_loss");
    return metric.name == "rmse" ? std::sqrt(loss / weight) : loss / weight;
  }
  if (metric.name != "concordance") scoring.concordance_rows = 0;
  const Errors errors =
      measure_errors(Communicator::self(), {pipeline.problem, probe.table, probe.labels}, predictions,
                     pipeline.candidate.parameters, both(rows, probe.sampled), scoring);
  return errors.finite() ? errors.metrics(scoring)[metric.name] : kMissing;
}

/// Of equal ones, the first row's.
void keep_extremes(Miss miss, std::vector<Miss>& extremes) {
  const auto error = [](const Miss& own) { return own.prediction - own.label; };
  if (extremes.empty()) extremes.assign(2, miss);
  if (error(miss) < error(extremes[0])) extremes[0] = miss;
  if (error(miss) > error(extremes[1])) extremes[1] = miss;
}

}  // namespace

void SamplePredictions::append_to(std::string& bytes) const {
  put<double>(bytes, {&training_score, 1});
  put<double>(bytes, predictions);
  put<Miss>(bytes, misses);
  put<ToolSums>(bytes, tools);
  put<RoundLoss>(bytes, rounds);
}

SamplePredictions SamplePredictions::take_from(std::string_view& bytes) {
  return {take<std::vector<double>>(bytes).at(0), take<std::vector<double>>(bytes),
          take<std::vector<Miss>>(bytes), take<std::vector<ToolSums>>(bytes),
          take<std::vector<RoundLoss>>(bytes)};
}

SamplePredictions glimpse_of(const ReportSample& probe, const ProbeRows& rows, const Pipeline& pipeline,
                             const Predictions& predictions, const Scoring& scoring, const Metric* metric) {
  SamplePredictions glimpse;
  if (metric != nullptr)
    glimpse.training_score = training_score(probe, rows.training, pipeline, predictions, scoring, *metric);
  for (std::size_t row = 0; row < rows.held_out.size() && pipeline.problem.class_count() == 0; ++row) {
    if (rows.held_out[row] != 0) glimpse.predictions.push_back(predictions[0][row]);
  }
  return glimpse;
}

std::vector<SamplePredictions> glimpse_probe(const ReportSample& probe, const ProbeRows& rows,
                                             const Pipeline& pipeline,
                                             std::span<const std::size_t> tree_counts, const Scoring& scoring,
                                             const Metric* metric) {
  const bool has_classes = pipeline.problem.class_count() > 0;
  std::vector<SamplePredictions> glimpses;
  const auto add = [&](const Predictions& predictions) {
    glimpses.push_back(glimpse_of(probe, rows, pipeline, predictions, scoring, metric));
  };
  const auto* ensemble = std::get_if<Ensemble>(&pipeline.learned);
  if (ensemble == nullptr) {
    add(predict(pipeline, probe.table));
    return glimpses;
  }
  std::set<std::size_t> limits =
      ensemble->averaged ? std::set<std::size_t>() : rounds_to_watch(tree_counts.back());
  limits.insert(tree_counts.begin(), tree_counts.end());
  std::vector<RoundLoss> rounds;
  auto next = limits.begin();
  predict_stages(pipeline, probe.table, nullptr, std::vector(limits.begin(), limits.end()),
                 [&](const Predictions& predictions) {
                   const std::size_t limit = *next++;
                   for (auto equal = std::ranges::count(tree_counts, limit); equal > 0; --equal)
                     add(predictions);
                   if (ensemble->averaged) return;
                   rounds.push_back({static_cast<std::int64_t>(limit),
                                     loss_of(probe, predictions, rows.training, has_classes),
                                     loss_of(probe, predictions, rows.held_out, has_classes)});
                 });
  for (SamplePredictions& glimpse : glimpses) glimpse.rounds = rounds;
  return glimpses;
}

void glimpse_rows(const Communicator& comm, const ScoredRows& scored, const Predictions& predictions,
                  const Parameters& parameters, const Errors& errors, SamplePredictions& glimpse) {
  if (errors.sums.rows == 0 || !errors.finite()) return;
  const Labels& labels = scored.data.labels;
  const std::span<const std::string> classes = scored.data.problem.class_names();
  const Buffer<double> chosen =
      classes.empty() ? Buffer<double>() : choose_classes(predictions, parameters, classes);
  const Spread& all = errors.sums.error;
  // The totals of all tools bound each one's, as fixed-point sums need.
  const double weight = errors.sums.label.weight;
  const double unit =
      classes.empty() ? std::max(std::sqrt(all.squares / weight + all.mean * all.mean), 1e-150) : 1;
  const std::array units{weight, weight * unit, weight * unit * unit};
  const std::size_t tools = scored.tool_count <= kMostScoredTools ? scored.tool_count : 0;
  FixedPointSums sums(3 * tools);
  std::vector<Miss> extremes;
  for_each_block(scored.rows.size(), [&](RowRange block) {
    if (std::memchr(&scored.rows[block.first], 1, block.count) == nullptr) return;
    const std::size_t end = block.first + block.count;
    for (std::size_t row = block.first; row < end;) {
      const double tool = scored.tools[row];
      std::array<double, 3> run{};
      for (const std::size_t first = row; row < end && (row == first || scored.tools[row] == tool); ++row) {
        if ((scored.rows[row] & labels.failed[row]) == 0) continue;
        const double label = labels.values[row];
        const double error = classes.empty() ? predictions[0][row] - label : chosen[row] != label ? 1 : 0;
        const double own = labels.weights ? (*labels.weights)[row] : 1;
        run = {run[0] + own, run[1] + own * error, run[2] + own * error * error};
        if (classes.empty()) keep_extremes({label, predictions[0][row]}, extremes);
      }
      for (std::size_t k = 0; k < 3 && run[0] > 0 && tools > 0; ++k)
        sums.add(3 * static_cast<std::size_t>(tool) + k,
                 run[k] == 0 ? 0 : std::clamp(run[k] / units[k], -1.0, 1.0));
    }
  });
  for (const Miss& miss : comm.concatenate(extremes)) keep_extremes(miss, glimpse.misses);
  sums.reduce(comm);
  for (std::size_t tool = 0; tool < tools; ++tool) {
    const auto sum = [&](std::size_t k) { return sums.value(3 * tool + k) * units[k]; };
    if (sum(0) > 0) glimpse.tools.push_back({static_cast<std::int64_t>(tool), sum(0), sum(1), sum(2)});
  }
}

void add_predictions(const SamplePredictions& glimpse, const RowMask& held_out, FitDiagnostics& evidence) {
  evidence.predictions.resize(held_out.size(), kMissing);
  auto next = glimpse.predictions.begin();
  for (std::size_t row = 0; row < held_out.size() && next != glimpse.predictions.end(); ++row) {
    if (held_out[row] != 0) evidence.predictions[row] = *next++;
  }
}

void add_glimpse(const SamplePredictions& glimpse, const RowMask& held_out, FitDiagnostics& evidence) {
  add_predictions(glimpse, held_out, evidence);
  evidence.misses.insert(evidence.misses.end(), glimpse.misses.begin(), glimpse.misses.end());
  evidence.tools.insert(evidence.tools.end(), glimpse.tools.begin(), glimpse.tools.end());
  evidence.rounds.resize(glimpse.rounds.size());
  for (std::size_t i = 0; i < glimpse.rounds.size(); ++i) {
    evidence.rounds[i].rounds = glimpse.rounds[i].rounds;
    for (const auto side : {&RoundLoss::training, &RoundLoss::held_out}) {
      (evidence.rounds[i].*side).loss += (glimpse.rounds[i].*side).loss;
      (evidence.rounds[i].*side).weight += (glimpse.rounds[i].*side).weight;
    }
  }
}

}  // namespace wearcast
