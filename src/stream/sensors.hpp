#pragma once

// Applies the rules for sensors to records. Flags are the members of a JSON list.

#include "records/schema.hpp"
#include "wearcast/pipeline/flags.hpp"

namespace wearcast::stream {

class Sensors {
 public:
  Sensors(const Pipeline& pipeline, const Extras& extras, const Schema& schema);

  /// For a tool's next reading. `repeats` are by field.
  void count_repeats(const Reading& reading, std::vector<Repeats>& repeats) const;
  void flag(const Reading& reading, std::span<const Repeats> repeats, std::string& flags) const;

 private:
  /// Each with its field.
  std::vector<std::pair<std::size_t, SensorRule>> rules_;
};

void add_flag(std::string& flags, std::string_view flag);

}  // namespace wearcast::stream
