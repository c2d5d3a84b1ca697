#include "wearcast/dataset/sampling_rate.hpp"
#include "wearcast/core/message.hpp"

#include <algorithm>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/features/variable.hpp"

namespace wearcast {
namespace {

/// A window that is a quarter longer or shorter changes little.
constexpr double kStepTolerance = 1.25;
constexpr std::int64_t kSampledSteps = 50000;
/// Fewer say too little of a tool whose rows come at irregular times.
constexpr std::size_t kFewestToolSteps = 2 * kRowsPerStep + 1;
constexpr std::size_t kManySteps = 50;

struct SampledSteps {
  /// Ascending.
  std::vector<double> all;
  /// The steps of one tool that has enough rows.
  struct Tool {
    std::size_t number;
    double median;
    /// A fifth of its steps are shorter, if it has many. Breaks only make steps longer, so this is no chance.
    double low;
  };
  std::vector<Tool> tools;

  double quantile(double share) const {
    return all[static_cast<std::size_t>(share * static_cast<double>(all.size()))];
  }
};

SampledSteps sample_steps(const Communicator& comm, const Timeline& timeline) {
  if (!timeline.order) return {};
  const Buffer<double> spans = steps_by_tool(timeline.series(comm), *timeline.order, kRowsPerStep);
  RowMask known(spans.size());
  std::ranges::transform(spans, known.begin(), [](double span) { return is_missing(span) ? 0 : 1; });
  const std::vector<std::size_t> rows =
      sample_rows(comm, Share::holding(spans.size(), comm), known, kSampledSteps);
  const std::vector<double> tools = gather_rows(comm, timeline.tools.values, rows);
  const std::vector<std::int64_t> counts =
      count_codes(comm, timeline.tools.values, known, timeline.tools.levels.size());

  SampledSteps sampled{gather_rows(comm, spans, rows)};
  std::vector<std::vector<double>> by_tool(counts.size());
  for (std::size_t i = 0; i < tools.size(); ++i)
    by_tool[static_cast<std::size_t>(tools[i])].push_back(sampled.all[i] /= kRowsPerStep);
  for (std::size_t tool = 0; tool < by_tool.size(); ++tool) {
    std::vector<double>& steps = by_tool[tool];
    if (steps.size() < 5 || std::cmp_less(counts[tool], kFewestToolSteps)) continue;
    sort_present(steps);
    sampled.tools.push_back(
        {tool, steps[steps.size() / 2], steps[steps.size() / (steps.size() >= kManySteps ? 5 : 2)]});
  }
  sort_present(sampled.all);
  return sampled;
}

}  // namespace

int SamplingSteps::compare(double step) const {
  return step < least / kStepTolerance ? -1 : step > most * kStepTolerance ? 1 : 0;
}

Error SamplingSteps::refusal(const std::string& subject, const std::string& order, double step) const {
  return input_error(
      "The rows of {} are {:.4g} apart in \"{}\", and the training rows were {:.4g} apart, so the history "
      "terms would cover another length of time. {}add [[resample none]] if \"{}\" only has another unit.",
      subject, step, order, usual,
      usual > 0 ? message("Add [[resample {:.6g}]] to take the rows at the training rate, or ", usual)
                : message("Train again with [[resample]], or "),
      order);
}

std::optional<SamplingSteps> measure_sampling(const Communicator& comm, const Timeline& timeline) {
  const SampledSteps sampled = sample_steps(comm, timeline);
  if (sampled.all.empty()) return std::nullopt;
  SamplingSteps steps{sampled.quantile(0.5), sampled.quantile(0.05), sampled.quantile(0.95)};
  for (const auto& [tool, median, low] : sampled.tools) {
    steps.least = std::min(steps.least, low);
    steps.most = std::max(steps.most, median);
  }
  return steps;
}

void check_sampling(const Communicator& comm, const SamplingSteps& trained, const Timeline& timeline,
                    const std::string& order) {
  const SampledSteps sampled = sample_steps(comm, timeline);
  if (!sampled.all.empty() && trained.compare(sampled.quantile(0.5)) != 0)
    throw trained.refusal("this data", order, sampled.quantile(0.5));
  for (const auto& [tool, median, low] : sampled.tools) {
    if (trained.compare(median) != 0)
      throw trained.refusal("tool " + timeline.tools.levels[tool], order, median);
    if (trained.compare(low) < 0)
      throw trained.refusal("a part of tool " + timeline.tools.levels[tool], order, low);
  }
}

}  // namespace wearcast
