#include "fuzzing.hpp"

void wearcast::fuzz::try_input(std::string_view bytes) {
  read_bytes(bytes, {.pivot = {"V2", "V3"}}, ColumnKind::inferred);
}
