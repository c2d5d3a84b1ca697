#include "linear/columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linear/kernels.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/linear/linear_fit.hpp"

namespace wearcast::linear {
namespace {

void check_size(const Design& design, std::int64_t rows) {
  if (design.features.size() > kMostLinearFeatures) {
    throw input_error(
        "The formula gives {}, and a linear model takes at most {}. The usual cause is an identifier "
        "column, since each distinct text becomes a feature. Leave it out with \"- NAME\" in the formula.",
        counted(static_cast<std::int64_t>(design.features.size()), "feature"),
        counted(kMostLinearFeatures, "feature"));
  }
  if (rows == 0) throw input_error("There are no rows to fit.");
}

void check_values(const Moments& found, std::int64_t rows, const std::string& subject) {
  if (found.count < rows) {
    throw input_error("{} is missing in {}.", subject, counted(rows - found.count, "row"));
  }
  if (!std::isfinite(found.squares)) {
    throw input_error(
        "{} has values from {:g} to {:g}, so large that their sums overflow. Rescale or correct them.",
        subject, found.minimum, found.maximum);
  }
}

/// `removed_offset` is what a scaler took off, which has left its rounding behind.
StandardColumn standard_column(const BlockReader& read, const Moments& found, double removed_offset) {
  int exponent = 0;
  std::frexp(found.maximum - found.minimum, &exponent);
  const double factor = std::ldexp(1.0, -std::max(exponent, std::numeric_limits<double>::min_exponent));
  const double magnitude = std::max(-found.minimum, found.maximum) + std::abs(removed_offset);
  return {read, found.mean, factor, 2 * std::numeric_limits<double>::epsilon() * magnitude * factor};
}

/// A pass takes a short piece of each column in turn, which the CPU does not foresee.
void prefetch_block(std::span<const double> values, std::size_t first) {
  constexpr std::size_t kLine = 64 / sizeof(double);
  const std::size_t end = std::min(values.size(), first + kBlockRows);
  for (std::size_t row = first; row < end; row += kLine) __builtin_prefetch(&values[row]);
}

std::span<const double> read_ones(RowRange block, double* scratch) {
  std::fill_n(scratch, block.count, 1.0);
  return {scratch, block.count};
}

}  // namespace

Columns::Columns(const Communicator& comm, const Design& design, const BlockReader& label,
                 const RowMask& rows)
    : comm_(comm), design_(design), rows_(rows), row_count_(count_rows(comm, rows)) {
  check_size(design, row_count_);
  std::vector<BlockReader> readers;
  for (const Feature& feature : design.features) {
    readers.emplace_back(
        [&feature](RowRange block, double* scratch) { return feature.read(block, scratch); });
  }
  readers.push_back(label);
  const std::vector<Moments> found = moments(comm, readers, rows);

  columns_.push_back({.read = read_ones});
  for (std::size_t j = 0; j < design.features.size(); ++j) {
    const Feature& feature = design.features[j];
    check_values(found[j], row_count_, fmt::format("Feature \"{}\"", feature.name));
    StandardColumn column = standard_column(readers[j], found[j], feature.offset * feature.factor);
    column.source = feature.source;
    const bool varies = (found[j].maximum - found[j].minimum) * column.factor > column.rounding;
    (varies ? varying_ : constant_).push_back(j);
    if (varies) columns_.push_back(std::move(column));
  }
  check_values(found.back(), row_count_, "The label");
  columns_.push_back(standard_column(label, found.back(), 0));
}

void Columns::for_each_block(const RowMask& subset,
                             const std::function<void(RowRange, double* block)>& visit) const {
  Buffer<double> block(size() * kBlockRows);
  alignas(64) std::array<double, kBlockRows> scratch{};
  wearcast::for_each_block(subset.size(), [&](RowRange range) {
    const std::uint8_t* mask = &subset[range.first];
    if (std::none_of(mask, mask + range.count, std::identity())) return;
    for (std::size_t j = 0; j < size(); ++j) {
      const StandardColumn& column = columns_[j];
      prefetch_block(column.source, range.first + kBlockRows);
      standardize(column.read(range, scratch.data()), mask, column.centre, column.factor,
                  &block[j * kBlockRows]);
    }
    visit(range, block.data());
  });
}

double Columns::total_loss(const RowLoss& loss, std::span<const double> coefficients,
                           std::span<double> gradient) const {
  // The value follows the gradient, so that one message carries both.
  std::vector<ExactSum> totals(size() + 1);
  std::vector<double> products(size());
  alignas(64) std::array<double, kBlockRows> combination{};
  alignas(64) std::array<double, kBlockRows> slopes{};
  for_each_block(rows_, [&](RowRange range, const double* block) {
    combine_columns(block, coefficients, combination.data());
    std::ranges::fill(std::span(slopes).subspan(range.count), 0.0);
    const BlockLoss found = loss(range, std::span(combination).first(range.count), slopes.data());
    dot_columns(block, slopes.data(), products);
    for (std::size_t j = 0; j < size(); ++j) totals[j].add(products[j]);
    totals[label()].add(found.label_slope);
    totals.back().add(found.value);
  });
  comm_.sum(totals);
  for (std::size_t j = 0; j < size(); ++j) gradient[j] = totals[j].value();
  return totals.back().value();
}

}  // namespace wearcast::linear
