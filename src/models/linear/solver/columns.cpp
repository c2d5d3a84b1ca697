#include "linear/solver/columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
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
          2 * std::numeric_limits<double>::epsilon() * (largest + std::abs(removed_offset)) * factor,
          std::sqrt(found.squares / static_cast<double>(found.count)) * factor};
}

/// Whether an indicator is so seldom far from 0 that it needs no centring.
bool is_rare(const Moments& found) {
  return found.minimum <= 0 && found.maximum >= 0 &&
         found.mean * found.mean * static_cast<double>(found.count) <= found.squares / 3;
}

/// With fewer rare levels, dense columns are faster.
constexpr std::ptrdiff_t kFewestSparseLevels = 16;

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
  // Moments of more rows than these are of no use.
  std::vector<Moments> found(examples.feature_moments.begin(), examples.feature_moments.end());
  if (found.empty() || found[0].count != row_count_) found = feature_moments(comm, features, rows());
  runs_ = std::make_shared<const std::vector<FeatureRun>>(feature_runs(comm, features));

  columns_.push_back({.read = read_ones});
  for (const FeatureRun& run : runs()) {
    const bool has_sparse = std::ranges::count_if(std::span(found).subspan(run.first(), run.size()),
                                                  is_rare) >= kFewestSparseLevels;
    for (std::size_t j = run.first(); j < run.first() + run.size(); ++j) {
      const Feature& feature = features[j];
      check_values(found[j], row_count_, fmt::format("Feature \"{}\"", feature.name));
      const bool is_sparse = has_sparse && is_rare(found[j]);
      StandardColumn column =
          standard_column({}, found[j], feature.offset * feature.factor, intercept && !is_sparse);
      column.feature = &feature;
      column.position = j;
      column.run = is_sparse ? &run : nullptr;
      const double range =
          intercept ? found[j].maximum - found[j].minimum : std::max(-found[j].minimum, found[j].maximum);
      if (range * column.factor > column.rounding) {
        columns_.push_back(std::move(column));
      } else {
        constant_.push_back(j);
      }
    }
  }
  const Moments of_label = moments(comm, {&label, 1}, rows()).front();
  check_values(of_label, row_count_, "The label");
  columns_.push_back(standard_column(label, of_label, 0, intercept));
  layout_ = Layout(columns_);
}

Columns Columns::subset(std::span<const std::size_t> columns) const {
  Columns part = *this;
  part.columns_.clear();
  for (const std::size_t j : columns) part.columns_.push_back(columns_[j]);
  part.layout_ = Layout(part.columns_);
  return part;
}

void Columns::for_each_term(const RowLoss& loss, std::span<const double> coefficients,
                            const TermVisitor& visit) const {
  std::vector<RowTerms> predictors(coefficients.size() / size());
  std::vector<std::vector<double>> by_slot(predictors.size());
  for (std::size_t k = 0; k < predictors.size(); ++k)
    by_slot[k] = layout_.to_slots(coefficients.subspan(k * size(), size()));
  for_each_block(rows(), [&](const Block& block) {
    const RowRange range = block.rows;
    for (std::size_t k = 0; k < predictors.size(); ++k)
      block.combine(by_slot[k], predictors[k].combination.data());
    loss(range, predictors);
    const double* weights = examples_.weights ? &(*examples_.weights)[range.first] : nullptr;
    for (RowTerms& terms : predictors) weigh_terms({&rows()[range.first], range.count}, weights, terms);
    visit(block, predictors);
  });
}

Objective Columns::mean_loss(RowLoss loss, double divisor) const {
  return [this, loss = std::move(loss), divisor](std::span<const double> coefficients,
                                                 std::span<double> gradient) {
    const std::size_t slots = layout_.slot_count();
    const std::size_t count = coefficients.size() / size();
    // The value follows the gradient, so that one message carries both.
    std::vector<ExactSum> totals(count * slots + 1);
    for_each_term(loss, coefficients, [&](const Block& block, std::span<RowTerms> predictors) {
      for (std::size_t k = 0; k < count; ++k) {
        block.for_each_product(predictors[k].slopes.data(),
                               [&](std::size_t slot, double sum) { totals[k * slots + slot].add(sum); });
      }
      totals.back().add(block_sum(predictors[0].values));
    });
    comm_.sum(totals);
    std::vector<double> means(totals.size());
    std::ranges::transform(totals, means.begin(),
                           [=](const ExactSum& total) { return total.value() / divisor; });
    for (std::size_t k = 0; k < count; ++k)
      layout_.from_slots(std::span(means).subspan(k * slots), gradient.subspan(k * size()));
    return means.back();
  };
}

double Columns::total_loss(const RowLoss& loss, std::span<const double> coefficients) const {
  return evaluate(mean_loss(loss, 1), {coefficients.begin(), coefficients.end()}).value;
}

double block_sum(const std::array<double, kBlockRows>& values) {
  return lane_sum(kBlockRows, [&](std::size_t i) { return values[i]; });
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
