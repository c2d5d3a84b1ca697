#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace wearcast {

/// Aligned to a cache line, and on huge pages when large: page faults otherwise cost as much as reading a
/// file.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory) noexcept;

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_aligned(memory); }
  template <class U>
  void construct(U* place) noexcept {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

/// A vector for per-row data. `Buffer<T>(n)` and `resize(n)` leave the new elements uninitialised.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace wearcast
