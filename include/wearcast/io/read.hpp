#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {
namespace io {
struct Source;
}

enum class ColumnKind {
  /// Numbers or text, whichever most cells are. A word among numbers is an error.
  inferred,
  number,
  /// Numbers are read as their spelling.
  text,
  /// Names a machine or tool: numbers if every cell is one that a double keeps whole, and text otherwise.
  identifier,
};

struct ColumnRequest {
  /// Matched as `find_name` does. The table's column takes this spelling.
  std::string name;
  ColumnKind kind = ColumnKind::inferred;
  /// If not, a column that no file has is left out of the table.
  bool required = true;
};

inline constexpr std::int64_t kMostLibsvmFeatures = 10000;

/// What a LIBSVM file does not say of itself.
struct LibsvmLayout {
  /// The index of the column V1.
  std::int64_t base = 1;
  std::int64_t width = 0;
};

struct ReadOptions {
  /// Lines at the start of each text file.
  std::int64_t skip = 0;
  /// That of the training data.
  std::optional<LibsvmLayout> libsvm;
};

/// The files to concatenate, with their formats and headers. No rows have been read yet.
class DataFiles {
 public:
  /// Collective. A folder stands for its data files, in natural order.
  DataFiles(const Communicator& comm, const std::vector<std::string>& paths, const ReadOptions& options = {});

  /// The columns of all files, in order of first appearance.
  const std::vector<std::string>& column_names() const { return column_names_; }
  /// Stands for the data in messages.
  const std::string& first_path() const;

  /// If any of the files is LIBSVM.
  const std::optional<LibsvmLayout>& libsvm() const { return libsvm_; }

  /// Collective. Reads this rank's share of the columns asked for, in that order.
  Table read(const std::vector<ColumnRequest>& columns) const;

 private:
  Communicator comm_;
  std::shared_ptr<const std::vector<io::Source>> sources_;
  std::vector<std::string> column_names_;
  std::optional<LibsvmLayout> libsvm_;
};

}  // namespace wearcast
