#include "wearcast/parallel/launch.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

/// False where that cannot be told before MPI starts.
bool runs_on_one_machine() {
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* local_ranks = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (ranks != nullptr && local_ranks != nullptr) return std::string_view(ranks) == local_ranks;
  return std::ranges::none_of(std::array{"PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"},
                              [](const char* name) { return std::getenv(name) != nullptr; });
}

/// The user's own variables win.
void set_open_mpi_defaults() {
  // Without a launcher, Open MPI would start a daemon that only spawning needs.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  if (!runs_on_one_machine()) return;
  // Shared memory is enough. Probing for networks takes longer than many fits, and opens ports.
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
}

/// Whether every rank gets here within a few seconds. Otherwise the rest wait in a collective for this one.
bool all_ranks_failed(MPI_Comm failures) {
  using namespace std::chrono_literals;
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures, &arrival);
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (std::chrono::steady_clock::now() < deadline) {
    int arrived = 0;
    MPI_Test(&arrival, &arrived, MPI_STATUS_IGNORE);
    if (arrived != 0) return true;
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

int fail(const Error& error, const Communicator& world, MPI_Comm failures) {
  const bool shared = all_ranks_failed(failures);
  if (world.is_root() || !shared) std::fprintf(stderr, "wearcast: %s\n", printable(error.what()).c_str());
  const int status = static_cast<int>(error.status());
  if (!shared) MPI_Abort(MPI_COMM_WORLD, status);
  return status;
}

}  // namespace

int run_with_mpi(const std::function<int(const Communicator& world)>& program) {
  set_open_mpi_defaults();
  MPI_Init(nullptr, nullptr);
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);

  const Communicator world = Communicator::world();
  int status = 0;
  try {
    status = program(world);
  } catch (const Error& error) {
    status = fail(error, world, failures);
  } catch (const std::bad_alloc&) {
    status = fail(run_error("Out of memory. Ask for more memory or more nodes."), world, failures);
  } catch (const std::exception& error) {
    status = fail(run_error("Internal error: {}", error.what()), world, failures);
  }
  // The launcher kills the other ranks as soon as one exits with a failure.
  std::fflush(nullptr);
  MPI_Comm_free(&failures);
  MPI_Finalize();
  return status;
}

}  // namespace wearcast
