#include "wearcast/simulate/fleet.hpp"

namespace wearcast {

void FleetSettings::bind(const ParameterBinder& bind) {
  // A rank holds one machine's rows at a time, at 120 bytes each.
  bind(rows, {.name = "rows", .help = "rows per machine, one every 0.1 s", .minimum = 2, .maximum = 1e8});
  bind(machines, {.name = "machines",
                  .help = "the number of machines, with a file for each. Those after the fifth are "
                          "variations of the first five",
                  .minimum = 1,
                  .maximum = 100'000});
  bind(tools, {.name = "tools", .help = "tools per machine", .minimum = 1, .maximum = 1'000'000});
  bind(retire_fraction, {.name = "retire-fraction",
                         .help = "the expected share of tools that are removed before they are worn out",
                         .maximum = 1});
  bind(noise, {.name = "noise", .help = "multiplies the sensors' noise; 0 for none", .maximum = 100});
  bind(report_every,
       {.name = "report-every",
        .help = "write a log in which each sensor reports at this interval in seconds, and also whenever its "
                "value has changed by its threshold. With 0, write a table of all readings",
        .maximum = 1e6});
  bind(report_delta, {.name = "report-delta",
                      .help = "each sensor's threshold in that log, as a multiple of its usual noise",
                      .maximum = 1e6});
  bind(faults,
       {.name = "faults",
        .help = "faults to inject, with the label anomaly: a speed reading that is scaled, or a current "
                "reading that is frozen",
        .choices = {"none", "speed", "frozen", "both"}});
  bind(speed_factor,
       {.name = "speed-factor", .help = "what the faulty speed is multiplied by", .maximum = 100});
  bind(format, {.name = "format", .help = "the files' format", .choices = {"h5", "csv"}});
  bind(seed, seed_parameter());
}

}  // namespace wearcast
