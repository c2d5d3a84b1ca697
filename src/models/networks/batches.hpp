#pragma once

#include <vector>

#include "networks/coding.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::networks {

/// Hands out the examples of some rows in seeded batches. A batch is cut into groups of `kGroupSize` whatever
/// the ranks, and each rank gets whole groups. The rank that holds a row makes its example when it is needed,
/// and sends it on. It refers to its arguments.
class Batches {
 public:
  /// Collective. Each example has `inputs` inputs.
  Batches(const Communicator& comm, const Examples& examples, const RowMask& rows, const Coding& coding,
          std::size_t inputs);

  /// The examples of all ranks.
  std::int64_t count() const { return starts_.back(); }
  /// Collective. It is 1 for even weights, and larger the more of their sum a few rows have.
  double mean_squared_weight() const;

  /// Collective. This rank's examples among `size` from `first` on, in the order of the given epoch. A row of
  /// the result holds the inputs, the targets and a weight. The weights of all examples have a mean of 1.
  Matrix fetch(const Random& random, std::uint64_t epoch, std::int64_t first, std::size_t size);

 private:
  void write(std::int64_t own_example, float* record) const;

  const Communicator& comm_;
  const Examples& examples_;
  const Coding& coding_;
  std::size_t inputs_;
  std::size_t width_;
  std::vector<std::size_t> rows_;
  /// Each rank's first example, and then the count.
  std::vector<std::int64_t> starts_{0};
  double mean_weight_;

  Buffer<float> own_;
  std::vector<Buffer<float>> sent_;
  Buffer<float> received_;
};

}  // namespace wearcast::networks
