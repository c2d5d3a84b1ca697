#include "wearcast/metrics/censoring.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/dataset/by_tool.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSampledRows = 100000;
/// The longest lives rest on few rows, and larger weights would let one of them decide.
constexpr double kLeastChance = 1.0 / 20;
/// An age plus the life left gives the tool's last age only up to rounding.
constexpr double kAgeRounding = 1e-9;

/// The ages at which all were last seen, and those of the censored ones.
using LastAges = std::pair<std::vector<double>, std::vector<double>>;

double life_of(const Labels& labels, std::size_t row) {
  return labels.lives ? std::min(labels.lives->values[row], labels.lives->cap) : labels.values[row];
}

double age_of(const Labels& labels, std::size_t row) {
  return labels.position ? labels.position->ages[row] : 0;
}

LastAges of_rows(const Communicator& comm, const Share& share, const Labels& labels, const RowMask& rows) {
  LastAges found;
  for (const std::size_t row : sample_rows(comm, share, rows, kSampledRows)) {
    found.first.push_back(life_of(labels, row));
    if (labels.failed[row] == 0) found.second.push_back(found.first.back());
  }
  return {comm.concatenate(found.first), comm.concatenate(found.second)};
}

LastAges of_tools(const Communicator& comm, const LifePosition& position, const RowMask& rows) {
  const auto count =
      static_cast<std::size_t>(comm.max(position.tools.empty() ? 0 : std::ranges::max(position.tools))) + 1;
  LastAges found{std::vector<double>(count, -1), std::vector<double>(count, -1)};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const auto tool = static_cast<std::size_t>(position.tools[row]);
    found.first[tool] = std::max(found.first[tool], position.ages[row] + position.lives[row]);
    if (position.events[row] == 0) found.second[tool] = found.first[tool];
  }
  for (std::vector<double>* ages : {&found.first, &found.second}) {
    comm.max(*ages);
    std::erase(*ages, -1);
  }
  return found;
}

}  // namespace

CensoringCurve::CensoringCurve(const Communicator& comm, const Share& share, const Labels& labels,
                               const RowMask& rows)
    : horizon_(kNever) {
  const RowMask labelled = both(rows, labels.present);
  auto [all, censored] =
      labels.position ? of_tools(comm, *labels.position, labelled) : of_rows(comm, share, labels, labelled);
  sort_present(all);
  sort_present(censored);

  double chance = 1;
  for (auto next = censored.begin(); next != censored.end();) {
    const double age = *next;
    const auto after = std::upper_bound(next, censored.end(), age);
    const auto leaving = static_cast<double>(after - next);
    // Failures at this very age count as coming first.
    const auto staying = static_cast<double>(all.end() - std::ranges::upper_bound(all, age));
    chance *= staying / (staying + leaving);
    areas_.push_back(area(age));
    ages_.push_back(age);
    chances_.push_back(chance);
    if (chance < kLeastChance) horizon_ = std::min(horizon_, age);
    next = after;
  }
}

double CensoringCurve::followed(double age) const {
  const auto earlier = std::ranges::lower_bound(ages_, age - kAgeRounding * std::abs(age)) - ages_.begin();
  return earlier == 0 ? 1 : chances_[static_cast<std::size_t>(earlier - 1)];
}

double CensoringCurve::area(double age) const {
  const auto earlier = static_cast<std::size_t>(std::ranges::lower_bound(ages_, age) - ages_.begin());
  return earlier == 0 ? age : areas_[earlier - 1] + chances_[earlier - 1] * (age - ages_[earlier - 1]);
}

CensoringCurve::Counted CensoringCurve::counted(const Labels& labels, std::size_t row) const {
  const double age = age_of(labels, row);
  const double end = age + life_of(labels, row);
  if (labels.lives && !labels.lives->are_labels) {
    // An early failure is seen more often than a life long enough for the last class, so it counts for less.
    const double chance = followed(age + labels.lives->cap);
    return {labels.failed[row] != 0 && chance > 0 ? chance / followed(end) : 0, kNever};
  }
  const bool reaches_horizon = end + kAgeRounding * std::abs(end) >= horizon_;
  if ((labels.position && age >= horizon_) || (!reaches_horizon && labels.failed[row] == 0)) return {};
  return {1 / followed(std::min(end, horizon_)), horizon_ - age};
}

double CensoringCurve::excess(const Labels& labels, std::size_t row, double prediction) const {
  const double life = labels.values[row];
  if (labels.failed[row] == 0 || prediction <= life) return 0;
  const double age = age_of(labels, row);
  const double chance = followed(age + life);
  return chance > 0 ? (area(age + prediction) - area(age + life)) / chance : prediction - life;
}

}  // namespace wearcast
