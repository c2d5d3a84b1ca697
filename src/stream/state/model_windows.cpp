#include "state/model_windows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "wearcast/core/random.hpp"

namespace wearcast::stream {
namespace {

std::uint64_t signature_of_steps(const FeatureMap& map, std::size_t lookback) {
  std::string text =
      fmt::format("{} {} {} {}", lookback, map.normalizes, map.components.means, map.components.loadings);
  for (const Feature& feature : map.features()) text += feature.name;
  for (const FittedTerm& term : map.terms) {
    for (const FeatureSteps& steps : term.steps) {
      text += fmt::format(" {} {} {}", steps.fill, steps.offset, steps.factor);
      if (steps.clips()) text += fmt::format(" {} {}", steps.least, steps.most);
    }
  }
  return hash_text(text);
}

}  // namespace

ModelWindows::ModelWindows(const Pipeline& pipeline)
    : pipeline_(pipeline),
      features_(pipeline.features.features()),
      lookback_(pipeline.candidate.traits().lookback),
      signature_(signature_of_steps(pipeline.features, lookback_)) {}

bool ModelWindows::suits(const RecentSteps& recent) const {
  const std::size_t width = features_.size();
  const bool resamples = pipeline_.problem.resample > 0 && !recent.steps.empty();
  return recent.steps.size() % width == 0 && recent.latest_row.size() == (resamples ? width : 0);
}

void ModelWindows::add(std::shared_ptr<RecentSteps> recent, NewSteps steps) {
  steps.count = std::min(steps.count, static_cast<double>(lookback_));
  rows_.push_back({std::move(recent), steps});
}

Design ModelWindows::finish(const Table& batch) {
  const std::size_t width = features_.size();
  const std::shared_ptr<const StepFeatures> by_row = features_by_step(pipeline_.features.apply(batch));
  // Each row's step among those of its own tool.
  std::vector<std::size_t> lasts(rows_.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    RecentSteps& recent = *rows_[row].recent;
    const std::span<const double> own(by_row->at(row), width);
    // A window starts with a row's own step, even if the tool's grid began earlier.
    const NewSteps added = recent.steps.empty() ? NewSteps{1, true} : rows_[row].steps;
    added.for_each(std::span<const double>(recent.latest_row), own, [&](std::span<const double> step) {
      recent.steps.insert(recent.steps.end(), step.begin(), step.end());
    });
    if (pipeline_.problem.resample > 0) recent.latest_row.assign(own.begin(), own.end());
    lasts[row] = recent.steps.size() / width - 1;
  }

  const auto steps = std::make_shared<StepFeatures>(StepFeatures{width});
  std::unordered_map<const RecentSteps*, std::size_t> starts;
  windows_.resize(rows_.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    std::vector<double>& recent = rows_[row].recent->steps;
    const auto [start, is_new] = starts.try_emplace(rows_[row].recent.get(), steps->values.size() / width);
    if (is_new) {
      steps->values.insert(steps->values.end(), recent.begin(), recent.end());
      recent =
          std::vector(recent.end() - static_cast<std::ptrdiff_t>(std::min(recent.size(), lookback_ * width)),
                      recent.end());
    }
    const auto last = static_cast<std::uint32_t>(start->second + lasts[row]);
    windows_[row] = {last - static_cast<std::uint32_t>(std::min(lasts[row], lookback_ - 1)), last, last + 1};
  }
  rows_.clear();
  return {.share = batch.share, .features = features_, .steps = steps, .windows = windows_};
}

}  // namespace wearcast::stream
