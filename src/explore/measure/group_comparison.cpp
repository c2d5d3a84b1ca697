#include "wearcast/explore/group_comparison.hpp"

#include <cmath>
#include <set>

#include "measure/by_group.hpp"
#include "wearcast/dataset/name_words.hpp"

namespace wearcast {
namespace {

constexpr std::size_t kMostBoxes = 12;
/// With fewer rows, a group's mean and spread are too uncertain.
constexpr std::int64_t kFewestMachineRows = 20;
/// Five standard deviations of normal values, in median absolute deviations.
constexpr double kFarDeviations = 5 * 1.4826;
constexpr double kNoisyRatio = 5;

void add_anomalies(const Communicator& comm, const Column& groups, std::span<const std::int64_t> sizes,
                   const Signal& signal, std::vector<Anomaly>& anomalies) {
  const ColumnSummary& summary = *signal.summary;
  // The number of a workpiece or a batch is no reading.
  if (summary.is_whole && NameWords(summary.name).has({"id", "index", "number", "no", "nr", "serial"}))
    return;
  const auto position = [&](std::size_t row) { return summary.position_of(signal.values[row]); };
  std::vector<double> means = means_by_group(comm, groups.values, sizes, position);
  std::vector<double> spreads = means_by_group(comm, groups.values, sizes, [&](std::size_t row) {
    const double away = position(row) - of_row(means, groups, row);
    return away * away;
  });
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    spreads[group] = std::sqrt(spreads[group]);
    if (sizes[group] < kFewestMachineRows) means[group] = spreads[group] = kMissing;
  }
  if (std::ssize(means) - std::ranges::count_if(means, is_missing) < 3) return;
  const double usual = median_of(means);
  const double usual_spread = median_of(spreads);
  // A setting, which is constant in a group, differs on purpose.
  if (usual_spread < 1e-9) return;
  std::vector<double> distances = means;
  for (double& distance : distances) distance = std::abs(distance - usual);
  const double far = std::max(kFarDeviations * median_of(distances), usual_spread);
  // Among a few groups that differ anyway, an anomaly is further from the rest than they are from each other.
  std::vector<double> sorted_means = means;
  sort_present(sorted_means);
  const auto stands_apart = [&](double mean) {
    const double second = sorted_means[sorted_means.size() - 2];
    return mean - second > std::max(second - sorted_means.front(), usual_spread) ||
           sorted_means[1] - mean > std::max(sorted_means.back() - sorted_means[1], usual_spread);
  };
  std::vector<double> sorted_spreads = spreads;
  sort_present(sorted_spreads);
  const double too_noisy = kNoisyRatio * sorted_spreads[(sorted_spreads.size() - 1) * 3 / 4];
  const auto is_stuck = [&](double spread) { return spread < 1e-5 * usual_spread && !summary.is_flag(); };
  // A coarse sensor rests on one value in many groups.
  const bool few_stuck =
      std::ranges::count_if(spreads, is_stuck) <= std::max<std::int64_t>(1, std::ssize(sorted_means) / 5);
  // If a signal mostly rests on one value, its mean only reflects a few rare rows.
  const bool has_spread = summary.box.q25 < summary.box.q75 || summary.is_flag();
  const auto level = [&](double share) { return std::lerp(summary.box.minimum, summary.box.maximum, share); };
  const auto size = [&](double share) { return share * summary.box.maximum - share * summary.box.minimum; };
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    if (few_stuck && is_stuck(spreads[group])) {
      anomalies.push_back({Anomaly::Kind::stuck, group, summary.name, level(means[group]), level(usual)});
    } else if (has_spread && (distances[group] > far || stands_apart(means[group]))) {
      anomalies.push_back({Anomaly::Kind::level, group, summary.name, level(means[group]), level(usual)});
    } else if (spreads[group] > std::max(too_noisy, kNoisyRatio * usual_spread)) {
      anomalies.push_back(
          {Anomaly::Kind::noisy, group, summary.name, size(spreads[group]), size(usual_spread)});
    }
  }
}

}  // namespace

std::vector<Anomaly> find_anomalies(const Communicator& comm, const Column& groups,
                                    std::span<const Signal> signals) {
  std::vector<Anomaly> anomalies;
  if (groups.levels.size() < 3) return anomalies;
  const std::vector<std::int64_t> sizes = group_sizes(comm, groups);
  for (const Signal& signal : signals) add_anomalies(comm, groups, sizes, signal, anomalies);
  std::ranges::stable_sort(anomalies, {}, &Anomaly::group);
  return anomalies;
}

GroupBoxes boxes_by_group(const Communicator& comm, const Column& groups, std::span<const Signal> signals,
                          std::span<const Anomaly> anomalies) {
  const std::vector<std::size_t> all = groups_in_order(comm, groups);
  std::set<std::size_t> chosen;
  for (const Anomaly& anomaly : anomalies) {
    if (chosen.size() < kMostBoxes / 2) chosen.insert(anomaly.group);
  }
  std::vector<std::size_t> others = all;
  std::erase_if(others, [&](std::size_t group) { return chosen.contains(group); });
  for (const std::size_t group : evenly_spaced(others, kMostBoxes - chosen.size())) chosen.insert(group);

  GroupBoxes result{groups.name, all.size()};
  // Groups that are not drawn get a slot past the end.
  std::vector<std::size_t> slots(groups.levels.size(), chosen.size());
  for (const std::size_t group : all) {
    if (!chosen.contains(group)) continue;
    slots[group] = result.names.size();
    result.names.push_back(groups.levels[group]);
  }
  std::vector<std::vector<double>> sets(chosen.size());
  for (const Signal& signal : signals) {
    for (std::vector<double>& set : sets) set.clear();
    for (std::size_t row = 0; row < signal.values.size(); ++row) {
      if (is_missing(groups.values[row])) continue;
      const std::size_t slot = slots[static_cast<std::size_t>(groups.values[row])];
      if (slot < sets.size()) sets[slot].push_back(signal.values[row]);
    }
    std::ranges::for_each(sets, sort_present);
    result.boxes.push_back(boxes_of(comm, sets));
  }
  return result;
}

}  // namespace wearcast
