#include "measurement_pair.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace wearcast {
namespace {

using PairMember = double PairedRow::*;

double rising_share(std::span<const PairedRow> rows, PairMember value, std::size_t lag) {
  double rises = 0;
  double changes = 0;
  for (std::size_t i = lag; i < rows.size(); ++i) {
    if (rows[i].tool != rows[i - lag].tool) continue;
    rises += rows[i].*value > rows[i - lag].*value ? 1 : 0;
    changes += rows[i].*value != rows[i - lag].*value ? 1 : 0;
  }
  constexpr double kFewestChanges = 8;
  return changes < kFewestChanges ? 0.5 : rises / changes;
}

double mean_distance_from_neighbours(std::span<const PairedRow> rows, PairMember value) {
  std::vector<double> distances;
  for (std::size_t i = 2; i < rows.size(); ++i) {
    const PairedRow& before = rows[i - 2];
    const PairedRow& after = rows[i];
    if (before.tool != after.tool) continue;
    const double share =
        after.time > before.time ? (rows[i - 1].time - before.time) / (after.time - before.time) : 0.5;
    const double distance = rows[i - 1].*value - (before.*value + share * (after.*value - before.*value));
    if (std::isfinite(distance)) distances.push_back(std::abs(distance));
  }
  // The largest may be changes of tool that no column marks.
  std::ranges::sort(distances);
  distances.resize(distances.size() - distances.size() / 10);
  return std::accumulate(distances.begin(), distances.end(), 0.0) /
         static_cast<double>(std::max<std::size_t>(1, distances.size()));
}

/// Whether three in four steps have the same rate against the `clock` or, if that is null, the same size.
bool has_constant_rate(std::span<const PairedRow> rows, PairMember value, PairMember clock) {
  std::vector<double> rates;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double rate =
        (rows[i].*value - rows[i - 1].*value) / (clock != nullptr ? rows[i].*clock - rows[i - 1].*clock : 1);
    if (rows[i].tool == rows[i - 1].tool && std::isfinite(rate)) rates.push_back(rate);
  }
  if (rates.empty()) return false;
  std::ranges::sort(rates);
  const double usual = rates[rates.size() / 2];
  const auto is_usual = [&](double rate) { return std::abs(rate - usual) < 0.01 * std::abs(usual); };
  return 4 * std::ranges::count_if(rates, is_usual) >= 3 * std::ssize(rates);
}

void add_course(std::span<const PairedRow> rows, PairMember value, double rows_per_tool, Course& course) {
  course.rising_steps = rising_share(rows, value, 1);
  // Over a few rows, a slow rise shows through the noise.
  course.rising_stretches =
      rising_share(rows, value, static_cast<std::size_t>(std::clamp(rows_per_tool / 4, 1.0, 20.0)));
  course.roughness = mean_distance_from_neighbours(rows, value) / course.sd;
  course.is_clock = has_constant_rate(rows, value, &PairedRow::time) ||
                    has_constant_rate(rows, value, &PairedRow::position) ||
                    has_constant_rate(rows, value, nullptr);
}

bool is_rescaled_by_tool(std::span<const PairedRow> rows) {
  // Such columns are often saved with few digits.
  constexpr double kRoundingShare = 0.006;
  std::vector<double> factors;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end =
        std::find_if(first, rows.end(), [&](const PairedRow& row) { return row.tool != first->tool; });
    const PairedRow& largest = *std::ranges::max_element(first, end, {}, &PairedRow::measured);
    const double factor = largest.measured > 0 ? largest.other / largest.measured : 0;
    const auto fits = [&](const PairedRow& row) {
      return std::abs(row.other - factor * row.measured) <= kRoundingShare * std::abs(largest.other);
    };
    if (factor > 0 && !std::all_of(first, end, fits)) return false;
    if (factor > 0 && end - first > 2) factors.push_back(factor);
    first = end;
  }
  return factors.size() > 1 &&
         std::ranges::max(factors) > (1 + 2 * kRoundingShare) * std::ranges::min(factors);
}

}  // namespace

PairTraits moments_of_pair(std::span<const PairedRow> rows) {
  PairTraits pair;
  const auto count = static_cast<double>(rows.size());
  for (const PairedRow& row : rows) {
    // Relative to the first row, so that a constant has no spread at all.
    pair.measured.mean += (row.measured - rows[0].measured) / count;
    pair.other.mean += (row.other - rows[0].other) / count;
  }
  if (rows.empty()) return pair;
  pair.measured.mean += rows[0].measured;
  pair.other.mean += rows[0].other;
  double measured_variance = 0;
  double other_variance = 0;
  double covariance = 0;
  for (const PairedRow& row : rows) {
    const double y = row.measured - pair.measured.mean;
    const double x = row.other - pair.other.mean;
    measured_variance += y * y / count;
    other_variance += x * x / count;
    covariance += x * y / count;
  }
  if (!std::isnormal(measured_variance) || !std::isnormal(other_variance)) return pair;
  pair.measured.sd = std::sqrt(measured_variance);
  pair.other.sd = std::sqrt(other_variance);
  pair.correlation = covariance / pair.measured.sd / pair.other.sd;
  const double shift = pair.other.mean - pair.measured.mean;
  pair.concordance = 2 * covariance / (measured_variance + other_variance + shift * shift);
  return pair;
}

PairTraits traits_of_pair(std::span<const PairedRow> rows) {
  PairTraits pair = moments_of_pair(rows);
  if (pair.correlation == 0) return pair;
  pair.tools = 1;
  for (std::size_t i = 1; i < rows.size(); ++i) pair.tools += rows[i].tool != rows[i - 1].tool ? 1 : 0;
  pair.rows_per_tool = static_cast<double>(rows.size()) / pair.tools;
  add_course(rows, &PairedRow::measured, pair.rows_per_tool, pair.measured);
  add_course(rows, &PairedRow::other, pair.rows_per_tool, pair.other);
  pair.is_rescaled_by_tool = is_rescaled_by_tool(rows);
  // Where the measurement is tied, the other column is made to fall, so that ties are no evidence.
  std::vector<PairedRow> sorted(rows.begin(), rows.end());
  std::ranges::sort(sorted, {},
                    [](const PairedRow& row) { return std::tuple(row.tool, row.measured, -row.other); });
  pair.rising_with_measured = rising_share(sorted, &PairedRow::other, 1);
  return pair;
}

}  // namespace wearcast
