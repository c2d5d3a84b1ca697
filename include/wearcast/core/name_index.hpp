#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

namespace wearcast {

/// Finds names as `find_name` does, in a time that does not grow with their number.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names = {});

  /// Gives the name the next position.
  void add(const std::string& name);

  std::optional<std::size_t> find(const std::string& name) const;
  /// The first position with just this spelling.
  std::optional<std::size_t> find_exact(const std::string& name) const;

 private:
  std::size_t count_ = 0;
  std::unordered_map<std::string, std::size_t> exact_;
  /// Nothing where several names fold alike.
  std::unordered_map<std::string, std::optional<std::size_t>> folded_;
};

}  // namespace wearcast
