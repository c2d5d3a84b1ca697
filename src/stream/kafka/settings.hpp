#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast::stream {

struct Property {
  std::string name;
  std::string value;
  /// In the settings' file, or 0.
  std::size_t line = 0;
};

/// A file of librdkafka's properties, as kcat reads them. No message shows a value of it that may be secret.
class KafkaSettings {
 public:
  KafkaSettings() = default;
  /// Throws an input error at a line that is no property, or one that would break the delivery guarantee.
  KafkaSettings(std::string_view text, std::string path);

  const std::vector<Property>& properties() const { return properties_; }
  std::optional<std::string> find(std::string_view name) const;
  bool is_idempotent() const;
  bool uses_scram() const;
  /// "kafka.conf, line 3"
  std::string locate(const Property& property) const;
  /// Blanks out the secrets.
  std::string redact(std::string text) const;

 private:
  std::string path_;
  std::vector<Property> properties_;
  /// The longest first, since one may hold another.
  std::vector<std::string> secrets_;
};

}  // namespace wearcast::stream
