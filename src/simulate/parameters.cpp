#include "wearcast/simulate/fleet.hpp"

namespace wearcast {

const std::vector<Parameter>& fleet_parameters() {
  static const std::vector<Parameter> parameters{
      // A rank holds one machine's rows at a time, at 120 bytes each.
      {.name = "rows",
       .default_value = std::int64_t{100'000},
       .help = "rows per machine, one every 0.1 s",
       .minimum = 2,
       .maximum = 100'000'000},
      {.name = "machines",
       .default_value = std::int64_t{5},
       .help = "machines, a file for each; those after the fifth are variations of the first five",
       .minimum = 1,
       .maximum = 100'000},
      {.name = "tools",
       .default_value = std::int64_t{4},
       .help = "tools per machine",
       .minimum = 1,
       .maximum = 1'000'000},
      {.name = "retire-fraction",
       .default_value = 0.0,
       .help = "the expected share of tools that come off before they are worn out",
       .maximum = 1},
      {.name = "noise",
       .default_value = 1.0,
       .help = "multiplies the sensors' noise; 0 for none",
       .maximum = 100},
      {.name = "format", .default_value = "h5", .help = "the files' format", .choices = {"h5", "csv"}},
      seed_parameter()};
  return parameters;
}

}  // namespace wearcast
