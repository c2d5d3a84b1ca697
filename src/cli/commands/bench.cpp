#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "output/output_folder.hpp"
#include "wearcast/core/simd.hpp"
#include "wearcast/scaling/records.hpp"

namespace wearcast::cli {
namespace {

// Under SimGrid's MPI, all measured times are simulated.
#ifdef SMPI_HELPERS_H
constexpr bool kSimulated = true;
#else
constexpr bool kSimulated = false;
#endif

struct BenchSettings {
  enum class Scaling { strong, weak, both };

  Scaling scaling = Scaling::both;
  std::int64_t rows = 2'000'000;
  std::int64_t rows_per_rank = 1'000'000;
  std::int64_t trees = 100;
  std::int64_t repeats = 3;

  void bind(const ParameterBinder& bind) {
    bind(scaling, {.name = "scaling",
                   .help = "what stays fixed as ranks are added: the total number of rows (strong), or the "
                           "rows per rank (weak)",
                   .choices = {"strong", "weak", "both"}});
    bind(rows,
         {.name = "rows",
          .help =
              "the total number of rows, for strong scaling. tune uses an eighth of them, and networks 1/32",
          .minimum = 1000,
          .maximum = 1e11});
    bind(rows_per_rank,
         {.name = "rows-per-rank",
          .help = "the rows per rank, for weak scaling. tune uses an eighth of them, and networks 1/32",
          .minimum = 1000,
          .maximum = 1e9});
    bind(trees,
         {.name = "num-trees",
          .help = "boosting rounds. The forest has half as many trees, and networks' epochs grow with it",
          .minimum = 1,
          .maximum = 100000});
    bind(repeats, {.name = "repeats",
                   .help = "how often each measurement is repeated. The median is reported",
                   .minimum = 1,
                   .maximum = 1000});
  }
};

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const BenchWorkload& workload : workloads()) names.push_back(workload.name);
  return names;
}

ScalingPlan plan_of(const Communicator& world, const Arguments& arguments) {
  using enum BenchSettings::Scaling;
  const auto settings = arguments.settings<BenchSettings>();
  ScalingPlan plan{.rows = settings.scaling == weak ? 0 : settings.rows,
                   .rows_per_rank = settings.scaling == strong ? 0 : settings.rows_per_rank,
                   .tree_share = static_cast<double>(settings.trees) / 100,
                   .repeats = settings.repeats,
                   .has_control = arguments.is_on("control")};

  if (plan.has_control && plan.rows_per_rank == 0) throw input_error("[[control]] needs weak scaling.");

  const Parameter work{.name = "work", .default_value = "", .choices = workload_names()};
  std::vector<std::string> chosen;
  for (const std::string& name : arguments.list("work")) chosen.push_back(to_string(work.parse(name)));
  for (const BenchWorkload& workload : workloads()) {
    if (chosen.empty() ? !workload.is_network : find_name(chosen, workload.name).has_value())
      plan.workloads.push_back(&workload);
  }

  const Parameter ranks{.name = "ranks",
                        .default_value = std::int64_t{1},
                        .minimum = 1,
                        .maximum = static_cast<double>(world.size())};
  for (const std::string& count : arguments.list("ranks"))
    plan.rank_counts.push_back(static_cast<int>(std::get<std::int64_t>(ranks.parse(count))));
  std::ranges::sort(plan.rank_counts);
  if (plan.rank_counts.empty()) plan.rank_counts = doubling_up_to(world.size());
  return plan;
}

std::string table_of(std::span<const Measurement> measurements) {
  std::vector<std::vector<std::string>> rows{{"work", "scaling", "ranks", "rows", "seconds", "speed-up",
                                              "efficiency", "compute", "communicate", "wait", "MB sent",
                                              "model"}};
  if (!measurements.empty() && measurements.back().control) rows[0].emplace_back("share of control");
  const auto percent = [](double share) { return fmt::format("{:.0f}%", std::max(0.0, 100 * share)); };
  for (const Measurement& found : measurements) {
    rows.push_back({found.work, found.scaling(), std::to_string(found.ranks), std::to_string(found.rows),
                    fmt::format("{:.3f}", found.seconds), fmt::format("{:.2f}", found.speed_up),
                    percent(found.efficiency), percent(found.computing_seconds / found.seconds),
                    percent(found.communicating_seconds / found.seconds),
                    percent(found.waiting_seconds / found.seconds),
                    fmt::format("{:.1f}", static_cast<double>(found.bytes_sent) / 1e6)});
    if (!found.is_weak) rows.back().emplace_back(found.same_model ? "same" : "DIFFERS");
    if (found.control)
      rows.back().insert(rows.back().end(), {"", percent(found.control->seconds / found.seconds)});
  }
  return (kSimulated ? "Simulated by SimGrid:\n\n" : "") + text_table(rows, "llrrrrrrrrrlr");
}

void bench(const Communicator& world, const Arguments& given) {
  const ScalingPlan plan = plan_of(world, given);
  Arguments arguments = given;
  arguments.options.insert({"out", {"bench"}});
  OutputFolder folder(world, arguments, {"scaling.json", "scaling.csv", "scaling.svg"});

  const std::vector<Measurement> measurements = measure_scaling(world, plan, [&](const Measurement& found) {
    tell(world, fmt::format("{}, {} scaling, {}: {:.3f} s", found.work, found.scaling(),
                            counted(found.ranks, "rank"), found.seconds));
  });

  Json json{{"format_version", 1},
            {"version", WEARCAST_VERSION},
            {"command_line", arguments.command_line},
            {"simd", simd_target()},
            {"simulated", kSimulated}};
  for (const Measurement& found : measurements) json["measurements"].push_back(json_of(found));
  const std::string title = fmt::format("wearcast on {}{}", counted(plan.rank_counts.back(), "rank"),
                                        kSimulated ? ", simulated by SimGrid" : "");
  folder.save({{"scaling.csv", scaling_csv(measurements)},
               {"scaling.svg", scaling_plot(measurements, title)},
               {"scaling.json", to_text(json)}});
  print(world, table_of(measurements));
  world.together([&] {
    if (std::ranges::all_of(measurements, &Measurement::same_model)) return;
    throw run_error("A model depends on the number of ranks. That is a fault in wearcast or in its build.");
  });
}

}  // namespace

Command bench_command() {
  OptionGroup plan{
      "Measurements",
      {{"work", "A,B", "any of " + list_names(workload_names()) + " [all but the networks]", true},
       {"ranks", "N,M", "the numbers of ranks to measure [1, 2, 4 and so on, up to those started]", true},
       {"control", "", "also time weak scaling with barriers in place of all messages, and compare"}}};
  for (const Parameter& parameter : parameters_of<BenchSettings>())
    plan.options.push_back(option_of(parameter));
  return {.name = "bench",
          .summary = "Measure strong and weak scaling on generated data",
          .usage = "[--out DIR] [OPTIONS]",
          .groups = {plan,
                     {"Output",
                      {{"out", "DIR", "the folder for scaling.json, scaling.csv and scaling.svg [bench]"},
                       {"force", "", "replace earlier measurements"}}}},
          .examples =
              {"mpirun -n 8 wearcast bench --out scaling",
               "mpirun -n 64 wearcast bench --work boosting --scaling strong --rows 20000000 --out strong"},
          .run = bench};
}

}  // namespace wearcast::cli
