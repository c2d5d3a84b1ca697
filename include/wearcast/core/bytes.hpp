#pragma once

// The binary form of checkpoints and of stream's saved states. A plain value is its bytes in memory. A
// string, vector or span is a 64-bit length and then its elements. Changing a type that is saved this way
// needs a new format version.

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "wearcast/core/error.hpp"

namespace wearcast {

static_assert(std::endian::native == std::endian::little);

/// Appends its arguments. It is called like `ByteReader`, so one template can both save and read a struct.
struct ByteWriter {
  std::string& bytes;

  void operator()(const auto&... values) { (write(values), ...); }

 private:
  template <class T>
  void write(const T& value) {
    if constexpr (!std::ranges::range<T>) {
      static_assert(std::is_trivially_copyable_v<T>);
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      write(std::uint64_t{value.size()});
      if constexpr (std::is_same_v<typename T::value_type, std::string>) {
        for (const std::string& text : value) write(text);
      } else if (!value.empty()) {
        bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
      }
    }
  }
};

/// Reads into its arguments. A length is checked against the bytes that are left before anything is
/// allocated.
struct ByteReader {
  std::string_view bytes;
  /// The message of the run error for damaged bytes.
  std::string_view complaint = "A saved fit is cut short.";

  void operator()(auto&... values) { (read(values), ...); }
  template <class T>
  T take() {
    T value{};
    read(value);
    return value;
  }
  void require(bool holds) const {
    if (!holds) throw Error(ExitStatus::failed, spell_options(complaint));
  }

 private:
  void read(bool& value) { value = take<std::uint8_t>() != 0; }
  template <class T>
  void read(T& value) {
    if constexpr (!std::ranges::range<T>) {
      copy(&value, sizeof value);
    } else if constexpr (std::is_same_v<typename T::value_type, std::string>) {
      value.resize(take_length(sizeof(std::uint64_t)));
      for (std::string& text : value) read(text);
    } else {
      value.resize(take_length(sizeof(value[0])));
      if (!value.empty()) copy(value.data(), value.size() * sizeof(value[0]));
    }
  }
  std::size_t take_length(std::size_t least_bytes_each) {
    const auto length = take<std::uint64_t>();
    require(length <= bytes.size() / least_bytes_each);
    return length;
  }
  void copy(void* to, std::size_t size) {
    require(size <= bytes.size());
    std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  }
};

template <class T>
void put(std::string& bytes, std::span<const T> values) {
  ByteWriter{bytes}(values);
}

/// Removes from the front of `bytes` a list that `put` wrote.
template <class Vector>
Vector take(std::string_view& bytes) {
  ByteReader reader{bytes};
  auto values = reader.take<Vector>();
  bytes = reader.bytes;
  return values;
}

}  // namespace wearcast
