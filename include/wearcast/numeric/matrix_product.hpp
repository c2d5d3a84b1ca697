#pragma once

// The matrix product, for float and double. Each element adds its terms in order, each by one fused
// multiply-add, and vectors run across elements. So every CPU gives the bits of a plain loop over `std::fma`.

#include <cstddef>
#include <cstdint>
#include <span>

#include "wearcast/core/buffer.hpp"

namespace wearcast::numeric {

/// Refers to a matrix. The strides count elements.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_stride = columns;
  std::size_t column_stride = 1;

  T& operator()(std::size_t row, std::size_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  MatrixView transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  MatrixView block(std::size_t row, std::size_t column, std::size_t height, std::size_t width) const {
    T* corner = height * width == 0 ? data : &(*this)(row, column);
    return {corner, height, width, row_stride, column_stride};
  }
  MatrixView<const T> read_only() const { return {data, rows, columns, row_stride, column_stride}; }
};

/// What a product does with the values that its result held before.
enum class Update : std::uint8_t { overwrite, add, subtract };
/// The elements of the result to compute. A triangle includes the diagonal. The others stay as they are.
enum class Part : std::uint8_t { whole, lower, upper };

/// `left` times `right`. The result must not overlap either, and is fastest with a stride of 1 either way.
void multiply(MatrixView<const double> left, MatrixView<const double> right, MatrixView<double> result,
              Update update = Update::overwrite, Part part = Part::whole);
void multiply(MatrixView<const float> left, MatrixView<const float> right, MatrixView<float> result,
              Update update = Update::overwrite, Part part = Part::whole);

/// The right side of many small products, copied once into the order in which the kernel reads it. That order
/// depends on the instruction set in use.
struct PackedMatrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  Buffer<float> panels;

  void pack(MatrixView<const float> matrix);
};

/// `start` plus `left` times `right`. `start` may be the result itself, or repeat one row by a stride of 0.
/// Both have a column stride of 1.
void multiply_add(MatrixView<const float> left, const PackedMatrix& right, MatrixView<const float> start,
                  MatrixView<float> result);

/// The Gram matrix of some variables, which holds the sum of products of each pair. A block of observations
/// is summed as in `multiply`. The blocks' sums are added in fixed point, so their order cannot matter.
class GramSums {
 public:
  static constexpr std::size_t kMostObservations = 256;

  explicit GramSums(std::size_t variables);

  /// `block` has a row for each variable. `scale` must keep every sum below 512. Sums have 81 binary places,
  /// and room for 2^24 blocks.
  void add(MatrixView<const double> block, double scale);
  /// Adding up the words of several objects, as integers, adds up their sums.
  std::span<std::int64_t> words() { return words_; }
  /// The sums of a variable with itself and with later ones, after `skipped` of those.
  void read_row(std::size_t variable, std::span<double> sums, std::size_t skipped = 0) const;

 private:
  std::size_t variables_;
  Buffer<std::int64_t> words_;
};

}  // namespace wearcast::numeric
