#include "wearcast/io/reading_json.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast {
namespace {

template <class Enum>
std::optional<Enum> optional_choice(const Json& json, const char* key,
                                    std::span<const std::string_view> names) {
  if (!json.contains(key)) return std::nullopt;
  const auto name = std::ranges::find(names, json[key].get<std::string>());
  if (name == names.end()) throw input_error("\"{}\" has an unknown value", key);
  return static_cast<Enum>(name - names.begin());
}

std::optional<char> optional_character(const Json& json, const char* key) {
  if (!json.contains(key)) return std::nullopt;
  const auto text = json[key].get<std::string>();
  if (text.size() != 1) throw input_error("\"{}\" is not one character", key);
  return text[0];
}

}  // namespace

void add_reading(const SavedReading& reading, Json& owner) {
  if (!reading.missing.empty()) owner["missing"] = reading.missing;
  if (!reading.file_column.empty()) owner["file_column"] = reading.file_column;
  if (reading.libsvm) owner["libsvm"] = {{"base", reading.libsvm->base}, {"width", reading.libsvm->width}};
  Json json;
  if (!reading.text.empty()) json["text"] = reading.text;
  if (!reading.time_zone.empty()) json["time_zone"] = reading.time_zone;
  if (!reading.path.empty()) json["path"] = reading.path;
  if (!reading.pivot.empty()) json["pivot"] = reading.pivot;
  for (const auto& [file, on, columns] : reading.joins)
    json["joins"].push_back({{"file", file}, {"on", on}, {"columns", columns}});
  if (reading.skip > 0) json["skip"] = reading.skip;
  if (reading.skips_rows) json["skips_rows"] = true;
  if (reading.separator) json["separator"] = std::string(1, *reading.separator);
  if (reading.header) json["header"] = kHeaderNames[static_cast<std::size_t>(*reading.header)];
  if (!reading.datasets.empty()) json["datasets"] = reading.datasets;
  if (!reading.sheet.empty()) json["sheet"] = reading.sheet;
  if (!reading.names.empty()) json["names"] = reading.names;
  if (!reading.encoding.empty()) json["encoding"] = reading.encoding;
  if (reading.decimal_mark) json["decimal"] = std::string(1, *reading.decimal_mark);
  if (reading.groups_thousands) json["groups_thousands"] = true;
  for (const bool dotted : {false, true}) {
    if (const auto order = reading.date_orders.of(dotted))
      json[dotted ? "dotted_date_order" : "date_order"] = kDateOrderNames[static_cast<std::size_t>(*order)];
  }
  if (!reading.extraction.empty()) json["extraction"] = Json::parse(reading.extraction);
  if (!json.is_null()) owner["reading"] = std::move(json);
}

SavedReading read_reading(const Json& owner) {
  using namespace saved;
  const Json json = owner.value("reading", Json::object());
  SavedReading reading{.missing = optional_list<std::string>(owner, "missing"),
                       .text = optional_list<std::string>(json, "text"),
                       .time_zone = optional_text(json, "time_zone"),
                       .file_column = optional_text(owner, "file_column"),
                       .path = optional_text(json, "path"),
                       .pivot = optional_list<std::string>(json, "pivot"),
                       .skip = count_of(json.value("skip", Json(0))),
                       .separator = optional_character(json, "separator"),
                       .header = optional_choice<Header>(json, "header", kHeaderNames),
                       .datasets = optional_list<std::string>(json, "datasets"),
                       .skips_rows = json.value("skips_rows", false),
                       .sheet = optional_text(json, "sheet"),
                       .names = optional_list<std::string>(json, "names"),
                       .encoding = optional_text(json, "encoding"),
                       .decimal_mark = optional_character(json, "decimal"),
                       .groups_thousands = json.value("groups_thousands", false),
                       .date_orders = {optional_choice<DateOrder>(json, "dotted_date_order", kDateOrderNames),
                                       optional_choice<DateOrder>(json, "date_order", kDateOrderNames)}};
  for (const Json& join : json.value("joins", Json::array())) {
    reading.joins.push_back({optional_text(join, "file"), optional_list<std::string>(join, "on"),
                             optional_list<std::string>(join, "columns")});
  }
  if (owner.contains("libsvm")) {
    const Json& libsvm = owner["libsvm"];
    reading.libsvm = {integer_in(libsvm.at("base"), 0, 2, "LIBSVM's base"),
                      integer_in(libsvm.at("width"), 0, kMostLibsvmFeatures + 1, "LIBSVM's width")};
  }
  if (json.contains("extraction")) reading.extraction = to_text(json["extraction"]);
  return reading;
}

}  // namespace wearcast
