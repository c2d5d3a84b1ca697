#include "stream/kafka_settings.hpp"

#include <algorithm>
#include <array>

#include "io/cell_cursor.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::stream {
namespace {

bool is_secret(std::string_view name) {
  constexpr std::array kSigns{"password",           "passphrase", "secret", "key.pem",
                              "oauthbearer.config", "extensions", "jaas"};
  return std::ranges::any_of(kSigns,
                             [&](const char* sign) { return name.find(sign) != std::string_view::npos; });
}

bool is_false(const std::string& value) { return value == "false" || value == "f" || value == "0"; }

}  // namespace

KafkaSettings::KafkaSettings(std::string_view text, std::string path) : path_(std::move(path)) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = io::trim(line.substr(0, line.find_last_not_of('\r') + 1));
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t equals = line.find('=');
    Property property{std::string(io::trim(line.substr(0, equals))), "", number};
    // The line is not shown, since it may be the rest of a key.
    if (equals == std::string_view::npos || property.name.empty())
      throw input_error("{}: expected NAME=VALUE, on one line.", locate(property));
    property.value = io::trim(line.substr(equals + 1));
    if (property.name.starts_with("topic.") && !property.name.starts_with("topic.metadata.") &&
        property.name != "topic.blacklist")
      property.name.erase(0, 6);
    check(property);
    if (is_secret(property.name) && !property.value.empty()) secrets_.push_back(property.value);
    properties_.push_back(std::move(property));
  }
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

void KafkaSettings::check(const Property& property) const {
  const std::string& name = property.name;
  const std::string value = lower_case(property.value);
  const bool commits_itself =
      (name == "enable.auto.commit" || name == "auto.commit.enable") && !is_false(value);
  const bool never_confirms = ((name == "acks" || name == "request.required.acks") && value != "all" &&
                               value != "-1" && value != "1") ||
                              (name == "delivery.report.only.error" && !is_false(value));
  if (commits_itself || never_confirms || name == "transactional.id") {
    throw input_error(
        "{}: this {} is not possible, since wearcast commits an offset itself, once the brokers have "
        "confirmed its outputs. Remove the line.",
        locate(property), name);
  }
}

std::optional<std::string> KafkaSettings::find(std::string_view name) const {
  const auto found = std::find_if(properties_.rbegin(), properties_.rend(),
                                  [&](const Property& property) { return property.name == name; });
  return found == properties_.rend() ? std::nullopt : std::optional(found->value);
}

std::string KafkaSettings::locate(const Property& property) const {
  return fmt::format("{}, line {}", path_, property.line);
}

std::string KafkaSettings::redact(std::string text) const {
  constexpr std::string_view kBlank = "[hidden]";
  for (const std::string& secret : secrets_) {
    for (std::size_t at = text.find(secret); at != std::string::npos;
         at = text.find(secret, at + kBlank.size()))
      text.replace(at, secret.size(), kBlank);
  }
  return text;
}

}  // namespace wearcast::stream
