#include "fuzzing.hpp"

void wearcast::fuzz::try_input(std::string_view bytes) {
  if (!bytes.starts_with("\x93NUMPY")) return;
  read_bytes(bytes, {}, bytes.back() % 4 == 1 ? ColumnKind::text : ColumnKind::inferred);
}
