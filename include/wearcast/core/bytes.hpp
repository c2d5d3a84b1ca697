#pragma once

// Lists of plain values, each after its length. Checkpoints hold these, so a change to a type that goes
// through here needs a new checkpoint format.

#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "wearcast/core/error.hpp"

namespace wearcast {

template <class T>
void put(std::string& bytes, std::span<const T> values) {
  const std::size_t count = values.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  if (count > 0) bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <class Vector>
Vector take(std::string_view& bytes) {
  constexpr std::size_t kEach = sizeof(typename Vector::value_type);
  std::size_t count = 0;
  if (bytes.size() >= sizeof count) std::memcpy(&count, bytes.data(), sizeof count);
  if (bytes.size() < sizeof count || count > (bytes.size() - sizeof count) / kEach)
    throw run_error("A saved fit is cut short.");
  Vector values;
  values.resize(count);
  if (count > 0) std::memcpy(static_cast<void*>(values.data()), bytes.data() + sizeof count, count * kEach);
  bytes.remove_prefix(sizeof count + count * kEach);
  return values;
}

}  // namespace wearcast
