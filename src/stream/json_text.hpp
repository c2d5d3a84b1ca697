#pragma once

// Writes JSON piece by piece. Building a document for each record would take longer than scoring it.

#include <string>
#include <string_view>

#include "wearcast/table/table.hpp"

namespace wearcast::stream {

/// Text that is not UTF-8 is taken as Latin-1, so that no byte is lost.
void append_string(std::string& json, std::string_view text);
/// Spells it as `predict` does, or as null if it is not finite.
void append_number(std::string& json, double value);
/// A string for a column of text or times, and otherwise a number.
void append_value(std::string& json, const Column& column, double value);

/// `"name":`
std::string member_start(std::string_view name);

}  // namespace wearcast::stream
