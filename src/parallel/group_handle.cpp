#include "group_handle.hpp"

#include <exception>
#include <numeric>

namespace wearcast {

GroupHandle::GroupHandle(MPI_Comm comm, bool owned, std::shared_ptr<Traffic> traffic)
    : comm_(comm), owned_(owned) {
  int size = 1;
  MPI_Comm_size(comm, &size);
  if (size > 1) traffic_ = std::move(traffic);
}

GroupHandle::~GroupHandle() {
  // The other ranks may not be unwinding.
  if (!owned_ || std::uncaught_exceptions() > 0) return;
  if (traffic_) {
    // Comparing afterwards, rather than putting a barrier before each call, leaves the measured work as it
    // is.
    std::vector<double>& seconds = collective_seconds_;
    const double own = std::reduce(seconds.begin(), seconds.end());
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), static_cast<int>(seconds.size()), MPI_DOUBLE, MPI_MIN, comm_);
    const double least = std::reduce(seconds.begin(), seconds.end());
    traffic_->communicating_seconds += least;
    traffic_->waiting_seconds += own - least;
  }
  MPI_Comm_free(&comm_);
}

GroupHandle::Call GroupHandle::collective(std::size_t bytes_sent) {
  if (!traffic_) return Call(nullptr);
  traffic_->bytes_sent += static_cast<std::int64_t>(bytes_sent);
  return Call(&collective_seconds_.emplace_back());
}

GroupHandle::Call GroupHandle::with_one_rank(std::size_t bytes_sent) {
  if (!traffic_) return Call(nullptr);
  traffic_->bytes_sent += static_cast<std::int64_t>(bytes_sent);
  return Call(&traffic_->waiting_seconds);
}

}  // namespace wearcast
