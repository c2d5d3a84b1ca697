#include "wearcast/parallel/launch.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "launcher_connection.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

bool has_launcher() { return is_set("PMIX_RANK") || is_set("PMI_RANK") || is_set("OMPI_COMM_WORLD_SIZE"); }

/// The shell of `srun --pty`, and processes that mpirun starts, inherit srun's variables but are not its
/// tasks.
bool is_one_of_several_srun_tasks() {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return tasks != nullptr && std::strtol(tasks, nullptr, 10) > 1 && !is_set("SLURM_PTY_PORT") &&
         !is_set("OMPI_COMM_WORLD_SIZE");
}

int refuse_separate_ranks() {
  if (const char* task = std::getenv("SLURM_PROCID"); task == nullptr || std::string_view(task) == "0") {
    std::fputs(
        "wearcast: srun started separate programs of one rank each, which would all write the same files. "
        "Use srun --mpi=pmix, or mpirun.\n",
        stderr);
  }
  return static_cast<int>(ExitStatus::bad_input);
}

/// False if the launcher's variables do not tell.
bool runs_on_one_machine() {
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* local_ranks = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (ranks != nullptr && local_ranks != nullptr) return std::string_view(ranks) == local_ranks;
  return !has_launcher();
}

/// Variables that the user has set are left as they are.
void set_open_mpi_defaults() {
  // Without a launcher, Open MPI would start a daemon that only spawning needs.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Open MPI 4 takes any process in a job step for one of srun's ranks, and aborts if it finds no PMIx.
  if (!has_launcher()) {
    for (const char* name : {"SLURM_STEP_ID", "SLURM_STEPID", "SLURM_NODELIST"}) unsetenv(name);
    // Processes without a launcher would share one session folder, and each would remove it when it ends.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    // A lone rank has no use for a list of the machine's devices, which takes a third of its start.
    setenv("HWLOC_COMPONENTS", "-pci,-linuxio", 0);
    setenv("HWLOC_PLUGINS_PATH", "", 0);
  }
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

/// After a failing exit status, Open MPI 4's mpirun prints a screen of notices that bury our message. After
/// an abort it prints none, and the rank's own notice can be turned off. Open MPI 5 prints one either way.
bool silence_abort() {
  auto* is_quiet = static_cast<bool*>(dlsym(RTLD_DEFAULT, "orte_execute_quiet"));
  if (is_quiet != nullptr) *is_quiet = true;
  return is_quiet != nullptr;
}

int fail(const Error& error, const Communicator& world, MPI_Comm failures) {
  const bool shared = all_ranks_failed(failures);
  if (world.is_root() || !shared) std::fprintf(stderr, "wearcast: %s\n", printable(error.what()).c_str());
  const int status = static_cast<int>(error.status());
  std::fflush(nullptr);
  const bool is_silent = silence_abort();
  if (!shared) MPI_Abort(MPI_COMM_WORLD, status);
  // Between nodes, an abort could overtake the message.
  if (is_silent && has_launcher() && runs_on_one_machine()) {
    MPI_Barrier(failures);
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  return status;
}

}  // namespace

int run_with_mpi(const std::function<int(const Communicator& world)>& program) {
  if (is_one_of_several_srun_tasks() && !has_launcher()) return refuse_separate_ranks();
  set_open_mpi_defaults();
  MPI_Init(nullptr, nullptr);
  send_to_launcher_without_delay();
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);

  const Communicator world = Communicator::world();
  int status = 0;
  try {
    status = world.size() == 1 && is_one_of_several_srun_tasks() ? refuse_separate_ranks() : program(world);
  } catch (const Error& error) {
    status = fail(error, world, failures);
  } catch (const std::bad_alloc&) {
    status = fail(run_error("Out of memory on rank {}. Ask for more memory or more nodes.", world.rank()),
                  world, failures);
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
