#pragma once

#include <cstddef>
#include <span>

namespace wearcast {

/// Cuts `values` into `count` slices of nearly equal length, and returns one of them.
template <class T>
std::span<T> slice_of(std::span<T> values, int index, int count) {
  const auto start = [&](int slice) {
    return values.size() * static_cast<std::size_t>(slice) / static_cast<std::size_t>(count);
  };
  return values.subspan(start(index), start(index + 1) - start(index));
}

}  // namespace wearcast
