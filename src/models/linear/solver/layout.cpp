#include "linear/solver/layout.hpp"

#include <algorithm>
#include <cstring>

namespace wearcast::linear {
namespace {

void read_dense(const StandardColumn& column, RowRange range, const std::uint8_t* mask, const double* ahead,
                double* standard) {
  const Feature* feature = column.feature;
  if (feature == nullptr || feature->indicates) {
    alignas(64) std::array<double, kBlockRows> scratch{};
    return standardize(
        feature != nullptr ? feature->read(range, scratch.data()) : column.read(range, scratch.data()), mask,
        {.centre = column.centre, .factor = column.factor}, ahead, standard);
  }
  standardize(feature->source.subspan(range.first, range.count), mask,
              {feature->fill, feature->offset, feature->factor, column.centre, column.factor}, ahead,
              standard);
}

/// A block's values in the table, if it is a whole one.
const double* address_of(const StandardColumn& column, std::size_t first_row) {
  const Feature* feature = column.feature;
  return feature != nullptr && first_row + kBlockRows <= feature->source.size() ? &feature->source[first_row]
                                                                                : nullptr;
}

}  // namespace

void read_feature(const Feature& feature, RowRange range, double* values) {
  read_dense({.feature = &feature}, range, nullptr, nullptr, values);
}

void Block::combine(std::span<const double> coefficients, double* out) const {
  combine_columns(dense.data, coefficients.first(dense.rows), out);
  add_sparse(coefficients.data(), out);
}

void Block::add_sparse(const double* coefficients, double* sums) const {
  for (const SparseRows& category : sparse) {
    for (std::size_t i = 0; i < kBlockRows; ++i)
      sums[i] += coefficients[dense.rows + category.slots[i]] * category.values[i];
  }
}

Layout::Layout(std::span<const StandardColumn> columns) : places_(columns.size()) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const FeatureRun* run = columns[j].run;
    if (run == nullptr) {
      places_[j].slot = dense_.size();
      dense_.push_back(j);
      continue;
    }
    if (categories_.empty() || categories_.back().run != run) categories_.push_back({run});
    ++categories_.back().size;
  }
  for (Category& category : categories_) {
    const std::size_t gap_slot = sparse_factors_.size() + category.size - 1;
    category.slots.assign(category.run->gap() + 1, static_cast<std::uint32_t>(gap_slot));
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const StandardColumn& column = columns[j];
      if (column.run != category.run) continue;
      const double fill = is_missing(column.feature->fill) ? 0 : column.feature->fill * column.factor;
      places_[j] = {slot_count(), dense_.size() + gap_slot, fill};
      category.slots[column.position - category.run->first()] =
          static_cast<std::uint32_t>(sparse_factors_.size());
      sparse_factors_.push_back(column.factor);
    }
    sparse_factors_.push_back(0);
  }
}

std::vector<std::size_t> Layout::category_sizes() const {
  std::vector<std::size_t> sizes(categories_.size());
  std::ranges::transform(categories_, sizes.begin(), &Category::size);
  return sizes;
}

std::vector<double> Layout::to_slots(std::span<const double> coefficients) const {
  std::vector<double> of_slots(slot_count());
  for (std::size_t j = 0; j < places_.size(); ++j) {
    const auto& [slot, gap_slot, fill] = places_[j];
    of_slots[slot] = coefficients[j];
    if (fill != 0) of_slots[gap_slot] += fill * coefficients[j];
  }
  return of_slots;
}

void Layout::from_slots(std::span<const double> of_slots, std::span<double> of_columns) const {
  for (std::size_t j = 0; j < places_.size(); ++j) {
    const auto& [slot, gap_slot, fill] = places_[j];
    of_columns[j] = fill == 0 ? of_slots[slot] : of_slots[slot] + fill * of_slots[gap_slot];
  }
}

/// `positions` is by slot, and may hold those of earlier blocks.
void Layout::read_sparse(const Category& category, const RowMask& rows, RowRange range,
                         std::span<std::uint8_t> positions, SparseRows& out) const {
  const FeatureRun& run = *category.run;
  std::array<std::uint32_t, kBlockRows + 1> present{};
  std::size_t count = 0;
  for (std::size_t i = 0; i < kBlockRows; ++i) {
    const bool is_kept = i < range.count && rows[range.first + i] != 0;
    const auto [position, value] = is_kept ? run.at(range.first + i) : FeatureRun::Entry{run.none(), 0};
    const std::uint32_t slot = out.slots[i] = category.slots[position];
    out.values[i] = position == run.gap() ? 1 : value * sparse_factors_[slot];
    // Without branches, which would be mispredicted.
    present[count] = slot;
    const std::size_t known = positions[slot];
    const std::size_t found = present[std::min(known, count)] == slot ? std::min(known, count) : count;
    out.positions[i] = positions[slot] = static_cast<std::uint8_t>(found);
    count += found == count ? 1 : 0;
  }
  out.present.assign(present.begin(), present.begin() + static_cast<std::ptrdiff_t>(count));
}

void Layout::for_each_block(std::span<const StandardColumn> columns, const RowMask& rows,
                            const std::function<void(Block&)>& visit) const {
  Buffer<double> memory(dense_.size() * kBlockRows);
  Block block{.dense = {memory.data(), dense_.size(), kBlockRows},
              .sparse = std::vector<SparseRows>(categories_.size())};
  std::vector<std::uint8_t> positions(sparse_factors_.size());
  wearcast::for_each_block(rows.size(), [&](RowRange range) {
    const std::uint8_t* mask = &rows[range.first];
    if (std::memchr(mask, 1, range.count) == nullptr) return;
    if (std::memchr(mask, 0, range.count) == nullptr) mask = nullptr;
    block.rows = range;
    for (std::size_t j = 0; j < dense_.size(); ++j) {
      // A pass takes a short piece of each column in turn, which the hardware prefetcher does not follow.
      const std::size_t later = j + 2;
      const double* ahead = address_of(columns[dense_[later % dense_.size()]],
                                       range.first + later / dense_.size() * kBlockRows);
      read_dense(columns[dense_[j]], range, mask, ahead, &block.dense(j, 0));
    }
    for (std::size_t k = 0; k < categories_.size(); ++k)
      read_sparse(categories_[k], rows, range, positions, block.sparse[k]);
    visit(block);
  });
}

}  // namespace wearcast::linear
