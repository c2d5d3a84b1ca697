#include "kafka/settings.hpp"

#include <algorithm>
#include <array>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::stream {
namespace {

bool is_secret(std::string_view name) {
  constexpr std::array kSigns{"password",           "passphrase", "secret", "key.pem",
                              "oauthbearer.config", "extensions", "jaas"};
  return std::ranges::any_of(kSigns,
                             [&](const char* sign) { return name.find(sign) != std::string_view::npos; });
}

bool is_false(const std::string& value) { return value == "false" || value == "f" || value == "0"; }

/// How the property would break a guarantee, or null.
const char* reason_to_refuse(const Property& property, const KafkaSettings& settings) {
  const std::string& name = property.name;
  const std::string value = lower_case(property.value);
  if (((name == "enable.auto.commit" || name == "auto.commit.enable" ||
        name == "delivery.report.only.error") &&
       !is_false(value)) ||
      name == "transactional.id")
    return "wearcast commits an offset itself, once the brokers have confirmed its outputs";
  if ((name == "acks" || name == "request.required.acks") && value != "all" && value != "-1")
    return "wearcast commits an offset itself, once all replicas have its outputs. With fewer, a broker's "
           "failure could lose an alert for good";
  if ((name == "queuing.strategy" && value != "fifo") ||
      (name.starts_with("max.in.flight") && value != "1" && !settings.is_idempotent()))
    return "a tool's messages could arrive out of order";
  if (name == "partitioner" && value == "random") return "a tool's messages must stay in one partition";
  if (name == "topic.metadata.refresh.interval.ms" && (value == "0" || value.starts_with('-')))
    return "partitions that are added to a topic would never be scored";
  return nullptr;
}

}  // namespace

KafkaSettings::KafkaSettings(std::string_view text, std::string path) : path_(std::move(path)) {
  if (text.starts_with(io::kByteOrderMark)) text.remove_prefix(io::kByteOrderMark.size());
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
    while (property.name.starts_with("topic.") && !property.name.starts_with("topic.metadata.") &&
           property.name != "topic.blacklist")
      property.name.erase(0, 6);
    if (is_secret(property.name) && !property.value.empty()) secrets_.push_back(property.value);
    properties_.push_back(std::move(property));
  }
  for (const Property& property : properties_) {
    if (const char* reason = reason_to_refuse(property, *this))
      throw input_error("{}: this {} is not possible, since {}. Remove the line.", locate(property),
                        property.name, reason);
  }
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

bool KafkaSettings::is_idempotent() const {
  return !is_false(lower_case(find("enable.idempotence").value_or("true")));
}

bool KafkaSettings::uses_scram() const {
  return lower_case(find("security.protocol").value_or("")).starts_with("sasl") &&
         (find("sasl.mechanism").value_or("").starts_with("SCRAM") ||
          find("sasl.mechanisms").value_or("").starts_with("SCRAM"));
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
