// Goto's method. A block of the right matrix is packed to stay in the second-level cache, a few rows of the
// left one stay in the first, and a tile of the result stays in registers.
#include "wearcast/numeric/matrix_product.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gram_words.hpp"
#include "software_fma.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
// The tests allow fused instructions in this namespace alone.
namespace wearcast::numeric::fused::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>());

// Twelve totals, two vectors of the right matrix and an element of the left one fit in 16 registers.
constexpr std::size_t kTileRows = 6;
template <class T>
constexpr std::size_t kTileColumns = 2 * kLanes<T>;
constexpr std::size_t kBlockDepth = GramSums::kMostObservations;
template <class T>
constexpr std::size_t kBlockColumns = 1024 / sizeof(T);
constexpr std::size_t kBlockRows = 340 * kTileRows;

template <class T>
using Tile = std::array<T, kTileRows * kTileColumns<T>>;

template <class T>
HWY_INLINE Vector<T> multiply_add(Vector<T> a, Vector<T> b, Vector<T> sum) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, sum);
#else
  const Tag<T> d;
  std::array<std::array<T, kLanes<T>>, 3> lanes;
  hn::StoreU(a, d, lanes[0].data());
  hn::StoreU(b, d, lanes[1].data());
  hn::StoreU(sum, d, lanes[2].data());
  for (std::size_t i = 0; i < kLanes<T>; ++i)
    lanes[2][i] = software_fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(d, lanes[2].data());
#endif
}

/// Multiplies up to `Rows` rows by a packed panel, and adds that to `start`. Missing rows repeat the last.
template <class T, std::size_t Rows = kTileRows>
HWY_NOINLINE void multiply_tile(const MatrixView<const T>& left, const T* panel, const T* start,
                                std::size_t start_stride, T* out, std::size_t out_stride) {
  const Tag<T> d;
  std::array<const T*, Rows> rows;
  std::array<Vector<T>, 2 * Rows> totals;
  HWY_UNROLL(6)
  for (std::size_t i = 0; i < Rows; ++i) {
    rows[i] = left.data + std::min(i, left.rows - 1) * left.row_stride;
    totals[2 * i] = hn::LoadU(d, start + i * start_stride);
    totals[2 * i + 1] = hn::LoadU(d, start + i * start_stride + kLanes<T>);
  }
  const std::size_t step = left.column_stride;
  const T* const end = panel + left.columns * kTileColumns<T>;
  for (std::size_t at = 0; panel != end; panel += kTileColumns<T>, at += step) {
    const Vector<T> first = hn::Load(d, panel);
    const Vector<T> second = hn::Load(d, panel + kLanes<T>);
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < Rows; ++i) {
      const Vector<T> factor = hn::Set(d, rows[i][at]);
      totals[2 * i] = multiply_add<T>(factor, first, totals[2 * i]);
      totals[2 * i + 1] = multiply_add<T>(factor, second, totals[2 * i + 1]);
    }
  }
  HWY_UNROLL(6)
  for (std::size_t i = 0; i < Rows; ++i) {
    hn::StoreU(totals[2 * i], d, out + i * out_stride);
    hn::StoreU(totals[2 * i + 1], d, out + i * out_stride + kLanes<T>);
  }
}

/// Copies pairs of rows of a matrix whose columns are contiguous, and returns how many rows that made.
/// Compilers transpose far more slowly.
template <std::size_t Width, class T>
std::size_t pack_row_pairs([[maybe_unused]] const MatrixView<const T> from, [[maybe_unused]] T sign,
                           [[maybe_unused]] T* panel) {
  std::size_t k = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<T, 2> d;
  for (; k + 2 <= from.rows; k += 2) {
    for (std::size_t j = 0; j < Width; j += 2) {
      const auto first = hn::Mul(hn::Set(d, sign), hn::LoadU(d, from.data + k + j * from.column_stride));
      const auto second =
          hn::Mul(hn::Set(d, sign), hn::LoadU(d, from.data + k + (j + 1) * from.column_stride));
      hn::StoreU(hn::InterleaveLower(d, first, second), d, panel + k * Width + j);
      hn::StoreU(hn::InterleaveUpper(d, first, second), d, panel + (k + 1) * Width + j);
    }
  }
#endif
  return k;
}

/// Copies a matrix of up to `Width` columns times `sign`, row after row, with zeros for missing columns.
template <std::size_t Width, class T>
void pack_panel(const MatrixView<const T> from, T sign, T* HWY_RESTRICT panel) {
  if (from.columns == Width && from.column_stride == 1) {
    for (std::size_t k = 0; k < from.rows; ++k) {
      for (std::size_t j = 0; j < Width; ++j)
        panel[k * Width + j] = sign * from.data[k * from.row_stride + j];
    }
    return;
  }
  const std::size_t done =
      from.columns == Width && from.row_stride == 1 ? pack_row_pairs<Width>(from, sign, panel) : 0;
  if (from.columns < Width) std::fill_n(panel, from.rows * Width, T{0});
  for (std::size_t j = 0; j < from.columns; ++j) {
    for (std::size_t k = done; k < from.rows; ++k) panel[k * Width + j] = sign * from(k, j);
  }
}

template <std::size_t Width, class T>
const T* pack(MatrixView<const T> from, T sign, Buffer<T>& memory) {
  memory.resize(std::max(memory.size(), (from.columns + Width) * from.rows));
  for (std::size_t j = 0; j < from.columns; j += Width)
    pack_panel<Width>(from.block(0, j, from.rows, std::min(Width, from.columns - j)), sign,
                      memory.data() + j * from.rows);
  return memory.data();
}

/// Some rows and columns of the result.
struct Area {
  std::size_t row;
  std::size_t column;
  std::size_t rows;
  std::size_t columns;

  bool touches(Part part) const {
    return part == Part::whole || (part == Part::lower ? column < row + rows : row < column + columns);
  }
  bool is_within(Part part) const {
    return part == Part::whole ||
           (part == Part::lower ? column + columns <= row + 1 : row + rows <= column + 1);
  }
};

/// Calls `visit(tile, its rows of left, its panel of right times sign)` for each tile that touches the part.
/// The depth is at most `kBlockDepth`.
template <class T, class Visit>
HWY_INLINE void for_each_tile(MatrixView<const T> left, MatrixView<const T> right, T sign, Part part,
                              Visit visit) {
  // Kept between calls, since allocating would take as long as a small product.
  thread_local Buffer<T> left_memory;
  thread_local Buffer<T> right_memory;
  const std::size_t depth = left.columns;
  // Rows that are contiguous are read as fast in place, and those of a small product are in the cache anyway.
  const bool packs_left = left.column_stride != 1 && left.column_stride * depth * sizeof(T) > 32768;
  for (std::size_t top = 0; top < left.rows; top += kBlockRows) {
    const std::size_t height = std::min(kBlockRows, left.rows - top);
    const T* packed_left =
        packs_left ? pack<kTileRows>(left.block(top, 0, height, depth).transposed(), T{1}, left_memory)
                   : nullptr;
    for (std::size_t first = 0; first < right.columns; first += kBlockColumns<T>) {
      const std::size_t width = std::min(kBlockColumns<T>, right.columns - first);
      if (!Area{top, first, height, width}.touches(part)) continue;
      const T* panels = pack<kTileColumns<T>>(right.block(0, first, depth, width), sign, right_memory);
      for (std::size_t i = 0; i < height; i += kTileRows) {
        const std::size_t count = std::min(kTileRows, height - i);
        if (!Area{top + i, first, count, width}.touches(part)) continue;
        const MatrixView<const T> rows =
            packs_left ? MatrixView<const T>{packed_left + i * depth, count, depth, 1, kTileRows}
                       : left.block(top + i, 0, count, depth);
        for (std::size_t j = 0; j < width; j += kTileColumns<T>) {
          const Area tile{top + i, first + j, count, std::min(kTileColumns<T>, width - j)};
          if (tile.touches(part)) visit(tile, rows, panels + j * depth);
        }
      }
    }
  }
}

template <class T>
constexpr Tile<T> kZeros{};

/// For a tile that is cut off by an edge or by the diagonal, or whose rows are not contiguous.
template <class T>
HWY_NOINLINE void multiply_partial_tile(const Area& tile, const MatrixView<const T>& rows, const T* panel,
                                        const MatrixView<T>& result, bool overwrites, Part part) {
  Tile<T> totals{};
  const auto each_element = [&](auto visit) {
    for (std::size_t i = 0; i < tile.rows; ++i) {
      const std::size_t row = tile.row + i;
      const std::size_t end = std::min(tile.column + tile.columns, part == Part::lower ? row + 1 : SIZE_MAX);
      for (std::size_t column = std::max(tile.column, part == Part::upper ? row : 0); column < end; ++column)
        visit(totals[i * kTileColumns<T> + column - tile.column], result(row, column));
    }
  };
  if (!overwrites) each_element([](T& total, T element) { total = element; });
  multiply_tile(rows, panel, totals.data(), kTileColumns<T>, totals.data(), kTileColumns<T>);
  each_element([](T total, T& element) { element = total; });
}

template <class T>
void multiply(MatrixView<const T> left, MatrixView<const T> right, MatrixView<T> result, Update update,
              Part part) {
  if (result.column_stride != 1 && result.row_stride == 1) {
    std::swap(left, right);
    left = left.transposed();
    right = right.transposed();
    result = result.transposed();
    if (part != Part::whole) part = part == Part::lower ? Part::upper : Part::lower;
  }
  for (std::size_t k = 0; k == 0 || k < left.columns; k += kBlockDepth) {
    const std::size_t depth = std::min(kBlockDepth, left.columns - k);
    const bool overwrites = update == Update::overwrite && k == 0;
    const auto visit = [&](const Area& tile, const MatrixView<const T>& rows, const T* panel) {
      if (tile.rows < kTileRows || tile.columns < kTileColumns<T> || !tile.is_within(part) ||
          result.column_stride != 1)
        return multiply_partial_tile(tile, rows, panel, result, overwrites, part);
      T* out = &result(tile.row, tile.column);
      if (tile.row + 2 * kTileRows <= result.rows) {
        for (std::size_t i = kTileRows; i < 2 * kTileRows; ++i)
          __builtin_prefetch(out + i * result.row_stride);
      }
      multiply_tile(rows, panel, overwrites ? kZeros<T>.data() : out, overwrites ? 0 : result.row_stride, out,
                    result.row_stride);
    };
    for_each_tile(left.block(0, k, result.rows, depth), right.block(k, 0, depth, result.columns),
                  update == Update::subtract ? T{-1} : T{1}, part, visit);
  }
}

void pack_floats(MatrixView<const float> matrix, Buffer<float>& panels) {
  pack<kTileColumns<float>>(matrix, 1.0F, panels);
}

/// For a panel that has all its columns.
void multiply_panel(const MatrixView<const float>& left, const float* panel, const float* start,
                    std::size_t start_stride, float* out, std::size_t out_stride) {
  for (std::size_t row = 0; row < left.rows;) {
    // Four rows still keep both FMA units busy, so eight are taken as two fours.
    const std::size_t rest = left.rows - row;
    const std::size_t count = rest >= kTileRows && rest != 8 ? kTileRows : rest >= 4 ? 4 : 1;
    const auto tile = count == kTileRows ? multiply_tile<float>
                      : count == 4       ? multiply_tile<float, 4>
                                         : multiply_tile<float, 1>;
    tile({left.data + row * left.row_stride, count, left.columns, left.row_stride, left.column_stride}, panel,
         start + row * start_stride, start_stride, out + row * out_stride, out_stride);
    row += count;
  }
}

void multiply_packed(MatrixView<const float> left, const PackedMatrix& right, MatrixView<const float> start,
                     MatrixView<float> result) {
  constexpr std::size_t kWidth = kTileColumns<float>;
  thread_local Buffer<float> padded;
  for (std::size_t first = 0; first < right.columns && left.rows > 0; first += kWidth) {
    const float* panel = right.panels.data() + first * right.rows;
    const std::size_t width = std::min(kWidth, right.columns - first);
    if (width == kWidth) {
      multiply_panel(left, panel, start.data + first, start.row_stride, result.data + first,
                     result.row_stride);
      continue;
    }
    padded.assign(left.rows * kWidth, 0);
    for (std::size_t row = 0; row < left.rows; ++row)
      std::copy_n(&start(row, first), width, &padded[row * kWidth]);
    multiply_panel(left, panel, padded.data(), kWidth, padded.data(), kWidth);
    for (std::size_t row = 0; row < left.rows; ++row)
      std::copy_n(&padded[row * kWidth], width, &result(row, first));
  }
}

/// Rounds `values` to a multiple of `unit`, adds that count of units to `words`, and returns what is left.
HWY_INLINE Vector<double> add_units(Vector<double> values, double unit, std::int64_t* words) {
  const hn::RebindToSigned<Tag<double>> d;
  // Adding this leaves the count in the low bits.
  const auto shift = hn::Set(Tag<double>(), 0x1.8p52 * unit);
  const auto shifted = hn::Add(values, shift);
  const auto count = hn::Sub(hn::BitCast(d, shifted), hn::BitCast(d, shift));
  hn::StoreU(hn::Add(hn::LoadU(d, words), count), d, words);
  return hn::Sub(values, hn::Sub(shifted, shift));
}

void add_gram(MatrixView<const double> block, double scale, std::int64_t* words) {
  const Tag<double> d;
  constexpr std::size_t kColumns = kTileColumns<double>;
  const auto visit = [&](const Area& tile, const MatrixView<const double>& rows, const double* panel) {
    // A tile lies within one group of columns. Rows that start at a later group have no words for it.
    const std::size_t count = std::min(tile.rows, tile.column + kColumns - tile.row);
    std::array<std::int64_t*, kTileRows> highs;
    for (std::size_t i = 0; i < count; ++i) {
      highs[i] = words + word_of(tile.row + i, tile.column, block.rows);
      __builtin_prefetch(highs[i]);
      __builtin_prefetch(highs[i] + kGroup);
    }
    Tile<double> totals;
    multiply_tile(rows, panel, kZeros<double>.data(), 0, totals.data(), kColumns);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < kColumns; j += kLanes<double>) {
        const auto sums = hn::Mul(hn::LoadU(d, &totals[i * kColumns + j]), hn::Set(d, scale));
        add_units(add_units(sums, kHighUnit, highs[i] + j), kLowUnit, highs[i] + kGroup + j);
      }
    }
  };
  for_each_tile(block, block.transposed(), 1.0, Part::upper, visit);
}

// Highway dispatches to functions, not to templates.
void multiply_doubles(MatrixView<const double> left, MatrixView<const double> right,
                      MatrixView<double> result, Update update, Part part) {
  multiply<double>(left, right, result, update, part);
}

void multiply_floats(MatrixView<const float> left, MatrixView<const float> right, MatrixView<float> result,
                     Update update, Part part) {
  multiply<float>(left, right, result, update, part);
}

}  // namespace
}  // namespace wearcast::numeric::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::numeric {
namespace fused {

HWY_EXPORT(multiply_doubles);
HWY_EXPORT(multiply_floats);
HWY_EXPORT(pack_floats);
HWY_EXPORT(multiply_packed);
HWY_EXPORT(add_gram);

}  // namespace fused

void multiply(MatrixView<const double> left, MatrixView<const double> right, MatrixView<double> result,
              Update update, Part part) {
  using namespace fused;
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(left, right, result, update, part);
}

void multiply(MatrixView<const float> left, MatrixView<const float> right, MatrixView<float> result,
              Update update, Part part) {
  using namespace fused;
  HWY_DYNAMIC_DISPATCH(multiply_floats)(left, right, result, update, part);
}

void PackedMatrix::pack(MatrixView<const float> matrix) {
  using namespace fused;
  rows = matrix.rows;
  columns = matrix.columns;
  HWY_DYNAMIC_DISPATCH(pack_floats)(matrix, panels);
}

void multiply_add(MatrixView<const float> left, const PackedMatrix& right, MatrixView<const float> start,
                  MatrixView<float> result) {
  using namespace fused;
  HWY_DYNAMIC_DISPATCH(multiply_packed)(left, right, start, result);
}

GramSums::GramSums(std::size_t variables) : variables_(variables) {
  const std::size_t last = variables - 1;
  if (variables > 0) words_.assign(word_of(last, last / kGroup * kGroup, variables) + 2 * kGroup, 0);
}

void GramSums::read_row(std::size_t variable, std::span<double> sums, std::size_t skipped) const {
  for (std::size_t j = 0; j < sums.size(); ++j) {
    const std::size_t high = word_of(variable, variable + skipped + j, variables_);
    sums[j] =
        static_cast<double>(words_[high]) * kHighUnit + static_cast<double>(words_[high + kGroup]) * kLowUnit;
  }
}

void GramSums::add(MatrixView<const double> block, double scale) {
  using namespace fused;
  HWY_DYNAMIC_DISPATCH(add_gram)(block, scale, words_.data());
}

}  // namespace wearcast::numeric
#endif
