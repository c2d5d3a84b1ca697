#pragma once

// Finds the inputs that have moved away from what training saw, as after a change of a sensor's gain. A
// tool's rows are cut into blocks, and each block's means are checked. The result holds for the rows from the
// block's last one until the next block is whole, so it uses only the past.

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/dataset/labels.hpp"
#include "wearcast/pipeline/input_ranges.hpp"

namespace wearcast {

/// What the check remembers of one tool.
struct DriftState {
  /// The sums of each column in the block that is being filled.
  std::vector<double> sums;
  std::int64_t rows_in_block = 0;
  /// The order in the tool's last row.
  double order = kMissing;
  bool has_block = false;
  /// The first block's standardised means. Empty if that block had drifted itself.
  std::vector<double> first_block;
  /// The positions of the columns that have drifted, by the last whole block.
  std::vector<std::uint32_t> drifted;
};

class DriftCheck {
 public:
  struct Parts;
  explicit DriftCheck(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  /// Collective. Learns from the tools that have some of the masked `rows`. Nothing if no input varies within
  /// a tool, or if there are too few rows.
  static std::optional<DriftCheck> fit(const Communicator& comm, const Dataset& data, const Column& tools,
                                       const RowMask& rows, std::span<const InputRange> ranges);
  /// Throws an input error, or the JSON library's, if it is damaged or reads other than the `inputs`.
  static DriftCheck load(const nlohmann::ordered_json& json, std::span<const InputRange> inputs);
  nlohmann::ordered_json to_json() const;

  /// The inputs that it reads.
  std::vector<std::string> columns() const;
  std::string flag_of(std::size_t column) const;

  /// Takes a tool's next row, with a value for each of the `columns`. An order that falls starts a new tool.
  void add_row(std::span<const double> values, double order, DriftState& state) const;
  /// Whether a saved state has the right sizes.
  bool suits(const DriftState& state) const;

  /// Collective. Each row's flags, joined by semicolons, or a gap. It is what `add_row` gives for the rows
  /// that the problem's filter keeps.
  Column flag_rows(const Communicator& comm, const Problem& problem, const Table& table,
                   const Column& tools) const;

 private:
  std::shared_ptr<const Parts> parts_;
};

}  // namespace wearcast
