#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast::io {

struct PickledClass {
  /// Without its module.
  std::string name;
  /// Where its arguments start among the items.
  std::size_t first_item = 0;
};

/// The strings and numbers in a Python pickle, in order and without their nesting. Nothing in it is run.
struct Pickle {
  /// Numbers are spelled, and None is empty.
  std::vector<std::string> texts;
  /// Positions in `texts`.
  std::vector<std::uint32_t> items;
  /// The classes that protocols 0 to 3 name, in order.
  std::vector<PickledClass> classes;
  /// How many items come before the first list.
  std::size_t before_list = 0;
  /// Whether it was read to its end, and the first list holds only strings and numbers.
  bool is_plain = false;

  const std::string& operator[](std::size_t item) const { return texts[items[item]]; }
};

Pickle scan_pickle(std::string_view bytes);

}  // namespace wearcast::io
