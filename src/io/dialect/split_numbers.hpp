// Some programs, such as Kistler's DynoWare in a German locale, write decimal commas between commas:
// 0,001,57,62 stands for 0.001 and 57.62. That can be read if every number has decimals.
#pragma once

#include <span>
#include <string_view>

namespace wearcast::io {

/// Puts a point between each whole number and the digits that follow it. Returns how many there are.
std::size_t join_split_numbers(std::span<char> line);
/// Whether a line that was joined still has a whole number, so that any of its points may be misplaced.
bool has_unpaired_number(std::string_view joined);

}  // namespace wearcast::io
