// The files in data/ stand for models that users have saved. Add one for a new format; never change these.

#include "wearcast/pipeline/model_file.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/tree_text.hpp"

namespace wearcast::test {
namespace {

std::string saved(const std::string& model) {
  return read_file(WEARCAST_TESTS_DIR "/pipeline/data/" + model + "-v1.json");
}

Buffer<double> score(const std::string& text) {
  const Table table = table_of({number_column("load", {4, 5, kMissing, 4, 4, 6}),
                                text_column("alloy", {"brass", "steel", "steel", "iron", "", "zinc"})},
                               Communicator::self());
  const Pipeline pipeline = parse_model(text, "saved.json");
  describe(pipeline);
  if (pipeline.model->tree_count() > 0) tree_text(pipeline, 0);
  return prediction_columns(pipeline, predict(pipeline, table)).back().values;
}

/// The message of the input error, or nothing if the model scores. Any other failure ends the test.
std::string complaint(const std::string& text) {
  try {
    score(text);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return error.what();
  }
  return "";
}

std::string changed(const std::string& text, const std::string& place, const Json& value) {
  Json json = Json::parse(text);
  json.at(Json::json_pointer(place)) = value;
  return json.dump();
}

/// Every value's place, with those of lists and objects.
void list_places(const Json& json, const std::string& place, std::vector<std::string>& places) {
  places.push_back(place);
  if (!json.is_structured()) return;
  for (const auto& entry : json.items()) list_places(entry.value(), place + "/" + entry.key(), places);
}

TEST_CASE("an ensemble of format 1 scores as worked out from its file") {
  CHECK(score(saved("gbt")) == Buffer<double>{111, 121, 112, 131, 131, 131});
  CHECK(describe(parse_model(saved("gbt"), "")).at("importances").dump() == R"({"load":0.75,"alloy":0.25})");
}

TEST_CASE("an aft model of format 1 scores as worked out from its file") {
  const Buffer<double> lives = score(saved("aft"));
  const std::vector<double> log_scales{3, 3.5, 4.5, 3, 3.25, 2.25};
  for (std::size_t row = 0; row < log_scales.size(); ++row) {
    CHECK_THAT(lives.at(row), WithinRel(std::exp(log_scales[row]) * std::sqrt(std::log(2)), 1e-14));
  }
}

TEST_CASE(
    "a GLM of format 1, with an interaction, components and an offset, scores as worked out from its file") {
  // The polynomial is (load - 5) / 2 and its component 4 less, with 5 for the gap. The offset has no such
  // fill.
  const Buffer<double> means = score(saved("glm"));
  const std::vector<double> logs{1 - 4.5 * 0.5 + 4, 1 - 4 * 0.5 + 5 * 0.25 + 5, kMissing, 1 - 4.5 * 0.5 + 4};
  for (const std::size_t row : {0U, 1U, 3U}) CHECK_THAT(means.at(row), WithinRel(std::exp(logs[row]), 1e-14));
  CHECK(is_missing(means.at(2)));
}

TEST_CASE("a tree of three classes of format 1 scores and prints as worked out from its file") {
  CHECK(score(saved("classes")) == Buffer<double>{0, 0.75, 0, 0, 0, 0.75});
  CHECK(tree_text(parse_model(saved("classes"), ""), 0) ==
        "if qcut(load, 2) in {(-Inf,4.5]} or missing: predict new (4 rows; P(new) = 0.5, P(used) = 0.5)\n"
        "if qcut(load, 2) in {(4.5, Inf]}: predict worn (4 rows; P(used) = 0.25, P(worn) = 0.75)\n");
}

TEST_CASE("a model cut short anywhere is refused") {
  const std::string text = saved(GENERATE("gbt", "aft"));
  for (std::size_t size = 0; size <= text.rfind('}'); ++size) {
    CHECK_THAT(complaint(text.substr(0, size)), mentions("saved.json is damaged"));
  }
}

TEST_CASE("a value of the wrong type anywhere is refused") {
  const std::string text = saved(GENERATE("gbt", "aft"));
  std::vector<std::string> places;
  list_places(Json::parse(text), "", places);
  for (const std::string& place : places) {
    const Json original = Json::parse(text).at(Json::json_pointer(place));
    for (const Json& value : Json::parse(R"([null, true, 2, "x", [[]], {"x": []}])")) {
      const bool is_optional = place == "/order" || place == "/event";
      if (value.type() == original.type() || (value.is_number() && original.is_number())) continue;
      if (is_optional && (value.is_null() || value.is_string())) continue;
      if (place == "/terms/0/fill/0" && original.is_null() && value.is_number()) continue;
      CAPTURE(place, value.dump());
      CHECK_THAT(complaint(changed(text, place, value)), mentions("saved.json is damaged"));
    }
  }
}

TEST_CASE("no value anywhere makes loading or scoring fail other than by an input error") {
  const std::string text = saved(GENERATE("gbt", "aft", "glm", "classes"));
  std::vector<std::string> places;
  list_places(Json::parse(text), "", places);
  for (const std::string& place : places) {
    for (const Json& value :
         Json::parse(R"([-2, -1, 0, 1, 255, 0.5, 1e308, -1e308, 18446744073709551615, null, [], "load"])")) {
      CAPTURE(place, value.dump());
      CHECK_NOTHROW(complaint(changed(text, place, value)));
    }
  }
}

TEST_CASE("a model that contradicts itself is refused with the reason") {
  const auto check = [](const char* model, const char* place, const Json& value, const char* reason) {
    CHECK_THAT(complaint(changed(saved(model), place, value)), mentions("saved.json") && mentions(reason));
  };
  check("gbt", "/format_version", kModelFormatVersion + 1, "Use a newer wearcast");
  check("gbt", "/format", "other", "not a wearcast model");
  check("gbt", "/model", "net", "no model \"net\"");
  check("gbt", "/trees/0/feature/1", 2, "feature is out of range");
  check("gbt", "/trees/0/feature/1", -1, "do not form a tree");
  check("gbt", "/trees/0/feature/4", 0, "do not form a tree");
  check("gbt", "/trees/0/left_categories/0/1", 3, "category is out of range");
  check("gbt", "/parameters/num-trees", 3, "\"trees\" is not a list of the right length");
  check("gbt", "/terms/1/levels/0", "steel", "does not suit it");
  check("aft", "/left_out/0", 3, "out of range");
  check("aft", "/scale", 0, "not positive");
  CHECK_THAT(complaint(std::string(100000, '[')), mentions("nested too deeply"));
}

}  // namespace
}  // namespace wearcast::test
