#include "linear/solver/gram.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast::linear {
namespace {

static_assert(kBlockRows <= GramSums::kMostObservations);

/// The summed products of each pair of slots.
class SlotProducts {
 public:
  SlotProducts(std::size_t dense_count, std::span<const std::size_t> category_sizes)
      : dense_count_(dense_count), dense_(dense_count), sparse_(0) {
    // A sparse slot meets the dense ones, those of earlier categories, and within its own category only
    // itself.
    starts_.push_back(0);
    for (const std::size_t size : category_sizes) {
      const std::size_t length = dense_count + starts_.size();
      for (std::size_t k = 0; k < size; ++k) starts_.push_back(starts_.back() + length);
    }
    sparse_ = FixedPointSums(starts_.back());
  }

  void add(MatrixView<const double> dense, std::span<const SparseRows> sparse, double scale) {
    dense_.add(dense, scale);
    for (std::size_t k = 0; k < sparse.size(); ++k) {
      const SparseRows& own = sparse[k];
      for (std::size_t j = 0; j < dense.rows; ++j) {
        own.for_each_product(
            &dense(j, 0), [&](std::size_t slot, double sum) { sparse_.add(starts_[slot] + j, sum * scale); });
      }
      own.for_each_product(own.values.data(), [&](std::size_t slot, double sum) {
        sparse_.add(starts_[slot + 1] - 1, sum * scale);
      });
      for (const SparseRows& earlier : sparse.first(k)) {
        for (std::size_t i = 0; i < kBlockRows; ++i)
          sparse_.add(starts_[own.slots[i]] + dense.rows + earlier.slots[i],
                      own.values[i] * earlier.values[i] * scale);
      }
    }
  }

  /// Collective. The upper triangle of the columns' matrix.
  Square finish(const Communicator& comm, std::span<const Place> places) {
    comm.sum(dense_.words());
    if (starts_.size() > 1) sparse_.reduce(comm);
    Square matrix(places.size());
    for (std::size_t i = 0; i < matrix.size; ++i) {
      if (places.size() == dense_count_) {
        dense_.read_row(i, matrix.row(i).subspan(i));
        continue;
      }
      const auto times_slot = [&, own = places[i]](std::size_t slot) {
        return at(own.slot, slot) + (own.fill == 0 ? 0 : own.fill * at(own.gap_slot, slot));
      };
      for (std::size_t j = i; j < matrix.size; ++j) {
        const auto& [slot, gap_slot, fill] = places[j];
        matrix(i, j) = times_slot(slot) + (fill == 0 ? 0 : fill * times_slot(gap_slot));
      }
    }
    return matrix;
  }

 private:
  double at(std::size_t a, std::size_t b) const {
    const auto [low, high] = std::minmax(a, b);
    double value = 0;
    if (high < dense_count_) {
      dense_.read_row(low, {&value, 1}, high - low);
      return value;
    }
    const std::size_t first = starts_[high - dense_count_];
    const std::size_t own = starts_[high - dense_count_ + 1] - 1;
    if (low == high) return sparse_.value(own);
    return first + low < own ? sparse_.value(first + low) : 0;
  }

  std::size_t dense_count_;
  GramSums dense_;
  /// Where each sparse slot's sums start, and where the last one's end.
  std::vector<std::size_t> starts_;
  FixedPointSums sparse_;
};

/// Multiplies each row by the root of its share of the weight, so that products carry that share.
void weigh_rows(std::span<const double> weights, const RowMask& mask, double total, Block& block) {
  alignas(64) std::array<double, kBlockRows> roots{};
  standardize(weights.subspan(block.rows.first, block.rows.count), &mask[block.rows.first],
              {.factor = 1 / total}, nullptr, roots.data());
  sqrt_in_place(roots);
  for (std::size_t j = 0; j < block.dense.rows; ++j) multiply_column(roots.data(), &block.dense(j, 0));
  for (SparseRows& category : block.sparse) multiply_column(roots.data(), category.values.data());
}

/// `dense_of(block)` gives the dense slots, of which `places` know `dense_count`.
Square mean_products(const Gram& gram, std::span<const Place> places, std::size_t dense_count,
                     auto dense_of) {
  const Columns& columns = *gram.columns;
  if (!std::isnormal(gram.total_weight)) return Square(columns.size());
  SlotProducts products(dense_count, columns.layout().category_sizes());
  columns.for_each_block(*gram.mask, [&](Block& block) {
    if (gram.weights) weigh_rows(*gram.weights, *gram.mask, gram.total_weight, block);
    products.add(dense_of(block), block.sparse, gram.weights ? 1 : 1 / gram.total_weight);
  });
  return products.finish(columns.comm(), places);
}

double spread_of(double mean_square, double mean) {
  return std::sqrt(std::max(0.0, mean_square - mean * mean));
}

/// Collective. Columns are centred on their plain means. Under very uneven weights, a spread is then the
/// difference of two nearly equal squares. Such columns are measured again, about their weighted means.
void measure_lost_spreads(Gram& gram) {
  constexpr double kLostInSquares = 1e-5;
  constexpr double kLostInValues = 1e-13;
  const auto length = [&](std::size_t j) { return std::sqrt(gram.matrix(j, j)); };
  std::vector<std::size_t> lost;
  for (std::size_t j = 1; j < gram.matrix.size; ++j) {
    if (gram.spreads[j] < kLostInSquares * length(j)) lost.push_back(j);
  }
  if (lost.empty()) return;
  Square combinations = identity(gram.matrix.size);
  for (const std::size_t j : lost) {
    combinations(j, j) = 1 / (kLostInSquares * length(j));
    combinations(j, 0) = -gram.matrix(0, j) * combinations(j, j);
  }
  std::vector<std::size_t> replaced;
  std::ranges::set_union(lost, gram.columns->layout().dense(), std::back_inserter(replaced));
  const Square centred = gram.after_replacing(replaced, combinations);
  for (const std::size_t j : lost) {
    const double spread = spread_of(centred(j, j), centred(0, j)) / combinations(j, j);
    gram.spreads[j] = spread > kLostInValues * length(j) ? spread : 0;
  }
}

/// Fills in the rest of a `Gram` whose rows and weights are set.
Gram completed(Gram gram) {
  const Layout& layout = gram.columns->layout();
  gram.rows = count_rows(gram.columns->comm(), *gram.mask);
  gram.matrix = mean_products(gram, layout.places(), layout.dense().size(),
                              [](const Block& block) { return block.dense.read_only(); });
  for (std::size_t j = 0; j < gram.matrix.size; ++j)
    gram.spreads.push_back(j == 0 ? 0 : spread_of(gram.matrix(j, j), gram.matrix(0, j)));
  if (gram.weights && gram.columns->has_intercept()) measure_lost_spreads(gram);
  for (std::size_t j = 0; j < gram.matrix.size; ++j)
    gram.sizes.push_back(gram.columns->has_intercept() ? gram.spreads[j] : std::sqrt(gram.matrix(j, j)));
  return gram;
}

}  // namespace

Square Gram::after_replacing(std::span<const std::size_t> replaced, const Square& combinations) const {
  const Layout& layout = columns->layout();
  const std::size_t count = replaced.size();
  const std::size_t old_count = layout.dense().size();
  std::vector<Place> places = layout.places();
  for (Place& place : places)
    place = {place.slot + count - old_count, place.gap_slot + count - old_count, place.fill};
  Buffer<double> by_slot;
  for (std::size_t k = 0; k < count; ++k) {
    places[replaced[k]] = {k};
    std::ranges::copy(layout.to_slots(combinations.row(replaced[k])), std::back_inserter(by_slot));
  }
  const MatrixView<const double> coefficients{by_slot.data(), count, layout.slot_count()};

  Buffer<double> memory(count * kBlockRows);
  const MatrixView<double> dense{memory.data(), count, kBlockRows};
  return mean_products(*this, places, count, [&](const Block& block) {
    // A band of new columns needs only the old ones up to its last.
    constexpr std::size_t kBand = 96;
    for (std::size_t first = 0; first < count; first += kBand) {
      const std::size_t band = std::min(kBand, count - first);
      const auto depth = static_cast<std::size_t>(
          std::ranges::upper_bound(layout.dense(), replaced[first + band - 1]) - layout.dense().begin());
      multiply(coefficients.block(first, 0, band, depth),
               block.dense.block(0, 0, depth, kBlockRows).read_only(),
               dense.block(first, 0, band, kBlockRows));
    }
    for (std::size_t k = 0; k < count; ++k) block.add_sparse(&coefficients(k, 0), &dense(k, 0));
    return dense.read_only();
  });
}

Gram gram_of(const Columns& columns, const RowMask& rows) {
  return completed({.columns = &columns,
                    .mask = &rows,
                    .weights = columns.weights(),
                    .total_weight = weight_of(columns.comm(), rows, columns.weights())});
}

std::vector<Gram> curvature_grams(const Columns& columns, const RowLoss& loss,
                                  std::span<const double> coefficients, const TermVisitor& watch) {
  std::vector<Buffer<double>> weights(coefficients.size() / columns.size());
  for (Buffer<double>& column : weights) column.resize(columns.rows().size());
  std::vector<ExactSum> totals(weights.size());
  columns.for_each_term(loss, coefficients, [&](const Block& block, std::span<RowTerms> terms) {
    for (std::size_t k = 0; k < terms.size(); ++k) {
      std::copy_n(terms[k].curvatures.begin(), block.rows.count, &weights[k][block.rows.first]);
      totals[k].add(block_sum(terms[k].curvatures));
    }
    if (watch) watch(block, terms);
  });
  columns.comm().sum(totals);
  std::vector<Gram> grams;
  grams.reserve(weights.size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    Gram gram{.columns = &columns, .mask = &columns.rows(), .total_weight = totals[k].value()};
    gram.weights = keep(std::move(weights[k]), gram.computed);
    grams.push_back(completed(std::move(gram)));
  }
  return grams;
}

std::vector<double> spreads_of(const Columns& columns) {
  std::vector<double> spreads(columns.size());
  for (std::size_t j = 0; j < spreads.size(); ++j) spreads[j] = columns[j].spread;
  const OptionalColumn& weights = columns.weights();
  if (!weights) return spreads;

  // Each slot's mean, and then each one's mean square.
  const Layout& layout = columns.layout();
  const std::size_t slots = layout.slot_count();
  std::vector<ExactSum> sums(2 * slots);
  columns.for_each_block(columns.rows(), [&](Block& block) {
    weigh_rows(*weights, columns.rows(), columns.total_weight(), block);
    block.for_each_product(block.dense.data, [&](std::size_t slot, double sum) { sums[slot].add(sum); });
    for (std::size_t j = 0; j < block.dense.rows; ++j) {
      const std::span<const double> column(&block.dense(j, 0), kBlockRows);
      sums[slots + j].add(dot(column, column));
    }
    for (const SparseRows& own : block.sparse) {
      own.for_each_product(own.values.data(), [&](std::size_t slot, double sum) {
        sums[slots + block.dense.rows + slot].add(sum);
      });
    }
  });
  columns.comm().sum(sums);
  for (std::size_t j = 1; j < spreads.size(); ++j) {
    const auto [slot, gap_slot, fill] = layout.places()[j];
    spreads[j] = spread_of(sums[slots + slot].value() + fill * fill * sums[slots + gap_slot].value(),
                           sums[slot].value() + fill * sums[gap_slot].value());
  }
  return spreads;
}

}  // namespace wearcast::linear
