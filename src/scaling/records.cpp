#include "wearcast/scaling/records.hpp"

#include "wearcast/core/format.hpp"

#include <cmath>

namespace wearcast {

Json json_of(const Measurement& measurement) {
  const auto rounded = [](double value) { return std::round(value * 1e6) / 1e6; };
  const Control control = measurement.control.value_or(Control{});
  const auto if_controlled = [&](const Json& value) { return measurement.control ? value : Json(); };
  return {{"work", measurement.work},
          {"scaling", measurement.scaling()},
          {"ranks", measurement.ranks},
          {"rows", measurement.rows},
          {"seconds", rounded(measurement.seconds)},
          {"computing_seconds", rounded(measurement.computing_seconds)},
          {"communicating_seconds", rounded(measurement.communicating_seconds)},
          {"waiting_seconds", rounded(measurement.waiting_seconds)},
          {"bytes_sent", measurement.bytes_sent},
          {"speed_up", rounded(measurement.speed_up)},
          {"efficiency", rounded(measurement.efficiency)},
          {"model_hash", fmt::format("h{:016x}", measurement.model_hash)},
          {"same_model", measurement.is_weak ? Json() : Json(measurement.same_model)},
          {"control_seconds", if_controlled(rounded(control.seconds))},
          {"control_computing_seconds", if_controlled(rounded(control.computing_seconds))},
          {"control_communicating_seconds", if_controlled(rounded(control.communicating_seconds))},
          {"control_barriers", if_controlled(control.barriers)},
          {"share_of_control", if_controlled(rounded(control.seconds / measurement.seconds))}};
}

std::string scaling_csv(std::span<const Measurement> measurements) {
  std::string text;
  const auto add_line = [&](const Json& fields, bool names) {
    for (const auto& field : fields.items()) {
      const Json& value = field.value();
      if (names || value.is_string()) {
        text += names ? field.key() : value.get<std::string>();
      } else if (!value.is_null()) {
        text += value.dump();
      }
      text += ',';
    }
    text.back() = '\n';
  };
  add_line(json_of(Measurement{}), true);
  for (const Measurement& measurement : measurements) add_line(json_of(measurement), false);
  return text;
}

}  // namespace wearcast
