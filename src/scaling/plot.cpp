#include "wearcast/core/format.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "wearcast/scaling/records.hpp"

namespace wearcast {
namespace {

constexpr double kPanelWidth = 300;
constexpr double kPanelHeight = 200;
constexpr double kMargin = 70;
constexpr double kHeading = 60;
// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7"};

std::string label(double x, double y, std::string_view anchor, std::string_view words,
                  std::string_view style = "") {
  std::string escaped;
  for (const char letter : words) {
    escaped += letter == '<' || letter == '&' || letter == '>' ? fmt::format("&#{};", int{letter})
                                                               : std::string(1, letter);
  }
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' {}>{}</text>\n", x, y, anchor, style,
                     escaped);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format("<line x1='{:.1f}' y1='{:.1f}' x2='{:.1f}' y2='{:.1f}' {}/>\n", x1, y1, x2, y2, style);
}

/// Ranks and speed-ups are on scales of doubling, so that the ideal is a straight line.
class Panel {
 public:
  Panel(std::vector<Measurement> points, bool shows_efficiency)
      : points_(std::move(points)), shows_efficiency_(shows_efficiency) {
    for (const Measurement& point : points_) ranks_.insert(point.ranks);
    high_ = shows_efficiency ? 1 : std::max(1.0, std::log2(most_ranks() / fewest_ranks()));
    for (const Measurement& point : points_) {
      low_ = std::min(low_, std::floor(value_of(point)));
      high_ = std::max(high_, value_of(point));
    }
    high_ += (high_ - low_) / 20;
  }

  std::string draw(double left, double top) const {
    std::string svg = fmt::format("<g transform='translate({} {})'>\n", left, top) + axes();
    for (std::size_t i = 0; i < workloads().size(); ++i) svg += curve(workloads()[i].name, kColours.at(i));
    return svg + "</g>\n";
  }

 private:
  double fewest_ranks() const { return *ranks_.begin(); }
  double most_ranks() const { return *ranks_.rbegin(); }
  double value_of(const Measurement& point) const {
    return shows_efficiency_ ? point.efficiency : std::log2(point.speed_up);
  }
  double x(double ranks) const {
    return kPanelWidth * std::log2(ranks / fewest_ranks()) /
           std::max(1.0, std::log2(most_ranks() / fewest_ranks()));
  }
  double y(double value) const { return kPanelHeight * (high_ - value) / (high_ - low_); }

  std::string axes() const {
    const char* const grid = "stroke='#ddd'";
    std::string svg = label(kPanelWidth / 2, -10, "middle",
                            fmt::format("{}, {} scaling", shows_efficiency_ ? "Efficiency" : "Speed-up",
                                        points_.front().scaling()),
                            "font-weight='bold'");
    for (const int ranks : ranks_) {
      svg += line(x(ranks), 0, x(ranks), kPanelHeight, grid) +
             label(x(ranks), kPanelHeight + 16, "middle", std::to_string(ranks));
    }
    const double step = shows_efficiency_ ? 0.25 * std::ceil(high_ / 2) : 1;
    for (int i = 0; low_ + i * step <= high_; ++i) {
      const double value = low_ + i * step;
      svg += line(0, y(value), kPanelWidth, y(value), grid);
      svg += label(-8, y(value) + 4, "end",
                   shows_efficiency_ ? fmt::format("{}%", 100 * value) : fmt::format("{}", std::exp2(value)));
    }
    svg += line(0, y(shows_efficiency_ ? 1 : 0), x(most_ranks()),
                y(shows_efficiency_ ? 1 : std::log2(most_ranks() / fewest_ranks())),
                "stroke='#555' stroke-dasharray='4 4'");
    return svg + label(kPanelWidth / 2, kPanelHeight + 32, "middle", "ranks");
  }

  std::string curve(const std::string& work, const char* colour) const {
    std::string corners;
    std::string dots;
    for (const Measurement& point : points_) {
      if (point.work != work) continue;
      corners += fmt::format("{:.1f},{:.1f} ", x(point.ranks), y(value_of(point)));
      dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", x(point.ranks),
                          y(value_of(point)), colour);
    }
    if (dots.empty()) return "";
    return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n{}", corners,
                       colour, dots);
  }

  std::vector<Measurement> points_;
  bool shows_efficiency_;
  std::set<int> ranks_;
  double low_ = 0;
  double high_ = 1;
};

std::string legend(std::span<const Measurement> measurements) {
  std::string svg;
  double left = kMargin;
  const auto add = [&](std::string_view name, const std::string& style) {
    svg += line(left, 42, left + 24, 42, style) + label(left + 30, 46, "start", name);
    left += 110;
  };
  for (std::size_t i = 0; i < workloads().size(); ++i) {
    const std::string& name = workloads()[i].name;
    if (std::ranges::count(measurements, name, &Measurement::work) > 0)
      add(name, fmt::format("stroke='{}' stroke-width='2'", kColours.at(i)));
  }
  add("ideal", "stroke='#555' stroke-dasharray='4 4'");
  return svg;
}

}  // namespace

std::string scaling_plot(std::span<const Measurement> measurements, const std::string& title) {
  std::string body =
      label(kMargin, 22, "start", title, "font-size='15' font-weight='bold'") + legend(measurements);
  double top = kHeading;
  for (const bool is_weak : {false, true}) {
    std::vector<Measurement> points;
    std::ranges::copy_if(measurements, std::back_inserter(points),
                         [&](const Measurement& point) { return point.is_weak == is_weak; });
    if (points.empty()) continue;
    body += Panel(points, false).draw(kMargin, top + 25) +
            Panel(points, true).draw(2 * kMargin + kPanelWidth, top + 25);
    top += kPanelHeight + kMargin;
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n{2}</svg>\n",
      2 * kPanelWidth + 2.5 * kMargin, top, body);
}

}  // namespace wearcast
