#include "job_options.hpp"

#include <algorithm>
#include <sstream>

#include "output/output_folder.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::cli {
namespace {

double parse_seconds(const std::string& name, const std::string& text) {
  const Parameter part{.name = name, .default_value = 0.0};
  const auto colons = std::ranges::count(text, ':');
  if ((colons != 0 && colons != 2) || text.ends_with(':') ||
      text.find_first_not_of("0123456789.:e") != std::string::npos)
    throw input_error("--{} takes seconds or HOURS:MINUTES:SECONDS, not \"{}\".", name, text);
  double seconds = 0;
  std::istringstream parts(text);
  for (std::string piece; std::getline(parts, piece, ':');)
    seconds = 60 * seconds + std::get<double>(part.parse(piece));
  return seconds;
}

/// When to stop: early enough to finish a round, save, and let the script requeue the job.
double slurm_deadline(const Communicator& world) {
  double deadline = std::numeric_limits<double>::infinity();
  if (const auto left = world.is_root() ? slurm_seconds_left() : std::nullopt)
    deadline = seconds_since_start() + *left - std::clamp(*left / 20, 10.0, 300.0);
  world.min({&deadline, 1});
  return deadline;
}

}  // namespace

OptionGroup job_options() {
  return {"Batch jobs",
          {{"dry-run", "",
            "check the options and the data, and print the plan, its memory and a size for the job"},
           {"json", "", "print that plan as JSON"},
           {"checkpoint-interval", "SECONDS",
            "how often to save finished fits and trees, or off. If you run the same command again, it "
            "resumes from them [30]"},
           {"time-limit", "SECONDS",
            "or HOURS:MINUTES:SECONDS. After this time, save a checkpoint and exit with status 75. The same "
            "happens on Ctrl-C, on SIGUSR1 and shortly before Slurm's own limit"}}};
}

std::optional<CheckpointOptions> checkpoint_wanted(const Communicator& world, const Arguments& arguments) {
  if (arguments.is_on("json") && !arguments.is_on("dry-run"))
    throw input_error("--json is for --dry-run. A run writes results.json anyway.");
  const auto interval = arguments.text("checkpoint-interval");
  const auto limit = arguments.text("time-limit");
  if (lower_case(interval.value_or("")) == "off") {
    if (limit) throw input_error("--time-limit would lose the work, since --checkpoint-interval is off.");
    return std::nullopt;
  }
  CheckpointOptions options{
      .folder = std::filesystem::path(arguments.text("out").value_or("")) / "checkpoint",
      .settings = deciding_options(arguments),
      .replace = arguments.is_on("force"),
      .deadline = slurm_deadline(world)};
  if (interval) options.interval = parse_seconds("checkpoint-interval", *interval);
  if (limit) options.deadline = std::min(options.deadline, parse_seconds("time-limit", *limit));
  return options;
}

}  // namespace wearcast::cli
