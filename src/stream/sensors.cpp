#include "sensors.hpp"

#include <algorithm>

#include "json_text.hpp"

namespace wearcast::stream {

void add_flag(std::string& flags, std::string_view flag) {
  if (!flags.empty()) flags += ',';
  append_string(flags, flag);
}

Sensors::Sensors(const Pipeline& pipeline, const Extras& extras, const Schema& schema) {
  const std::vector<Field>& fields = schema.fields();
  for (SensorRule& rule : sensor_rules(pipeline, extras)) {
    const auto field = std::ranges::find(fields, rule.column, &Field::name);
    if (field != fields.end()) rules_.emplace_back(field - fields.begin(), std::move(rule));
  }
}

void Sensors::count_repeats(const Reading& reading, std::vector<Repeats>& repeats) const {
  repeats.resize(reading.numbers.size());
  for (const auto& [field, rule] : rules_) repeats[field].add(reading.numbers[field]);
}

void Sensors::flag(const Reading& reading, std::span<const Repeats> repeats, std::string& flags) const {
  for (const auto& [field, rule] : rules_) {
    const double value = reading.numbers[field];
    const bool is_latest = field < repeats.size() && repeats[field].value == value;
    rule.flag(value, is_latest ? repeats[field].rows : 0,
              [&](const std::string& flag) { add_flag(flags, flag); });
  }
}

}  // namespace wearcast::stream
