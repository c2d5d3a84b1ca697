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

/// The rounds at which the loss is drawn. They are closer together at first, where the loss falls fastest.
std::set<std::size_t> rounds_to_watch(std::size_t most) {
  constexpr std::size_t kPoints = 12;
  std::set<std::size_t> rounds{1};
  for (std::size_t i = 1; i <= kPoints; ++i)
    rounds.insert(std::max<std::size_t>(1, most * i * i / (kPoints * kPoints)));
  return rounds;
}

RoundLoss::Sum loss_of(const ReportSample& sample, const Predictions& predictions, const RowMask& rows,
                       bool has_classes) {
  const Labels& labels = sample.labels;
  RoundLoss::Sum sum;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if ((rows[row] & sample.sampled[row] & labels.failed[row]) == 0) continue;
    const double label = labels.values[row];
    const double error = predictions[0][row] - label;
    const double weight = labels.weight(row);
    const double chance =
        predictions.size() > 1 ? predictions[static_cast<std::size_t>(label)][row] : 1 - std::abs(error);
    sum.loss += weight * (has_classes ? -portable_log(std::max(chance, 1e-15)) : error * error);
    sum.weight += weight;
  }
  return sum;
}

double training_score(const ReportSample& sample, const RowMask& rows, const Pipeline& pipeline,
                      const Predictions& predictions, Scoring scoring, const Metric& metric) {
  // A sum over rows cannot be set beside that of other rows.
  if (metric.name == "phm08") return kMissing;
  if (metric.name == "rmse" || metric.name == "log_loss") {
    const auto [loss, weight] = loss_of(sample, predictions, rows, metric.name == "log_loss");
    return metric.name == "rmse" ? std::sqrt(loss / weight) : loss / weight;
  }
  if (metric.name != "concordance") scoring.concordance_rows = 0;
  const Errors errors =
      measure_errors(Communicator::self(), {pipeline.problem, sample.table, sample.labels}, predictions,
                     pipeline.candidate.settings<ClassSettings>(), both(rows, sample.sampled), scoring);
  return errors.finite() ? errors.metrics(scoring)[metric.name] : kMissing;
}

/// Keeps the rows of the lowest and the highest error. Of equal ones, the first stays.
void keep_extremes(LabelledPrediction row, std::vector<LabelledPrediction>& extremes) {
  const auto error = [](const LabelledPrediction& own) { return own.prediction - own.label; };
  if (extremes.empty()) extremes.assign(2, row);
  if (error(row) < error(extremes[0])) extremes[0] = row;
  if (error(row) > error(extremes[1])) extremes[1] = row;
}

}  // namespace

void SamplePredictions::append_to(std::string& bytes) const {
  put<double>(bytes, {&training_score, 1});
  put<double>(bytes, predictions);
  put<LabelledPrediction>(bytes, extremes);
  put<ToolSums>(bytes, tools);
  put<RoundLoss>(bytes, rounds);
}

SamplePredictions SamplePredictions::take_from(std::string_view& bytes) {
  return {take<std::vector<double>>(bytes).at(0), take<std::vector<double>>(bytes),
          take<std::vector<LabelledPrediction>>(bytes), take<std::vector<ToolSums>>(bytes),
          take<std::vector<RoundLoss>>(bytes)};
}

SamplePredictions SampleScorer::score(const Predictions& predictions) const {
  SamplePredictions scored;
  if (metric != nullptr)
    scored.training_score = training_score(sample, training, pipeline, predictions, scoring, *metric);
  for (std::size_t row = 0; row < held_out.size() && pipeline.problem.class_count() == 0; ++row) {
    if (held_out[row] != 0) scored.predictions.push_back(predictions[0][row]);
  }
  return scored;
}

std::vector<SamplePredictions> SampleScorer::score_stages(std::span<const std::size_t> limits) const {
  const bool has_classes = pipeline.problem.class_count() > 0;
  const bool by_round = pipeline.model->improves_by_round();
  std::set<std::size_t> stages = by_round ? rounds_to_watch(limits.back()) : std::set<std::size_t>();
  stages.insert(limits.begin(), limits.end());
  std::vector<SamplePredictions> scored;
  std::vector<RoundLoss> rounds;
  auto next = stages.begin();
  predict_stages(pipeline, sample.table, nullptr, std::vector(stages.begin(), stages.end()),
                 [&](const Predictions& predictions) {
                   const std::size_t limit = *next++;
                   for (auto equal = std::ranges::count(limits, limit); equal > 0; --equal)
                     scored.push_back(score(predictions));
                   if (!by_round) return;
                   rounds.push_back({static_cast<std::int64_t>(limit),
                                     loss_of(sample, predictions, training, has_classes),
                                     loss_of(sample, predictions, held_out, has_classes)});
                 });
  for (SamplePredictions& stage : scored) stage.rounds = rounds;
  return scored;
}

void SamplePredictions::add_row_errors(const Communicator& comm, const Dataset& data, const RowMask& rows,
                                       const Predictions& predicted, const ClassSettings& settings,
                                       const Errors& errors) {
  if (errors.sums.rows == 0 || !errors.finite()) return;
  const Labels& labels = data.labels;
  const std::span<const std::string> classes = data.problem.class_names();
  const Buffer<double> chosen =
      classes.empty() ? Buffer<double>() : choose_classes(predicted, settings, classes);
  const Spread& all = errors.sums.error;
  // The totals of all tools bound each one's, as fixed-point sums need.
  const double weight = errors.sums.label.weight;
  const double unit =
      classes.empty() ? std::max(std::sqrt(all.squares / weight + all.mean * all.mean), 1e-150) : 1;
  const std::array units{weight, weight * unit, weight * unit * unit};
  const std::size_t tool_count =
      labels.tools.levels.size() <= kMostScoredTools ? labels.tools.levels.size() : 0;
  FixedPointSums sums(3 * tool_count);
  std::vector<LabelledPrediction> own_extremes;
  for_each_block(rows.size(), [&](RowRange block) {
    if (std::memchr(&rows[block.first], 1, block.count) == nullptr) return;
    const std::size_t end = block.first + block.count;
    for (std::size_t row = block.first; row < end;) {
      const double tool = labels.tools.values[row];
      std::array<double, 3> run{};
      for (const std::size_t first = row; row < end && (row == first || labels.tools.values[row] == tool);
           ++row) {
        if ((rows[row] & labels.failed[row]) == 0) continue;
        const double label = labels.values[row];
        const double error = classes.empty() ? predicted[0][row] - label : chosen[row] != label ? 1 : 0;
        const double own = labels.weight(row);
        run = {run[0] + own, run[1] + own * error, run[2] + own * error * error};
        if (classes.empty()) keep_extremes({label, predicted[0][row]}, own_extremes);
      }
      for (std::size_t k = 0; k < 3 && run[0] > 0 && tool_count > 0; ++k)
        sums.add(3 * static_cast<std::size_t>(tool) + k,
                 run[k] == 0 ? 0 : std::clamp(run[k] / units[k], -1.0, 1.0));
    }
  });
  for (const LabelledPrediction& row : comm.concatenate(own_extremes)) keep_extremes(row, extremes);
  sums.reduce(comm);
  for (std::size_t tool = 0; tool < tool_count; ++tool) {
    const auto sum = [&](std::size_t k) { return sums.value(3 * tool + k) * units[k]; };
    if (sum(0) > 0) tools.push_back({static_cast<std::int64_t>(tool), sum(0), sum(1), sum(2)});
  }
}

void SamplePredictions::add_predictions_to(ModelDiagnostics& pooled, const RowMask& held_out) const {
  pooled.predictions.resize(held_out.size(), kMissing);
  auto next = predictions.begin();
  for (std::size_t row = 0; row < held_out.size() && next != predictions.end(); ++row) {
    if (held_out[row] != 0) pooled.predictions[row] = *next++;
  }
}

void SamplePredictions::add_to(ModelDiagnostics& pooled, const RowMask& held_out) const {
  add_predictions_to(pooled, held_out);
  pooled.extremes.insert(pooled.extremes.end(), extremes.begin(), extremes.end());
  pooled.tools.insert(pooled.tools.end(), tools.begin(), tools.end());
  pooled.worst_tool_rows.insert(pooled.worst_tool_rows.end(), worst_tool_rows.begin(), worst_tool_rows.end());
  pooled.rounds.resize(rounds.size());
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    pooled.rounds[i].rounds = rounds[i].rounds;
    for (const auto side : {&RoundLoss::training, &RoundLoss::held_out}) {
      (pooled.rounds[i].*side).loss += (rounds[i].*side).loss;
      (pooled.rounds[i].*side).weight += (rounds[i].*side).weight;
    }
  }
}

}  // namespace wearcast
