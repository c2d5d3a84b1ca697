#include "commands/fit_run.hpp"

#include <algorithm>
#include <cmath>

#include "job_options.hpp"
#include "output/provenance.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/problem_options.hpp"

namespace wearcast::cli {
namespace {

Context job_context(const Communicator& world, const Arguments& arguments) {
  Context context = console_context(world);
  context.checkpoint = checkpoint_wanted(world, arguments);
  context.catch_signals = true;
  context.provenance = provenance_of(arguments);
  return context;
}

}  // namespace

FitRun::FitRun(const Communicator& world, const Arguments& arguments, const DataNeeds& needs,
               const char* work)
    : arguments_(arguments),
      context_(job_context(world, arguments)),
      folder_(world, arguments),
      data_(load(needs)),
      feature_warnings_(data_.feature_warnings) {
  folder_.protect(data_.table);
  context_.warn = [this](const Warning& warning) { show(warning); };
  context_.progress = [this](double done) { progress_.value().update(done); };
  context_.end_phase = [this, work](const std::string& phase) {
    folder_.end_phase(phase);
    if (phase == "read") progress_.emplace(work);
  };
}

TrainingData FitRun::load(const DataNeeds& needs) const {
  ProblemOptions problem = problem_wanted(arguments_);
  problem.formula = arguments_.required("formula");
  problem.label_bounds = bounds_wanted(arguments_);
  return load_dataset(data_source(arguments_), problem, context_, needs);
}

/// Shows only the first few warnings about features.
void FitRun::show(const Warning& warning) const {
  constexpr std::ptrdiff_t kMostShown = 8;
  const std::vector<std::string>& all = feature_warnings_;
  const auto position = std::ranges::find(all, warning.text) - all.begin();
  if (position == std::ssize(all)) {
    tell(context_.comm, warning.text);
  } else if (position < kMostShown) {
    tell(context_.comm, "Warning: " + warning.text);
  } else if (position == kMostShown) {
    tell(context_.comm, fmt::format("results.json has all {} warnings.", all.size()));
  }
}

void FitRun::print_plan(const RunPlan& plan) const {
  const Communicator& world = context_.comm;
  const auto& [folds, candidates, size, suggested, limit] = plan;
  // The estimate may be 30% short.
  const auto mebibytes = 100 * std::llround(std::ceil(suggested.bytes_per_rank / 0.7 / (100 * 1024 * 1024)));
  const Json json{{"rows", data_.table.share.total_rows},
                  {"features", data_.problem.terms.features.size()},
                  {"folds", folds},
                  {"candidates", candidates},
                  {"ranks", size.ranks},
                  {"rank_groups", size.groups},
                  {"memory_per_rank_mb", std::llround(size.bytes_per_rank / 1e6)},
                  {"memory_limit_mb", std::llround(limit.bytes_per_rank / 1e6)},
                  {"suggested", fmt::format("--ntasks={} --mem-per-cpu={}M", suggested.ranks, mebibytes)}};
  if (size.bytes_per_rank > limit.bytes_per_rank)
    tell(world, fmt::format("Warning: on these ranks it may not fit the memory of {}.", limit.source));
  if (arguments_.is_on("json")) return print(world, to_text(json));
  std::vector<std::vector<std::string>> rows;
  for (const auto& entry : json.items()) {
    std::string name = entry.key();
    std::string value = entry.value().is_string() ? entry.value().get<std::string>() : entry.value().dump();
    if (name.ends_with("_mb")) name.resize(name.size() - 3), value += " MB";
    std::ranges::replace(name, '_', ' ');
    rows.push_back({name, value});
  }
  print(world, text_table(rows, "ll"));
}

void FitRun::save(RunResult& result, RunFiles files) {
  files.results = to_text(result.results);
  files.report = std::move(result.report);
  folder_.end_phase("report");
  folder_.save(files);
  result.checkpoint->remove();
}

}  // namespace wearcast::cli
