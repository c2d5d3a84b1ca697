// What the libFuzzer programs share. Each defines `try_input`, which may throw only input errors.
#pragma once

#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "wearcast/core/error.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::fuzz {

void try_input(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Reads every column of a file in memory.
inline Table read_bytes(std::string_view bytes, const ReadOptions& options, ColumnKind kind) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 &&
          pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  const DataFiles files(Communicator::self(), {fmt::format("/proc/self/fd/{}", descriptor)}, options);
  std::vector<ColumnRequest> requests;
  // A few of LIBSVM's thousands do.
  constexpr std::size_t kMostRead = 50;
  for (const std::string& name : files.column_names()) {
    if (requests.size() < kMostRead) requests.push_back({name, kind});
  }
  Table table = files.read(requests);
  for (const Column& column : table.columns) {
    for (const double value : column.values)
      require(!std::isinf(value) && column.spell(value).empty() == is_missing(value));
  }
  return table;
}

}  // namespace wearcast::fuzz

// NOLINTBEGIN(readability-identifier-naming, misc-definitions-in-headers): libFuzzer calls these.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  // Open MPI would take the signals by which libFuzzer saves a failing input.
  setenv("OMPI_MCA_opal_signal", "", 1);
  MPI_Init(nullptr, nullptr);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wearcast;
  try {
    fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const Error& error) {
    fuzz::require(error.status() == ExitStatus::bad_input);
    // That would mean that counting and reading disagree on the rows.
    const std::string_view message = error.what();
    fuzz::require(!message.starts_with("/proc") ||
                  !message.substr(message.find(' ')).starts_with(" changed while"));
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming, misc-definitions-in-headers)
