#include "shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <random>
#include <string>

namespace wearcast {
namespace {

/// Takes the pages now, because touching one that a full /dev/shm cannot give would end the process. So would
/// asking for more than `ulimit -f` allows.
bool reserve_pages(int file, std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur &&
         posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0;
}

}  // namespace

SharedMemory::SharedMemory(MPI_Comm node, std::size_t bytes) : bytes_(bytes) {
  const auto name_of = [](std::uint64_t key) { return "/wearcast-" + std::to_string(key); };
  int rank = 0;
  MPI_Comm_rank(node, &rank);

  // It stays 0 if the first rank cannot make the memory.
  std::uint64_t key = 0;
  int file = -1;
  if (rank == 0) {
    std::random_device device;
    const std::uint64_t drawn = std::uniform_int_distribution<std::uint64_t>(1)(device);
    file = shm_open(name_of(drawn).c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (file >= 0 && reserve_pages(file, bytes)) {
      key = drawn;
    } else if (file >= 0) {
      shm_unlink(name_of(drawn).c_str());
    }
  }
  MPI_Bcast(&key, 1, MPI_UINT64_T, 0, node);
  if (key != 0) {
    if (rank != 0) file = shm_open(name_of(key).c_str(), O_RDWR, 0);
    // Without a name, the memory goes when its last user does, however that ends.
    MPI_Barrier(node);
    if (rank == 0) shm_unlink(name_of(key).c_str());
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED) data_ = mapped;
  }
  if (file >= 0) close(file);
}

SharedMemory::~SharedMemory() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

}  // namespace wearcast
