#include "mat/unpacked_copy.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "mat/variable_bytes.hpp"

namespace wearcast::io {

UnpackedCopy::UnpackedCopy(const std::string& path, const PackedVariable& variable)
    : memory_(fdopen(memfd_create("wearcast-mat", MFD_CLOEXEC), "w")) {
  const auto append = [&](std::span<const char> bytes) {
    if (!memory_ || std::fwrite(bytes.data(), 1, bytes.size(), memory_.get()) < bytes.size() ||
        std::fflush(memory_.get()) != 0)
      throw run_error("Cannot unpack {} in memory: {}.", path, std::strerror(errno));
  };
  std::ifstream file(path, std::ios::binary);
  std::array<char, kMatHeaderBytes> header{};
  if (!file.read(header.data(), header.size())) throw damaged_mat_error(path);
  // These bytes say where the insides of objects lie, which the copy lacks.
  std::ranges::fill(std::span(header).subspan(116, 8), 0);
  append(header);

  VariableBytes bytes(file, variable.start, variable.stored_bytes, true);
  std::vector<char> piece(std::min<std::uint64_t>(variable.unpacked_bytes, 256 << 10));
  std::uint64_t total = 0;
  while (const std::size_t count = bytes.unpack(piece)) {
    total += count;
    if (total > variable.unpacked_bytes) throw damaged_mat_error(path);
    append(std::span(piece).first(count));
  }
  // Some files lack the padding after their last value, or have no checksum. SciPy reads those too.
  constexpr std::uint64_t kMostPadding = 7;
  if (total + kMostPadding < variable.unpacked_bytes || !(bytes.is_verified() || bytes.lacks_end()))
    throw damaged_mat_error(path);
}

std::string UnpackedCopy::path() const { return fmt::format("/proc/self/fd/{}", fileno(memory_.get())); }

}  // namespace wearcast::io
