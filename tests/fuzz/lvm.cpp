#include "fuzzing.hpp"

void wearcast::fuzz::try_input(std::string_view bytes) {
  if (bytes.starts_with("LabVIEW Measurement")) read_bytes(bytes, {}, ColumnKind::inferred);
}
