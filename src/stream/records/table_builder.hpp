#pragma once

#include <unordered_map>

#include "records/schema.hpp"

namespace wearcast::stream {

/// Records are scored together when they arrive together, up to this many.
inline constexpr std::size_t kBatchRows = 1024;

/// Gathers readings into a table, which the code of `predict` can score.
class TableBuilder {
 public:
  explicit TableBuilder(const Schema& schema);

  void add(const Reading& reading);
  std::size_t size() const { return size_; }
  /// Leaves the builder empty.
  Table take();

 private:
  struct Input {
    std::size_t field;
    Column column;
    std::unordered_map<std::string, double> levels;
  };

  std::vector<Input> inputs_;
  std::size_t size_ = 0;
};

}  // namespace wearcast::stream
