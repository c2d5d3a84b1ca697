#include "extraction_record.hpp"

#include "combine/path_pattern.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/io/files.hpp"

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
  return first;
}

std::vector<std::string> path_fields_in(const std::string& record) {
  const Json json = Json::parse(record, nullptr, false);
  const Json::json_pointer path("/reading/path");
  if (!json.contains(path) || !json[path].is_string()) return {};
  return PathPattern(json[path].get<std::string>()).fields();
}

}  // namespace wearcast::io
