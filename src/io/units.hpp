#pragma once

#include <string_view>

namespace wearcast::io {

/// Whether it is made of units that a machine shop uses, as in kN, mm/min or m/s^2.
bool is_unit(std::string_view text);
/// Whatever their letter case, or spelling of micro.
bool is_same_unit(std::string_view one, std::string_view other);
/// The inside of [mm] or (mm), and any other text as it is.
std::string_view without_brackets(std::string_view text);

}  // namespace wearcast::io
