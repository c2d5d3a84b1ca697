#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wearcast::frontend {

/// The setting that names the folder in which a file's paths to data start, as seen from that file.
inline constexpr const char* kInputFolder = "input-folder";

struct Setting {
  /// In lower case, with hyphens.
  std::string name;
  /// Not set if the name stands alone.
  std::optional<std::string> value;
  std::size_t line = 0;
};

/// The `NAME = VALUE` lines of a configuration file. `path` is for messages.
std::vector<Setting> parse_config(std::string text, const std::string& path);

/// A line that `parse_config` reads back as exactly this.
std::string config_line(const std::string& name, const std::string& value);

/// "true" or "false", from any usual spelling.
std::string switch_value(const Setting& setting);

}  // namespace wearcast::frontend
