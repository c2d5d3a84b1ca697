#include "fuzzing.hpp"

/// The lines in front make the file pass for LIBSVM.
void wearcast::fuzz::try_input(std::string_view bytes) {
  ReadOptions options;
  if (bytes.size() % 4 == 0) options.libsvm = LibsvmLayout{1, 3};
  read_bytes(fmt::format("1 1:2\n0 2:3\n1 1:4\n0 3:5\n{}", bytes), options, ColumnKind::inferred);
}
