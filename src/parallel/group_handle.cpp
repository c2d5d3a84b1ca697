#include "group_handle.hpp"

#include <unistd.h>

#include <array>
#include <exception>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/parallel/from_mpi.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/parallel/observed_self.hpp"

namespace wearcast {
namespace {

/// MPI allows these two questions at any time.
bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace

double wall_seconds() { return mpi_is_running() ? MPI_Wtime() : seconds_since_start(); }

bool can_free_communicators() { return mpi_is_running() && std::uncaught_exceptions() == 0; }

void sleep_until_complete(MPI_Request& request) {
  constexpr int kPauseMicroseconds = 20000;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) usleep(kPauseMicroseconds);
}

Communicator from_mpi(MPI_Comm comm) {
  if (!mpi_is_running()) throw input_error("MPI is not running. Call MPI_Init, or use Communicator::self().");
  int joins_two_groups = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &joins_two_groups);
  if (comm == MPI_COMM_NULL || joins_two_groups != 0)
    throw input_error("The MPI communicator must be an intracommunicator that this rank belongs to.");
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &copy);
  // No call's status is read, so a failure that returned would leave wrong results.
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return Communicator(std::make_shared<GroupHandle>(copy));
}

std::optional<Communicator> from_fortran_handle(int handle) {
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started == 0) return std::nullopt;
  return from_mpi(MPI_Comm_f2c(handle));
}

Communicator observed_self(std::function<void()> on_collective) {
  return Communicator(std::make_shared<GroupHandle>(std::move(on_collective)));
}

GroupHandle::GroupHandle(MPI_Comm comm, GroupOptions options) : comm_(comm), options_(std::move(options)) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
}

GroupHandle::~GroupHandle() {
  if (comm_ == MPI_COMM_NULL || !can_free_communicators() || comm_ == MPI_COMM_WORLD) return;
  if (options_.traffic) {
    // The ranks compare their times afterwards, since a barrier before each call would change the work.
    std::vector<double>& seconds = collective_seconds_;
    const double own = std::reduce(seconds.begin(), seconds.end());
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), static_cast<int>(seconds.size()), MPI_DOUBLE, MPI_MIN, comm_);
    const double least = std::reduce(seconds.begin(), seconds.end());
    options_.traffic->communicating_seconds += least;
    options_.traffic->waiting_seconds += own - least;
  }
  MPI_Comm_free(&comm_);
}

NodeSum& GroupHandle::node_sum() {
  if (!node_sum_) node_sum_ = std::make_unique<NodeSum>(comm_, options_.piece_size, options_.pretended_node);
  return *node_sum_;
}

void GroupHandle::compare_signatures(const CallSignature& signature, bool sleep) const {
  constexpr int kLength = 64;
  std::vector<std::array<char, kLength>> calls(static_cast<std::size_t>(size_));
  std::string own(signature.name);
  if (!signature.argument_name.empty())
    own += fmt::format(" ({} = {})", signature.argument_name, signature.argument);
  own.resize(kLength);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(own.data(), kLength, MPI_CHAR, calls.data(), kLength, MPI_CHAR, comm_, &request);
  if (sleep) sleep_until_complete(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  for (std::size_t other = 1; other < calls.size(); ++other) {
    if (calls[other] == calls[0]) continue;
    throw std::logic_error(fmt::format(
        "The ranks of a group are in different collective calls: rank 0 in {}, and rank {} in {}.",
        calls[0].data(), other, calls[other].data()));
  }
}

}  // namespace wearcast
