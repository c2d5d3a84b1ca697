#pragma once

#include <mpi.h>

#include <cstddef>

namespace wearcast {

/// Memory that all ranks of one node see. MPI's shared windows would do the same, but a failure to get one
/// ends the job, and freeing one waits for all ranks.
class SharedMemory {
 public:
  /// Collective over `node`. It may fail on some ranks alone, as where /dev/shm is full or is not shared.
  SharedMemory(MPI_Comm node, std::size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  /// Null after a failure.
  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  std::size_t bytes_;
};

}  // namespace wearcast
