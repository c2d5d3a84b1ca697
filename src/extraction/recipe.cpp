#include "recipe.hpp"

#include "wearcast/core/error.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/io/reading_json.hpp"

namespace wearcast::extraction {
namespace {

constexpr int kRecipeVersion = 1;

Json json_of(const std::optional<FrequencyRange>& range) {
  return range ? Json{range->low, range->high} : Json();
}

std::optional<FrequencyRange> range_at(const Json& json, const char* key) {
  if (json.at(key).is_null()) return std::nullopt;
  const Json& ends = saved::list_at(json, key, 2);
  return FrequencyRange{ends[0], ends[1]};
}

ExtractOptions options_in(const Json& json) {
  const Json& method = json.at("method");
  return {.by = json.at("by"),
          .window = method.at("window"),
          .signals = json.at("signals"),
          .keep = json.at("keep"),
          .time = json.at("time"),
          .rate = json.at("rate"),
          .finds_steady_part = method.at("steady") == "auto",
          .middle_share = method.at("steady") == "auto" ? 1 : method.at("steady").get<double>(),
          .spectrum = {.bands = method.at("bands"),
                       .band_edges = method.at("band_edges"),
                       .rate_of_bands = method.at("rate_of_bands"),
                       .envelope_band = range_at(method, "envelope_band"),
                       .envelope_range = range_at(method, "envelope_range"),
                       .harmonics = json.at("harmonics")},
          .spindle_speed = json.at("spindle_speed"),
          .teeth = json.at("teeth")};
}

}  // namespace

std::string text_of(const Recipe& recipe) {
  const ExtractOptions& options = recipe.options;
  const SpectrumSettings& spectrum = options.spectrum;
  // Two tables can be used together if their methods are equal.
  const Json method{{"window", options.window},
                    {"steady", options.finds_steady_part ? Json("auto") : Json(options.middle_share)},
                    {"bands", spectrum.bands},
                    {"band_edges", spectrum.band_edges},
                    {"rate_of_bands", spectrum.rate_of_bands},
                    {"envelope_band", json_of(spectrum.envelope_band)},
                    {"envelope_range", json_of(spectrum.envelope_range)}};
  Json json{{"format", "wearcast extraction"},
            {"format_version", kRecipeVersion},
            {"by", options.by},
            {"signals", options.signals},
            {"keep", options.keep},
            {"time", options.time},
            {"rate", options.rate},
            {"spindle_speed", options.spindle_speed},
            {"teeth", options.teeth},
            {"harmonics", spectrum.harmonics},
            {"method", method}};
  if (!recipe.units.empty()) json["units"] = recipe.units;
  if (!recipe.recording.empty()) json["recording"] = recipe.recording;
  add_reading(recipe.reading, json);
  return to_text(json);
}

Recipe read_recipe(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    if (json.at("format_version") > kRecipeVersion)
      throw input_error(
          "The model's table was extracted by a later version of wearcast. Use that for raw files.");
    Recipe recipe{options_in(json), read_reading(json), {}, json.value("recording", "")};
    if (json.contains("units")) json["units"].get_to(recipe.units);
    check_options(recipe.options);
    recipe.reading.columns = recipe.options.signals;
    return recipe;
  } catch (const Json::exception& error) {
    throw input_error("The model's record of how its table was extracted is damaged: {}.", error.what());
  }
}

}  // namespace wearcast::extraction
