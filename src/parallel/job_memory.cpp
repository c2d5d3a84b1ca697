#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

#include "wearcast/core/error.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

double from_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtod(text, nullptr);
}

/// The job's memory on this node. Not every cluster enforces it with a control group.
double slurm_node_bytes(double local_ranks) {
  const double cpus = std::max(from_environment("SLURM_CPUS_ON_NODE"),
                               local_ranks * std::max(1.0, from_environment("SLURM_CPUS_PER_TASK")));
  const double mebibytes =
      std::max(from_environment("SLURM_MEM_PER_NODE"), cpus * from_environment("SLURM_MEM_PER_CPU"));
  return mebibytes > 0 ? mebibytes * 1024 * 1024 : kUnlimited;
}

/// The lowest memory limit of this process's control group and its ancestors, in cgroup version 1 or 2.
double control_group_bytes() {
  double least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part : std::filesystem::path(line.substr(line.find(":/") + 1))) {
      folder /= part.relative_path();
      double bytes = 0;
      if (std::ifstream(folder / (unified ? "memory.max" : "memory.limit_in_bytes")) >> bytes)
        least = std::min(least, bytes);
    }
  }
  return least;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

double peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024;
}

void MemoryLimit::require(double bytes, std::string_view purpose) const {
  if (bytes <= bytes_per_rank) return;
  throw run_error(
      "{} needs about {:.0f} MB per rank, and {} has {:.0f} MB per rank. Ask for more memory, as with "
      "--mem-per-cpu, or for more nodes.",
      purpose, bytes / 1e6, source, bytes_per_rank / 1e6);
}

MemoryLimit memory_limit(const Communicator& comm) {
  const std::size_t node = std::hash<std::string>()(host_name());
  const auto local_ranks = static_cast<double>(std::ranges::count(comm.all_gather(node), node));
  const double machine =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::array limits{slurm_node_bytes(local_ranks), control_group_bytes(), machine};
  for (double& limit : limits) limit /= local_ranks;
  comm.min(limits);
  constexpr std::array kSources{"the Slurm job", "the control group", "the machine"};
  const auto least = static_cast<std::size_t>(std::ranges::min_element(limits) - limits.begin());
  return {limits[least], kSources[least]};
}

}  // namespace wearcast
