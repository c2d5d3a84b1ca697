#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// Holds an MPI communicator and, given a `Traffic`, times its calls. Destroying it is collective.
class GroupHandle {
 public:
  /// Times a call from its making to its end.
  class Call {
   public:
    explicit Call(double* seconds) : seconds_(seconds), start_(seconds == nullptr ? 0 : MPI_Wtime()) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      if (seconds_ != nullptr) *seconds_ += MPI_Wtime() - start_;
    }

   private:
    double* seconds_;
    double start_;
  };

  GroupHandle(MPI_Comm comm, bool owned, std::shared_ptr<Traffic> traffic = nullptr);
  GroupHandle(const GroupHandle&) = delete;
  GroupHandle& operator=(const GroupHandle&) = delete;
  ~GroupHandle();

  MPI_Comm comm() const { return comm_; }
  const std::shared_ptr<Traffic>& traffic() const { return traffic_; }

  /// Calls do not nest.
  [[nodiscard]] Call collective(std::size_t bytes_sent);
  /// Its time counts as waiting, since such messages are few and short.
  [[nodiscard]] Call with_one_rank(std::size_t bytes_sent);

 private:
  MPI_Comm comm_;
  bool owned_;
  /// Null if nothing is measured, as in a group of one.
  std::shared_ptr<Traffic> traffic_;
  std::vector<double> collective_seconds_;
};

}  // namespace wearcast
