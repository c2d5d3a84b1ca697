#include "fuzzing.hpp"

/// The last byte of the header's text chooses options.
void wearcast::fuzz::try_input(std::string_view bytes) {
  if (!bytes.starts_with("MATLAB 5.0 MAT-file") || bytes.size() < 128) return;
  ReadOptions options;
  if (bytes[115] == 1) options.datasets = {"run"};
  read_bytes(bytes, options, bytes[115] == 2 ? ColumnKind::text : ColumnKind::inferred);
}
