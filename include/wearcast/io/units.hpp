// Recognising units, and a row of them below the header.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wearcast::io {

/// Whether it is made of units that a machine shop uses, as in kN, mm/min or m/s^2.
bool is_unit(std::string_view text);
/// Ignores letter case and the spelling of micro.
bool is_same_unit(std::string_view one, std::string_view other);
/// The inside of [mm] or (mm), and any other text as it is.
std::string_view without_brackets(std::string_view text);

/// Whether the cell has nothing but - and =. An empty one counts.
bool is_dashes(const std::string& cell);
/// The number of cells up to the last that is not empty.
std::size_t extent(std::span<const std::string> cells);
/// Whether none of the cells is a number.
bool has_only_words(std::span<const std::string> cells);
/// Whether most of the filled cells are units, or in brackets.
bool has_mostly_units(std::span<const std::string> cells);

}  // namespace wearcast::io
