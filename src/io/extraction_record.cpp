#include "extraction_record.hpp"

#include "combine/path_pattern.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/io/extraction_keys.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/io/reading_json.hpp"

namespace wearcast::io {
namespace {

Json method_in(const std::string& record, const std::string& owner) {
  const Json json = Json::parse(record, nullptr, false);
  if (json.is_object() && json.value("method", Json()).is_object()) return json["method"];
  throw input_error("The record of how {} was extracted is damaged. Run extract again, or remove {}.", owner,
                    record_path(owner).string());
}

}  // namespace

std::filesystem::path record_path(const std::filesystem::path& table) {
  return table.string() + kRecordSuffix;
}

std::string read_record_beside(const std::string& table) {
  constexpr std::uintmax_t kMostBytes = 10'000'000;
  std::error_code ignored;
  return std::filesystem::exists(record_path(table), ignored) ? read_file(record_path(table), kMostBytes)
                                                              : "";
}

std::string common_record(std::span<const Source> sources, const std::string& trained) {
  std::string first;
  std::string owner = "the model's table";
  Json method;
  for (const Source& source : sources) {
    if (source.extraction.empty()) continue;
    const Json own = method_in(source.extraction, source.path);
    if (first.empty()) {
      first = source.extraction;
      method = trained.empty() ? own : method_in(trained, owner);
      if (trained.empty()) owner = source.path;
    }
    for (const auto& entry : method.items()) {
      if (own.value(entry.key(), Json()) == entry.value()) continue;
      throw input_error(
          "{} was extracted with {} = {}, and {} with {}, so their features mean different things. Extract "
          "both alike{}.",
          source.path, entry.key(), own.value(entry.key(), Json()).dump(), owner, entry.value().dump(),
          trained.empty() ? "" : ", or give the raw files");
    }
  }
  if (first.empty() || sources.size() == 1) return first;
  // Several tables may use the same names for different raw files. Each table is then kept whole instead.
  Json record = Json::parse(first);
  record.erase("recording");
  return to_text(record);
}

}  // namespace wearcast::io

wearcast::ExtractionKeys wearcast::extraction_keys(const std::string& record) try {
  if (record.empty()) return {};
  const Json json = Json::parse(record);
  SavedReading raw = read_reading(json);
  ExtractionKeys keys{.file_column = raw.file_column,
                      .recording = json.value("recording", ""),
                      .joins = std::move(raw.joins)};
  if (!raw.path.empty()) keys.all = keys.path_fields = io::PathPattern(raw.path).fields();
  if (!keys.file_column.empty()) keys.all.push_back(keys.file_column);
  for (const Json& name : json.at("by")) keys.all.push_back(name.get<std::string>());
  if (json.at("method").at("window") > 0) keys.all.emplace_back(kWindowColumn);
  return keys;
} catch (const Json::exception& error) {
  throw input_error("The record of how the table was extracted is damaged: {}. Run extract again.",
                    error.what());
}
