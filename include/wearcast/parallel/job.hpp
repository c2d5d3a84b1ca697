#pragma once

// The limits on this run's time and memory, and the signals that ask it to stop.

#include <optional>
#include <string>
#include <string_view>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// For a program's `main`: installs a handler, so that the signal sets `was_signalled` instead of ending the
/// process. A second SIGINT still ends it.
void catch_signal(int signal);
/// Whether this rank has received a signal that was passed to `catch_signal`.
bool was_signalled();

/// Since the process loaded the library.
double seconds_since_start();

/// The time until the Slurm job's limit, if there is one. It may run `squeue`, so call it on one rank only.
std::optional<double> slurm_seconds_left();

std::string host_name();

/// The most resident memory that this rank has used so far.
double peak_memory_bytes();

struct MemoryLimit {
  double bytes_per_rank = 0;
  /// What imposes the limit, such as "the Slurm job".
  std::string source;

  /// Throws an error that names `purpose` if `bytes` is over the limit.
  void require(double bytes, std::string_view purpose) const;
};

/// Collective. The least of the Slurm job's, the control group's and the machine's memory, divided by the
/// number of ranks on the node.
MemoryLimit memory_limit(const Communicator& comm);

}  // namespace wearcast
