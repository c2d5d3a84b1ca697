#include <algorithm>
#include <cmath>

#include "scale.hpp"
#include "support/catch.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

using namespace chart;

std::vector<std::string> labels_of(const Axis& axis, double low, double high) {
  std::vector<std::string> labels;
  const Scale scale(axis, std::vector{low, high}, 400, true);
  for (const Tick& tick : scale.ticks()) labels.push_back(tick.label);
  return labels;
}

TEST_CASE("markup, control characters and stray bytes stay text") {
  CHECK(escaped("<a href=\"x\">&'") == "&lt;a href=&quot;x&quot;&gt;&amp;&#39;");
  CHECK(escaped("µm 温度 \x07\x7f") == "µm 温度 \\x07\\x7f");
  CHECK(escaped("\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbf\xe2\x82") ==
        "\\xff\\xc0\\xaf\\xed\\xa0\\x80\\xef\\xbf\\xbf\\xe2\\x82");
}

TEST_CASE("a shortened name fits, and keeps both ends and whole letters") {
  const std::string name = "vibration_µ_of_the_spindle_µ_x";
  for (int width = 40; width < 150; ++width) {
    const std::string brief = shortened(name, width);
    CHECK((text_width(brief) <= width && is_legible(brief) && brief.front() == 'v' && brief.back() == 'x'));
  }
  CHECK(shortened(name, 400) == name);
}

TEST_CASE("a long title takes two lines, and its unit stays whole") {
  using Lines = std::vector<std::string>;
  CHECK(in_two_lines("feed (mm / min)", 400) == Lines{"feed (mm / min)"});
  const std::string title = "feed rate of the table (mm / min)";
  CHECK(in_two_lines(title, text_width(title) - 10) == Lines{"feed rate of the table", "(mm / min)"});
  for (const std::string& text :
       {title + " at the start of each cut", std::string(80, 'W'), std::string(80, ' ')}) {
    for (const std::string& line : in_two_lines(text, 90)) CHECK(text_width(line) <= 90);
  }
}

TEST_CASE("numbers are spelled for readers") {
  CHECK(number_text(0) == "0");
  CHECK(number_text(-1234567.8) == "−1,234,568");
  CHECK(number_text(9999.99) == "10,000");
  CHECK(number_text(0.012345678) == "0.01235");
  CHECK(number_text(450, 4, true) == "450.0");
  CHECK(number_text(1.5e-300) == "1.5e−300");
  CHECK(fixed_text(-0.001, 2) == "0.00");
  CHECK(percent_text(0.9991) == "99.91%");
}

TEST_CASE("ticks are round") {
  using Labels = std::vector<std::string>;
  CHECK(labels_of({}, 0.03, 0.97) == Labels{"0.0", "0.2", "0.4", "0.6", "0.8", "1.0"});
  CHECK(labels_of({.kind = Axis::Kind::count}, 1, 3) == Labels{"1", "2", "3"});
  CHECK(labels_of({.kind = Axis::Kind::share}, 0, 0.3) ==
        Labels{"0%", "5%", "10%", "15%", "20%", "25%", "30%"});
  CHECK(labels_of({.kind = Axis::Kind::log10}, 1, 1000) == Labels{"1", "10", "100", "1,000"});
  constexpr double kNewYear = 1704067200;
  CHECK(labels_of({.clock = Clock::utc}, kNewYear, kNewYear + 7200) ==
        Labels{"2024-01-01 00:00", "00:30", "01:00", "01:30", "02:00"});
  CHECK(labels_of({.clock = Clock::local}, kNewYear, kNewYear + 3e7) ==
        Labels{"2024-01", "2024-04", "2024-07", "2024-10"});
}

TEST_CASE("any range fits its axis, with ticks that differ and do not touch", "[ranks]") {
  const Random random(1, Purpose::benchmark);
  for (std::uint64_t trial = 0; trial < 2000; ++trial) {
    const auto draw = [&](std::uint64_t index) { return random.uniform(trial, index); };
    const double size = std::pow(10, trial % 2 == 0 ? 600 * draw(0) - 293 : 12 * draw(0) - 5);
    const double low = size * (2 * draw(1) - 1);
    const double high = low + (trial % 7 == 0 ? 0 : size * std::pow(10, -17 * draw(2) * draw(2)));
    const double length = 250 + 700 * draw(3);
    const bool across = trial % 3 != 0;
    const Scale scale({}, std::vector{low, high}, length, across);
    CAPTURE(low, high, length, across);
    REQUIRE((scale.pixel(low) >= 0 && scale.pixel(high) <= length));
    const std::vector<Tick>& ticks = scale.ticks();
    REQUIRE(ticks.size() >= 2);
    for (std::size_t i = 1; i < ticks.size(); ++i) {
      REQUIRE(ticks[i].label != ticks[i - 1].label);
      REQUIRE(ticks[i].pixel - ticks[i - 1].pixel >=
              (across ? (text_width(ticks[i].label) + text_width(ticks[i - 1].label)) / 2 : 14));
    }
  }
}

TEST_CASE("values without a place leave no trace in a drawing") {
  Plot plot{{"x"}, {"y"}};
  const std::vector<Point> points{{-1.7e308, 1}, {std::nan(""), 2}, {1.7e308, HUGE_VAL}, {0, 3}};
  plot.line(points, {});
  plot.dots(points, {});
  const std::string svg = draw(plot, 400, 300).svg("");
  CHECK_THAT(svg, !mentions("nan") && !mentions("inf") && !mentions("9223372"));
  CHECK(svg.find("<circle", svg.find("<circle") + 1) == svg.rfind("<circle"));
}

}  // namespace
}  // namespace wearcast::test
