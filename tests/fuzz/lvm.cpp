#include "fuzzing.hpp"

void wearcast::fuzz::try_input(std::string_view bytes) {
  if (!bytes.starts_with("LabVIEW Measurement")) return;
  ReadOptions options;
  if (bytes.size() % 2 == 1) options.text = {"Segment", "Comment"};
  read_bytes(bytes, options, ColumnKind::inferred);
}
