#include "linear/solver/columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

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

/// `removed_offset` is what a scaler subtracted. The values still carry rounding errors of that size.
StandardColumn standard_column(const BlockReader& read, const Moments& found, double removed_offset,
                               bool centred) {
  const double largest = std::max(-found.minimum, found.maximum);
  int exponent = 0;
  std::frexp(centred ? found.maximum - found.minimum : largest, &exponent);
  const double factor = std::ldexp(1.0, -std::max(exponent, std::numeric_limits<double>::min_exponent));
  return {read, centred ? found.mean : 0, factor,
          2 * std::numeric_limits<double>::epsilon() * (largest + std::abs(removed_offset)) * factor};
}

std::span<const double> read_ones(RowRange block, double* scratch) {
  std::fill_n(scratch, block.count, 1.0);
  return {scratch, block.count};
}

}  // namespace

Columns::Columns(const Communicator& comm, const Examples& examples, const BlockReader& label, bool intercept)
    : comm_(comm),
      examples_(examples),
      intercept_(intercept),
      row_count_(count_rows(comm, examples.rows)),
      total_weight_(weights() ? weight_of(comm, rows(), weights()) : static_cast<double>(row_count_)) {
  const std::vector<Feature>& features = design().features;
  check_size(design(), row_count_);
  std::vector<BlockReader> readers(features.size());
  std::ranges::transform(features, readers.begin(), &Feature::reader);
  readers.push_back(label);
  const std::vector<Moments> found = moments(comm, readers, rows());

  columns_.push_back({.read = read_ones});
  for (std::size_t j = 0; j < features.size(); ++j) {
    const Feature& feature = features[j];
    check_values(found[j], row_count_, fmt::format("Feature \"{}\"", feature.name));
    StandardColumn column = standard_column(readers[j], found[j], feature.offset * feature.factor, intercept);
    column.plain = feature.indicates ? nullptr : &feature;
    const double range =
        intercept ? found[j].maximum - found[j].minimum : std::max(-found[j].minimum, found[j].maximum);
    const bool varies = range * column.factor > column.rounding;
    (varies ? varying_ : constant_).push_back(j);
    if (varies) columns_.push_back(std::move(column));
  }
  check_values(found.back(), row_count_, "The label");
  columns_.push_back(standard_column(label, found.back(), 0, intercept));
}

void Columns::for_each_block(const RowMask& subset,
                             const std::function<void(RowRange, double* block)>& visit) const {
  Buffer<double> block(size() * kBlockRows);
  alignas(64) std::array<double, kBlockRows> scratch{};
  wearcast::for_each_block(subset.size(), [&](RowRange range) {
    const std::uint8_t* mask = &subset[range.first];
    if (std::memchr(mask, 1, range.count) == nullptr) return;
    if (std::memchr(mask, 0, range.count) == nullptr) mask = nullptr;
    const std::size_t ahead = range.first + kBlockRows;
    for (std::size_t j = 0; j < size(); ++j) {
      const StandardColumn& column = columns_[j];
      double* standard = &block[j * kBlockRows];
      if (const Feature* feature = column.plain) {
        // A pass takes a short piece of each column in turn, which the hardware prefetcher does not follow.
        standardize(feature->source.subspan(range.first, range.count), mask,
                    {feature->fill, feature->offset, feature->factor, column.centre, column.factor},
                    ahead + kBlockRows <= subset.size() ? &feature->source[ahead] : nullptr, standard);
      } else {
        standardize(column.read(range, scratch.data()), mask,
                    {.centre = column.centre, .factor = column.factor}, nullptr, standard);
      }
    }
    visit(range, block.data());
  });
}

void Columns::for_each_term(
    const RowLoss& loss, std::span<const double> coefficients,
    const std::function<void(RowRange, const double*, std::span<RowTerms>)>& visit) const {
  std::vector<RowTerms> predictors(coefficients.size() / size());
  for_each_block(rows(), [&](RowRange range, const double* block) {
    for (std::size_t k = 0; k < predictors.size(); ++k)
      combine_columns(block, coefficients.subspan(k * size(), size()), predictors[k].combination.data());
    loss(range, predictors);
    const double* weights = examples_.weights ? &(*examples_.weights)[range.first] : nullptr;
    for (RowTerms& terms : predictors) weigh_terms({&rows()[range.first], range.count}, weights, terms);
    visit(range, block, predictors);
  });
}

Objective Columns::mean_loss(RowLoss loss, double divisor) const {
  return [this, loss = std::move(loss), divisor](std::span<const double> coefficients,
                                                 std::span<double> gradient) {
    // The value follows the gradient, so that one message carries both.
    std::vector<ExactSum> totals(coefficients.size() + 1);
    std::vector<double> products(size());
    for_each_term(loss, coefficients,
                  [&](RowRange /*rows*/, const double* block, std::span<RowTerms> predictors) {
                    for (std::size_t k = 0; k < predictors.size(); ++k) {
                      dot_columns(block, predictors[k].slopes.data(), products);
                      for (std::size_t j = 0; j < size(); ++j) totals[k * size() + j].add(products[j]);
                    }
                    dot_columns(block, predictors[0].values.data(), std::span(products).first(1));
                    totals.back().add(products[0]);
                  });
    comm_.sum(totals);
    for (std::size_t j = 0; j < gradient.size(); ++j) gradient[j] = totals[j].value() / divisor;
    return totals.back().value() / divisor;
  };
}

double Columns::total_loss(const RowLoss& loss, std::span<const double> coefficients) const {
  return evaluate(mean_loss(loss, 1), {coefficients.begin(), coefficients.end()}).value;
}

BlockReader less_offsets(std::span<const double> labels, const Design& design) {
  if (!design.offsets) return read_from(labels);
  return [labels, offsets = *design.offsets](RowRange block, double* scratch) {
    for (std::size_t i = 0; i < block.count; ++i)
      scratch[i] = labels[block.first + i] - offsets[block.first + i];
    return std::span<const double>(scratch, block.count);
  };
}

double weight_of(const Communicator& comm, const RowMask& rows, OptionalColumn weights) {
  if (!weights) return static_cast<double>(count_rows(comm, rows));
  return weighted_sum(comm, rows, weights, [](std::size_t /*row*/) { return 1.0; });
}

}  // namespace wearcast::linear
