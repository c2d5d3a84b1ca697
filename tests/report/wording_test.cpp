#include "model/wording.hpp"

#include "model/thresholds.hpp"
#include "support/catch.hpp"

namespace wearcast::test {
namespace {

using namespace report;

std::string label_axis(const std::string& label, const DisplayNames& given = {}) {
  const Problem problem{.terms = {.label = parse_expression(label)}};
  return Quantities(problem, given).label().axis();
}

TEST_CASE("a unit in brackets is split from a name, and an index is not") {
  CHECK(label_axis("`Torque [Nm]`") == "Torque (Nm)");
  CHECK(label_axis("`wear(mm)`") == "wear (mm)");
  CHECK(label_axis("`Hardness [HRC]`") == "Hardness (HRC)");
  CHECK(label_axis("`ratio [-]`") == "ratio");
  CHECK(label_axis("`x[3]`") == "x[3]");
  CHECK(label_axis("`force (left)`") == "force (left)");
}

TEST_CASE("a label is put into words") {
  CHECK(label_axis("pmin(remaining(V2), 125)") == "remaining life");
  CHECK(label_axis("pmin(125, remaining(cycle))") == "remaining life (cycles)");
  CHECK(label_axis("remaining(`time [s]`) < 30") == "remaining life below 30 s");
  CHECK(label_axis("pmax(`a [mm]`, `b [mm]`)") == "largest of a, b (mm)");
  CHECK(label_axis("`a [mm]` - `b [um]`") == "a − b");
  CHECK(label_axis("log(`a [mm]`)") == "log of a");
}

TEST_CASE("the user's titles and units come before the file's") {
  CHECK(label_axis("`VB [mm]`", {.titles = {.of_label = "flank wear"}}) == "flank wear (mm)");
  CHECK(label_axis("`VB [mm]`", {.units = {.by_column = {{"VB [mm]", "µm"}}}}) == "VB (µm)");
  CHECK(label_axis("remaining(t)", {.units = {.by_column = {{"t", "h"}}}}) == "remaining life (h)");
  CHECK(label_axis("log(a)", {{.of_label = "log wear"}, {.of_label = "log mm"}}) == "log wear (log mm)");
}

TEST_CASE("every metric is defined, and only once on a page") {
  for (const Metric& metric : all_metrics()) {
    INFO(metric.name);
    Page page("test", "", "");
    define_metrics({metric.name, metric.name}, page);
    const std::string html = page.finish({}).page;
    CHECK(html.find("<dfn>") != std::string::npos);
    CHECK(html.find("<dfn>") == html.rfind("<dfn>"));
  }
}

TEST_CASE("a probability at the threshold raises no alarm") {
  const std::vector<CurvePoint> curve{{0.1, 0, 4}, {0.5, 2, 1}, {0.9, 3, 0.5}};
  const Detections second = detections_at(curve, 0.5, 1);
  CHECK(std::tuple(second.caught, second.missed, second.false_alarms) == std::tuple(3.0, 2.0, 0.5));
  const Detections first = detections_at(curve, 0.5, 0);
  CHECK(std::tuple(first.caught, first.missed, first.false_alarms) == std::tuple(5.0, 0.5, 2.0));
}

TEST_CASE("options in a sentence are set as code, and markup beside them stays text") {
  Page page("test", "", "");
  page.paragraph("Give --group or --max-depth<b> --");
  CHECK_THAT(page.finish({}).page,
             mentions("Give <code>--group</code> or <code>--max-depth</code>&lt;b&gt; <code>--</code>"));
}

}  // namespace
}  // namespace wearcast::test
