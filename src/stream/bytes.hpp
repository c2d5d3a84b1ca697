#pragma once

// Saved states are made of these, so a change here needs a new format version.

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/core/error.hpp"

namespace wearcast::stream {

static_assert(std::endian::native == std::endian::little);

/// Has the calls of `ByteReader`, so that one function can say what is saved and what is read.
struct ByteWriter {
  std::string& bytes;

  template <class T>
  void plain(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void flag(bool value) { plain(value); }
  /// A string or a vector of plain values.
  template <class List>
  void list(const List& values) {
    plain(std::uint64_t{values.size()});
    if (!values.empty())
      bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
  }
  void texts(const std::vector<std::string>& values) {
    plain(std::uint64_t{values.size()});
    for (const std::string& text : values) list(text);
  }
};

/// Throws if the bytes end too soon.
struct ByteReader {
  std::string_view bytes;

  template <class T>
  void plain(T& value) {
    copy(&value, sizeof value);
  }
  void flag(bool& value) { value = take<std::uint8_t>() != 0; }
  template <class List>
  void list(List& values) {
    values.resize(count(sizeof(typename List::value_type)));
    if (!values.empty()) copy(values.data(), values.size() * sizeof(values[0]));
  }
  void texts(std::vector<std::string>& values) {
    values.resize(count(sizeof(std::uint64_t)));
    for (std::string& text : values) list(text);
  }

  template <class T>
  T take() {
    T value{};
    plain(value);
    return value;
  }
  /// Of things that take at least `each` bytes.
  std::size_t count(std::size_t each) {
    const auto number = take<std::uint64_t>();
    require(number <= bytes.size() / each);
    return number;
  }
  static void require(bool holds) {
    if (!holds) throw run_error("The saved state is damaged. Start anew with another --consumer-group.");
  }

 private:
  void copy(void* to, std::size_t size) {
    require(size <= bytes.size());
    std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  }
};

}  // namespace wearcast::stream
