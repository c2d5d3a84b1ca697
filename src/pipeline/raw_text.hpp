#pragma once

// JSON holds only UTF-8, but the names and categories of a CSV file from Windows may be any bytes, and a
// loaded model must match them exactly.

#include "wearcast/pipeline/json.hpp"

namespace wearcast {

/// If some text is not UTF-8, stores each byte of every text as its Latin-1 character, and notes that.
void widen_raw_text(Json& model);
/// Undoes it. Throws an input error for a character that is no byte.
void restore_raw_text(Json& model);

}  // namespace wearcast
