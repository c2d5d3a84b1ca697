#include <algorithm>

#include "wearcast/selection/metrics.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kCensoringSample = 100000;
// The longest lives rest on few rows, and unbounded weights would let one of them decide.
constexpr double kLargestWeight = 20;

/// The times at which all were last seen, and those of the censored ones.
using Sightings = std::pair<std::vector<double>, std::vector<double>>;

Sightings of_rows(const Communicator& comm, const Share& share, const Labels& labels, const RowMask& rows) {
  std::vector<std::size_t> sample = sample_rows(comm, share, rows, kCensoringSample);
  std::vector<double> all = gather_rows(comm, labels.values, sample);
  std::erase_if(sample, [&](std::size_t row) { return labels.failed[row] != 0; });
  return {std::move(all), gather_rows(comm, labels.values, sample)};
}

Sightings of_tools(const Communicator& comm, const Course& course, const RowMask& rows) {
  const auto count =
      static_cast<std::size_t>(comm.max(course.tools.empty() ? 0 : std::ranges::max(course.tools))) + 1;
  Sightings found{std::vector<double>(count, -1), std::vector<double>(count, -1)};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const auto tool = static_cast<std::size_t>(course.tools[row]);
    found.first[tool] = std::max(found.first[tool], course.ages[row] + course.lives[row]);
    if (course.events[row] == 0) found.second[tool] = found.first[tool];
  }
  for (std::vector<double>* times : {&found.first, &found.second}) {
    comm.max(*times);
    std::erase(*times, -1);
  }
  return found;
}

}  // namespace

CensoringWeights::CensoringWeights(const Communicator& comm, const Share& share, const Labels& labels,
                                   const RowMask& rows) {
  const RowMask labelled = both(rows, labels.present);
  auto [all, censored] =
      labels.course ? of_tools(comm, *labels.course, labelled) : of_rows(comm, share, labels, labelled);
  sort_present(all);
  sort_present(censored);

  double uncensored = 1;
  for (auto next = censored.begin(); next != censored.end();) {
    const double time = *next;
    const auto after = std::upper_bound(next, censored.end(), time);
    const auto leaving = static_cast<double>(after - next);
    // Failures at this very time count as coming first.
    const auto staying = static_cast<double>(all.end() - std::ranges::upper_bound(all, time));
    uncensored *= staying / (staying + leaving);
    times_.push_back(time);
    weights_.push_back(1 / std::max(uncensored, 1 / kLargestWeight));
    next = after;
  }
}

double CensoringWeights::of(double life) const {
  const auto earlier = static_cast<std::size_t>(std::ranges::lower_bound(times_, life) - times_.begin());
  return earlier == 0 ? 1 : weights_[earlier - 1];
}

}  // namespace wearcast
