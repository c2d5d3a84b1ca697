#include "trees/grower/record_writer.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace wearcast::trees {

namespace {

/// For more than 16 bytes. At these sizes a call of memcpy costs more than the copy.
void copy_long(std::uint32_t* place, const std::uint8_t* cells, std::size_t bytes) {
  for (std::size_t offset = 0; offset + 16 < bytes; offset += 16)
    std::memcpy(place + offset / 4, cells + offset, 16);
  std::memcpy(place + bytes / 4 - 4, cells + bytes - 16, 16);
}

}  // namespace

void RecordWriter::write(std::span<const std::uint32_t> rows, std::uint32_t* const* places) const {
  const std::uint8_t* const cells = bins.cells_of(bins.features().first);
  const std::size_t stride = bins.stride();
  const std::size_t word_offset = first_word();
  const auto write_first = [&](auto bytes) {
    words.with_word(0, [=](auto word_of) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        // Read first, since the compiler must assume that a store changes them.
        std::uint32_t* const place = places[i];
        const std::size_t row = rows[i];
        const std::int64_t word = word_of(row);
        if constexpr (std::is_integral_v<decltype(bytes)>) {
          // A long row's lines are too many for the CPU to fetch ahead by itself.
          const std::size_t soon = std::min(i + 8, rows.size() - 1);
          for (std::size_t offset = 0; offset < std::min<std::size_t>(bytes, 256); offset += 64) {
            __builtin_prefetch(cells + rows[soon] * stride + offset + 32);
            __builtin_prefetch(places[soon] + offset / 4 + 8, 1);
          }
          copy_long(place, cells + row * stride, bytes);
        } else {
          std::memcpy(place, cells + row * stride, bytes);
        }
        std::memcpy(place + word_offset, &word, sizeof word);
      }
    });
  };
  // A size that the compiler knows takes no call. It may run into the first word, which is written next.
  const std::size_t bytes = 4 * first_word();
  if (bytes <= 8) {
    write_first(std::integral_constant<std::size_t, 8>());
  } else if (bytes <= 16) {
    write_first(std::integral_constant<std::size_t, 16>());
  } else if (bytes <= 24) {
    write_first(std::integral_constant<std::size_t, 24>());
  } else if (bytes <= 32) {
    write_first(std::integral_constant<std::size_t, 32>());
  } else {
    write_first(bytes);
  }
  for (std::size_t later = 1; later < words.layout().size(); ++later) {
    words.with_word(later, [=](auto word_of) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::int64_t word = word_of(rows[i]);
        std::memcpy(places[i] + word_offset + 2 * later, &word, sizeof word);
      }
    });
  }
}

}  // namespace wearcast::trees
