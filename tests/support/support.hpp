#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast::test {

/// A folder that all ranks see, removed at the end of the test. Making and destroying it are collective.
class ScratchFolder {
 public:
  /// `main` calls this with all ranks, or with this process alone if it has not started MPI.
  static void share_among(const Communicator& ranks);

  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Collective. Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

/// Runs `test` once for each SIMD target that this CPU supports, with its name.
void on_each_simd_target(const std::function<void(const std::string& target)>& test);

/// This rank's part of values that every rank holds in full.
template <class Vector>
Vector share_of(const Vector& all, const Communicator& comm) {
  const Share share = Share::of(static_cast<std::int64_t>(all.size()), comm);
  return Vector(all.begin() + share.first_row, all.begin() + share.end_row());
}

/// This rank's share of columns that every rank holds in full.
Table table_of(std::vector<Column> columns, const Communicator& comm);
Column number_column(const std::string& name, const std::vector<double>& values);
/// An empty text is a missing value.
Column text_column(const std::string& name, const std::vector<std::string>& texts);

/// `value(0)` to `value(rows - 1)`.
template <class Value>
auto generate(std::size_t rows, Value value) {
  std::vector<decltype(value(rows))> values;
  values.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) values.push_back(value(row));
  return values;
}

}  // namespace wearcast::test
