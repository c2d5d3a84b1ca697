// From files of raw signals to a table with one row for each cut.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wearcast/extraction/options.hpp"
#include "wearcast/io/gaps.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast {

struct ExtractedCuts {
  /// With the joins and the failures.
  DataFiles table;
  /// How it was made, as `SavedReading::extraction` holds it.
  std::string record;
};

/// Collective. Ranks take whole files, or parts of a large one. `log` hears on rank 0 what was found.
/// `readings` are numbers that only look like marks for a gap. A lone rank may give a table `in_memory` in
/// place of the paths.
ExtractedCuts extract_cuts(const Communicator& comm, const std::vector<std::string>& paths,
                           const ReadOptions& reading, const ExtractOptions& options,
                           const GapMarks& readings, const std::function<void(const std::string&)>& log,
                           std::optional<MemoryTable> in_memory = {});

/// Collective. Opens data for a model whose table was extracted, as `reading.trained` says. Raw files are
/// extracted in the same way, and tables of features are taken as they are.
DataFiles open_as_extracted(const Communicator& comm, const std::vector<std::string>& paths,
                            const ReadOptions& reading);

}  // namespace wearcast
