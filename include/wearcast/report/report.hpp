#pragma once

#include <string>
#include <utility>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// A page that needs no other file, and each of its figures again.
struct Report {
  std::string page;
  /// File names of small letters, digits and hyphens that end in ".svg", with their text.
  std::vector<std::pair<std::string, std::string>> figures;
};

/// What it takes to repeat a run. None of it depends on the ranks or the output folder.
struct Provenance {
  std::string version;
  /// For a POSIX shell.
  std::string command;
  /// The text of the `repeat.ini` that the command names, if it does.
  std::string configuration;
  /// Empty if the run has none to choose.
  std::string seed;
  std::vector<SourceFile> files;
  std::int64_t rows = 0;
};

/// What stands in for a report that could not be made.
Report failed_report(std::string_view reason);

}  // namespace wearcast
