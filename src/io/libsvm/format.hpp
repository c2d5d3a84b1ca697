// LIBSVM's text: a label, then INDEX:VALUE for each feature that is not 0.
#pragma once

#include "formats.hpp"

namespace wearcast::io {

bool is_libsvm(FileStart& file);
Source inspect_libsvm(FileStart& file);
/// Passes over the files for the range of their indices. A layout in the options keeps its base.
void name_libsvm_features(const Communicator& comm, std::span<Source> sources, const ReadOptions& options,
                          SavedReading& reading);
RowNotes read_libsvm(const RowRequest& request);

}  // namespace wearcast::io
