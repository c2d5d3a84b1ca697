#include <cmath>

#include "model/class_curves.hpp"
#include "model/kaplan_meier.hpp"
#include "page.hpp"
#include "support/catch.hpp"

namespace wearcast::test {
namespace {

using namespace report;

TEST_CASE("Kaplan and Meier's estimate counts a censored life until it leaves") {
  // 4/5 after 1; then 3 are at risk at 3, of which one fails and one leaves; then the last fails.
  const auto corners = kaplan_meier({{3, 0, 0, 1}, {1, 1, 0, 1}, {2, 0, 0, 1}, {3, 1, 0, 1}, {5, 1, 0, 1}});
  const std::vector<chart::Point> expected{{0, 1},           {1, 1},           {1, 0.8}, {3, 0.8},
                                           {3, 0.8 * 2 / 3}, {5, 0.8 * 2 / 3}, {5, 0}};
  REQUIRE(corners.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(corners[i].x == expected[i].x);
    CHECK_THAT(corners[i].y, WithinAbs(expected[i].y, 1e-15));
  }
}

TEST_CASE("the drawn curves enclose the areas that their legends state", "[ranks]") {
  const auto area = [](const std::vector<chart::Point>& curve) {
    double sum = 0;
    for (std::size_t i = 1; i < curve.size(); ++i)
      sum += (curve[i].x - curve[i - 1].x) * (curve[i].y + curve[i - 1].y) / 2;
    return sum;
  };
  // Of the four pairs, the member leads in three. The precision at the members is 1 and 2/3.
  const ClassCurves few = class_curves({{0.1, 0, 1}, {0.4, 0, 1}, {0.35, 1, 0}, {0.8, 1, 0}});
  CHECK_THAT(area(few.roc), WithinAbs(0.75, 1e-15));
  CHECK_THAT(area(few.precision), WithinAbs(5.0 / 6, 1e-15));

  // True probabilities that are spread evenly have an area of 5/6.
  std::vector<CurvePoint> points(100000);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double chance = (static_cast<double>(i) + 0.5) / 100000;
    points[i] = {chance, chance, 1 - chance};
  }
  const ClassCurves many = class_curves(points);
  CHECK(many.roc.size() < 2000);
  CHECK_THAT(area(many.roc), WithinAbs(5.0 / 6, 1e-5));
  for (const chart::Point band : many.calibration) CHECK_THAT(band.y, WithinAbs(band.x, 1e-9));
}

TEST_CASE("figures get plain file names that differ, and empty sections go") {
  Page page("test", "", "");
  page.section("Empty");
  page.section("Full");
  for (const char* name : {"box-../A b", "box-a/b", "box-温度"}) page.figure({.name = name});
  const Report report = page.finish({});
  CHECK(report.figures[0].first == "box-a-b.svg");
  CHECK(report.figures[1].first == "box-a-b-2.svg");
  CHECK(report.figures[2].first == "box.svg");
  CHECK_THAT(report.page, mentions("Full") && !mentions("Empty"));
}

}  // namespace
}  // namespace wearcast::test
