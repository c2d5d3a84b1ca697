#include "wearcast/parallel/launch.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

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
  // Without a launcher, Open MPI would start a daemon that only spawning needs.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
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
