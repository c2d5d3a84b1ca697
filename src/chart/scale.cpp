#include "scale.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <numbers>

#include "wearcast/core/special.hpp"

namespace wearcast::chart {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kLongestCategory = 240;
constexpr double kDay = 86400;

int exponent_of(double value) {
  return static_cast<int>(std::floor(portable_log(value) / std::numbers::ln10 + 1e-12));
}

std::vector<double> multiples(double step, double low, double high) {
  std::vector<double> values;
  const double first = std::ceil(low / step - 1e-9);
  for (int k = 0; k < 200 && first + k <= high / step + 1e-9; ++k) values.push_back((first + k) * step + 0.0);
  return values;
}

/// The first days of every few months.
std::vector<double> months(int step, double low, double high) {
  namespace time = std::chrono;
  const time::year first =
      time::year_month_day(time::sys_days(time::days(std::lround(low / kDay) - 1))).year();
  const int years = std::max(1, step / 12);
  std::vector<double> values;
  for (auto month = time::year(int{first} / years * years) / 1; values.size() < 200;
       month += time::months(step)) {
    const double start = kDay * static_cast<double>(time::sys_days(month / 1).time_since_epoch().count());
    if (start > high) break;
    if (start >= low) values.push_back(start);
  }
  return values;
}

}  // namespace

Scale::Scale(const Axis& axis, std::span<const double> values, double length, bool is_x)
    : kind_(axis.kind), length_(length), is_x_(is_x) {
  if (!axis.categories.empty()) {
    tick_categories(axis);
    return;
  }
  double least = kLargest;
  double most = -kLargest;
  for (const auto list : {values, std::span(axis.includes)}) {
    for (const double value : list) {
      if (const double place = transformed(value); std::isfinite(place))
        least = std::min(least, place), most = std::max(most, place);
    }
  }
  if (least > most) least = 0, most = 1;
  const double size = std::max(std::abs(least), std::abs(most));
  double margin = (most / 2 - least / 2) * 0.07;
  // Ticks need values that differ in their first dozen digits.
  if (!(margin > std::max(size * 1e-13, 1e-300))) margin = size > 1e-290 ? size / 10 : 1;
  if (kind_ == Axis::Kind::count && most - least < 1) margin = std::max(margin, 1.0);
  // Bars stand on the axis.
  const bool from_zero = least == 0 && std::ranges::count(axis.includes, 0) > 0;
  low_ = from_zero ? 0 : std::max(least - margin, -kLargest);
  high_ = std::min(most + margin, kLargest);
  if (kind_ == Axis::Kind::log10 || kind_ == Axis::Kind::log2) {
    tick_powers();
  } else if (axis.clock == Clock::none || !tick_times(axis.clock)) {
    tick_numbers();
  }
}

double Scale::transformed(double value) const {
  if (kind_ == Axis::Kind::log10) return portable_log(value) / std::numbers::ln10;
  return kind_ == Axis::Kind::log2 ? portable_log(value) / std::numbers::ln2 : value;
}

double Scale::pixel(double value) const {
  // In halves, since the whole range may overflow.
  return length_ * ((transformed(value) / 2 - low_ / 2) / (high_ / 2 - low_ / 2));
}

double Scale::widest_label() const {
  double widest = 0;
  for (const Tick& tick : ticks_) widest = std::max(widest, text_width(tick.label));
  return widest;
}

bool Scale::has_room(const std::vector<Tick>& ticks, double spacing) const {
  for (std::size_t i = 1; i < ticks.size(); ++i) {
    const double labels = is_x_ ? (text_width(ticks[i - 1].label) + text_width(ticks[i].label)) / 2 + 12 : 0;
    if (std::abs(ticks[i].pixel - ticks[i - 1].pixel) < std::max(spacing, labels)) return false;
  }
  return true;
}

void Scale::tick_categories(const Axis& axis) {
  const auto count = static_cast<double>(axis.categories.size());
  low_ = is_x_ ? -0.5 : count - 0.5;
  high_ = is_x_ ? count - 0.5 : -0.5;
  double widest = 0;
  for (const std::string& name : axis.categories) widest = std::max(widest, text_width(name));
  const double stride = std::ceil((is_x_ ? std::min(widest, 44.0) + 6 : 14) * count / length_);
  const double room = is_x_ ? stride * length_ / count - 6 : kLongestCategory;
  for (std::size_t i = 0; i < axis.categories.size(); i += static_cast<std::size_t>(stride))
    ticks_.push_back({pixel(static_cast<double>(i)), shortened(axis.categories[i], room)});
}

void Scale::tick_powers() {
  if (std::floor(high_) - std::ceil(low_) < 1) low_ = std::floor(low_), high_ = std::ceil(high_);
  for (int stride = 1; ticks_.empty() || !has_room(ticks_, 24); ++stride) {
    ticks_.clear();
    for (const double power : multiples(stride, low_, high_)) {
      const double value = portable_pow(kind_ == Axis::Kind::log10 ? 10 : 2, power);
      ticks_.push_back({length_ * (power - low_) / (high_ - low_), number_text(value)});
    }
    if (ticks_.empty()) return;
  }
}

bool Scale::tick_times(Clock clock) {
  if (high_ - low_ < 3 || low_ < -3e10 || high_ > 2e11) return false;
  const auto try_ticks = [&](const std::vector<double>& values, std::size_t cut) {
    ticks_.clear();
    for (const double value : values) {
      std::string label = spell_time(value, {clock == Clock::utc ? Clock::local : clock});
      const bool has_date = clock != Clock::time_of_day;
      label.resize(label.size() - std::min<std::size_t>(cut, has_date ? label.size() : 3));
      // The first tick of each day names it.
      if (has_date && cut <= 3 && !ticks_.empty() && std::fmod(value, kDay) != 0) label.erase(0, 11);
      ticks_.push_back({pixel(value), label});
    }
    return has_room(ticks_, 50);
  };
  for (const double step : {1., 2., 5., 15., 30., 60., 120., 300., 900., 1800., 3600., 7200., 10800., 21600.,
                            43200., kDay, 2 * kDay, 7 * kDay, 14 * kDay}) {
    if (try_ticks(multiples(step, low_, high_), step < 60 ? 0 : step < kDay ? 3 : 9)) return !ticks_.empty();
  }
  for (const int step : {1, 3, 6, 12, 24, 60, 120, 600, 1200, 12000}) {
    if (clock != Clock::time_of_day && try_ticks(months(step, low_, high_), step < 12 ? 12 : 15))
      return !ticks_.empty();
  }
  return false;
}

void Scale::tick_numbers() {
  const double factor = kind_ == Axis::Kind::share ? 100 : 1;
  const auto set_ticks = [&](double step, int exponent) {
    const double size = std::max(std::abs(low_), std::abs(high_));
    const int decimals = std::max(0, -exponent - (factor > 1 ? 2 : 0));
    const bool is_plain = size < 1e7 && size > 1e-4;
    ticks_.clear();
    for (const double value : multiples(step, low_, high_)) {
      const std::string label = is_plain ? fixed_text(factor * value, decimals)
                                         : number_text(factor * value, exponent_of(size) - exponent + 2);
      ticks_.push_back({pixel(value), factor > 1 ? label + '%' : label});
    }
  };
  const double spacing = std::clamp(length_ / 5, 24.0, is_x_ ? std::max(50.0, length_ / 14) : 36.0);
  const int least = exponent_of(high_ / 2 - low_ / 2) - 1;
  for (int exponent = kind_ == Axis::Kind::count ? std::max(least, 0) : least; exponent < 309; ++exponent) {
    for (const double digit : {1, 2, 5}) {
      const double step = digit * portable_pow(10, exponent);
      if (!std::isfinite(step)) return;
      set_ticks(step, exponent);
      if (!has_room(ticks_, spacing)) continue;
      if (ticks_.size() >= 2) return;
      // One tick gives no scale, so the axis grows to the next.
      const double below = std::floor(low_ / step) * step;
      const double above = std::ceil(high_ / step) * step;
      if (!std::isfinite(below) || !std::isfinite(above)) return;
      const bool downwards = low_ - below < above - high_ && below < low_;
      if (ticks_.empty() || downwards) low_ = below;
      if (ticks_.empty() || !downwards) high_ = above;
      set_ticks(step, exponent);
      if (!has_room(ticks_, 16)) ticks_.resize(1);
      return;
    }
  }
}

}  // namespace wearcast::chart
