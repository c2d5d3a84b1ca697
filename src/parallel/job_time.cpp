#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "wearcast/core/format.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast {
namespace {

std::atomic<bool> signalled = false;
const auto process_start = std::chrono::steady_clock::now();

/// The job's end as a Unix time. Slurm sets SLURM_JOB_END_TIME only from version 23.02.
std::optional<double> end_time_from_squeue(long long job) {
  FILE* answer = popen(
      fmt::format("SLURM_TIME_FORMAT=%s squeue --noheader --jobs={} --format=%e 2>/dev/null", job).c_str(),
      "r");
  if (answer == nullptr) return std::nullopt;
  double end = 0;
  const bool known = std::fscanf(answer, "%lf", &end) == 1;
  pclose(answer);
  return known ? std::optional(end) : std::nullopt;
}

}  // namespace

void catch_signal(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  // A shell ignores SIGINT for its background jobs, so that Ctrl-C spares them.
  if (signal == SIGINT && action.sa_handler == SIG_IGN) return;
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
  sigaction(signal, &action, nullptr);
}

bool was_signalled() { return signalled; }

double seconds_since_start() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - process_start).count();
}

std::optional<double> slurm_seconds_left() {
  const char* job = std::getenv("SLURM_JOB_ID");
  const char* given = std::getenv("SLURM_JOB_END_TIME");
  const auto now = static_cast<double>(std::time(nullptr));
  // A time in the past is from before the limit was raised.
  double end = given == nullptr ? 0 : std::strtod(given, nullptr);
  if (end <= now && job != nullptr) end = end_time_from_squeue(std::strtoll(job, nullptr, 10)).value_or(0);
  return end > now ? std::optional(end - now) : std::nullopt;
}

}  // namespace wearcast
