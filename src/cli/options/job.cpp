#include "options/job.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <sstream>

#include "console.hpp"
#include "output/output_folder.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/json.hpp"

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

/// Early enough to finish a round, save, and let the script requeue the job.
double slurm_deadline(const Communicator& world) {
  double deadline = std::numeric_limits<double>::infinity();
  if (const auto left = world.is_root() ? slurm_seconds_left() : std::nullopt)
    deadline = seconds_since_start() + *left - std::clamp(*left / 20, 10.0, 300.0);
  world.min({&deadline, 1});
  return deadline;
}

void print_plan(const Communicator& world, const Arguments& arguments, const Workload& work,
                const Sizing& size, const MemoryLimit& limit) {
  const Sizing suggested = suggest_size(work);
  const auto whole = [](double value) { return std::llround(value); };
  // The estimate may be 30% short.
  const auto mebibytes = 100 * whole(std::ceil(suggested.bytes_per_rank / 0.7 / (100 * 1024 * 1024)));
  const Json plan{{"rows", work.data.table.share.total_rows},
                  {"features", work.data.problem.terms.features.size()},
                  {"folds", work.folds},
                  {"candidates", work.candidates.size()},
                  {"ranks", size.ranks},
                  {"rank_groups", size.groups},
                  {"memory_per_rank_mb", whole(size.bytes_per_rank / 1e6)},
                  {"memory_limit_mb", whole(limit.bytes_per_rank / 1e6)},
                  {"suggested", fmt::format("--ntasks={} --mem-per-cpu={}M", suggested.ranks, mebibytes)}};
  if (size.bytes_per_rank > limit.bytes_per_rank)
    tell(world, fmt::format("Warning: on these ranks it may not fit the memory of {}.", limit.source));
  if (arguments.is_on("json")) return print(world, to_text(plan));
  std::vector<std::vector<std::string>> rows;
  for (const auto& entry : plan.items()) {
    std::string name = entry.key();
    std::string value = entry.value().is_string() ? entry.value().get<std::string>() : entry.value().dump();
    if (name.ends_with("_mb")) name.resize(name.size() - 3), value += " MB";
    std::ranges::replace(name, '_', ' ');
    rows.push_back({name, value});
  }
  print(world, text_table(rows, "ll"));
}

}  // namespace

OptionGroup job_options() {
  return {"Batch jobs",
          {{"dry-run", "",
            "check the options and the data, and print the plan, its memory and a size for the job"},
           {"json", "", "print that plan as JSON"},
           {"checkpoint-interval", "SECONDS",
            "how often finished fits and trees are saved, or off. The same command resumes from them [30]"},
           {"time-limit", "SECONDS",
            "or HOURS:MINUTES:SECONDS. Then save and exit with 75, as on Ctrl-C, on SIGUSR1 and near Slurm's "
            "own limit"}}};
}

std::optional<CheckpointOptions> checkpoint_options(const Communicator& world, const Arguments& arguments) {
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

Checkpoint open_checkpoint(const Communicator& world, const Table& table,
                           const std::optional<CheckpointOptions>& options) {
  if (!options) return {};
  Checkpoint checkpoint(world, table, *options);
  catch_signal(SIGTERM);
  catch_signal(SIGINT);
  tell_each(world, checkpoint.warnings());
  return checkpoint;
}

void discard_if_refused(Checkpoint& checkpoint, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == ExitStatus::bad_input) checkpoint.remove();
    throw;
  }
}

std::optional<MemoryLimit> plan_run(const Communicator& world, const Arguments& arguments, Workload work) {
  work.reading_peak = world.max(peak_memory_bytes());
  work.reading_ranks = world.size();
  MemoryLimit limit = memory_limit(world);
  const Sizing size = size_run(work, world.size(), limit.bytes_per_rank);
  if (arguments.is_on("dry-run")) {
    print_plan(world, arguments, work, size, limit);
    return std::nullopt;
  }
  // The estimate may be 30% too high.
  if (size.least_bytes_per_rank > 1.3 * limit.bytes_per_rank)
    limit.require(size.least_bytes_per_rank, "This run");
  if (size.bytes_per_rank > 0.9 * limit.bytes_per_rank) {
    tell(world, fmt::format("Warning: this run needs about {:.0f} MB a rank, and {} has {:.0f} MB for each. "
                            "It may run out of memory.",
                            size.bytes_per_rank / 1e6, limit.source, limit.bytes_per_rank / 1e6));
  }
  return limit;
}

}  // namespace wearcast::cli
