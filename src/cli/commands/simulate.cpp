
#include "command.hpp"
#include "console.hpp"
#include "wearcast/simulate/fleet.hpp"

namespace wearcast::cli {
namespace {

void simulate(const Communicator& world, const Arguments& arguments) {
  const auto fleet = arguments.settings<FleetSettings>();
  const std::string folder = arguments.required("out");
  const auto files = write_fleet(world, fleet, folder, arguments.is_on("force"));
  print(world,
        fmt::format("Wrote {} to {}, each with {} and {}.\n", counted(std::ssize(files), "simulated machine"),
                    folder, counted(fleet.tools, "tool"), counted(fleet.rows, "row")));
}

}  // namespace

Command simulate_command() {
  OptionGroup fleet{"Fleet"};
  for (const Parameter& parameter : parameters_of<FleetSettings>())
    fleet.options.push_back(option_of(parameter));
  return {
      .name = "simulate",
      .summary = "Write the sensor tables of a simulated fleet, a file for each machine",
      .usage = "--out DIR [OPTIONS]",
      .groups = {{"Output",
                  {{"out", "DIR", "the folder for the files"},
                   {"force", "", "replace a fleet that is there"}}},
                 fleet},
      .examples = {"wearcast simulate --out fleet",
                   "wearcast simulate --out small --rows 5000 --tools 10 --retire-fraction 0.3 --format csv"},
      .run = simulate};
}

}  // namespace wearcast::cli
