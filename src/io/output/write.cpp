#include "wearcast/io/write.hpp"

#include <optional>

#include "listing.hpp"
#include "output/writers.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// Opens `file` on rank 0.
void start_file(const Communicator& comm, const std::filesystem::path& path,
                std::optional<PendingFile>& file) {
  if (io::extension_of(path) != ".csv" && !io::has_hdf5_extension(path)) {
    throw input_error("Cannot tell the format of {}. End its name with .csv or .h5.", path.string());
  }
  comm.together([&] {
    if (comm.is_root()) file.emplace(path);
  });
}

}  // namespace

void io::collect(const Communicator& comm, std::string_view bytes,
                 const std::function<void(int rank, std::string_view bytes)>& consume) {
  comm.together([&] {
    if (!comm.is_root()) return comm.send(0, bytes);
    int rank = 0;
    try {
      consume(rank, bytes);
      while (++rank < comm.size()) consume(rank, comm.receive(rank).bytes);
    } catch (const Error&) {
      // The later ranks are still waiting to send.
      while (++rank < comm.size()) comm.receive(rank);
      throw;
    }
  });
}

void check_table_path(const Communicator& comm, const std::filesystem::path& path) {
  std::optional<PendingFile> trial;
  start_file(comm, path, trial);
}

void write_table(const Communicator& comm, const Table& table, const std::filesystem::path& path,
                 std::span<const std::string> spelled_numbers) {
  std::optional<PendingFile> file;
  start_file(comm, path, file);
  if (io::has_hdf5_extension(path)) {
    io::write_hdf5(comm, table, file ? &*file : nullptr, path, spelled_numbers);
  } else {
    io::write_csv(comm, table, file ? &*file : nullptr);
  }
  comm.together([&] {
    if (file) file->commit();
  });
}

}  // namespace wearcast
