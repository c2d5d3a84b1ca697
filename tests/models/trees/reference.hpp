#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "trees/learners.hpp"

namespace wearcast::test {

using namespace trees;

enum class Method { tree, forest, boosting };

/// The settings of any of the three learners.
struct Setup : BoostingSettings {
  Method method;
  const ImpurityKind* impurity = nullptr;

  /// The method's defaults.
  explicit Setup(Method chosen);
  /// Sets the loss of boosting, or else the impurity.
  void minimise(const std::string& name);
};

Setup with_shape(Method method, std::int64_t depth, std::int64_t leaf_rows, std::int64_t rounds);

/// Keeps the records of a fit, for the next fit to resume from.
class MemoryCheckpoint final : public FitCheckpoint {
 public:
  void resume(const Reader& read) override;
  void record_state(std::size_t /*steps*/, const Writer& /*write*/) override {
    throw std::logic_error("Trees only append.");
  }
  void record(std::size_t steps, const Writer& write) override;

 private:
  std::string bytes_;
  /// The steps done at first, and after each record.
  std::vector<std::size_t> steps_{0};
};

/// All rows of a problem, held by every rank.
struct Sample {
  std::vector<std::vector<double>> columns;
  /// By column; 0 for numbers.
  std::vector<std::size_t> categories;
  std::vector<double> labels;
  RowMask mask;
  /// If empty, there are none.
  std::vector<double> weights;
  std::size_t classes = 0;
  /// For the AFT loss.
  RowMask failed;

  /// This rank's share.
  Design design(const Communicator& comm) const;
  /// By the library, on all ranks.
  Ensemble fit(const Setup& setup, FitOptions options = {},
               const Communicator& world = Communicator::world()) const;
};

/// Columns of every awkward kind in turn: sorted, tied, with gaps, duplicated, constant and categorical.
Sample awkward_sample(std::uint32_t seed, std::size_t rows, std::size_t features);

/// The output for a row, found by comparing its raw values.
double walk(const Tree& tree, const Sample& sample, std::size_t row);
double predict_by_walking(const Ensemble& ensemble, const Sample& sample, std::size_t row);

/// The slow and obvious way, on this rank alone. It shares with the library only what defines the result:
/// bin edges, the fixed-point format, the random draws and the gain formula.
Ensemble reference_fit(const Sample& sample, Setup setup);

/// "none" if they are equal.
std::string first_difference(const Ensemble& found, const Ensemble& expected);

}  // namespace wearcast::test
