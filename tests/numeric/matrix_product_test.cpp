#include "wearcast/numeric/matrix_product.hpp"

#include <array>
#include <cmath>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

using numeric::MatrixView;
using numeric::Part;
using numeric::Update;

const Random matrix_draws(3, Purpose::sensor_noise);

/// A random matrix with gaps in its memory. Layout 0 is by rows, 1 by columns, and 2 has no stride of 1.
template <class T>
struct RandomMatrix {
  std::vector<T> memory;
  MatrixView<T> view;

  RandomMatrix(std::size_t rows, std::size_t columns, std::size_t layout, std::uint64_t stream) {
    const std::size_t row_stride = layout == 1 ? 1 : (layout == 0 ? 1 : 2) * (columns + 3);
    const std::size_t column_stride = layout == 1 ? rows + 1 : layout == 0 ? 1 : 2;
    memory = generate(rows * row_stride + columns * column_stride + 1,
                      [&](std::size_t i) { return static_cast<T>(matrix_draws.uniform(stream, i) - 0.5); });
    view = {memory.data(), rows, columns, row_stride, column_stride};
  }
};

template <class T>
void multiply_plainly(MatrixView<T> left, MatrixView<T> right, MatrixView<T> result, Update update,
                      Part part) {
  for (std::size_t i = 0; i < result.rows; ++i) {
    for (std::size_t j = 0; j < result.columns; ++j) {
      if ((part == Part::lower && j > i) || (part == Part::upper && j < i)) continue;
      T sum = update == Update::overwrite ? 0 : result(i, j);
      for (std::size_t k = 0; k < left.columns; ++k)
        sum = std::fma(update == Update::subtract ? -left(i, k) : left(i, k), right(k, j), sum);
      result(i, j) = sum;
    }
  }
}

template <class T>
void check_products() {
  // Rows, columns and depth: empty, within a tile, and past each kind of block.
  constexpr std::array<std::array<std::size_t, 3>, 9> kShapes{{{0, 3, 2},
                                                               {3, 0, 2},
                                                               {7, 9, 0},
                                                               {1, 1, 1},
                                                               {12, 32, 5},
                                                               {41, 37, 9},
                                                               {40, 19, 260},
                                                               {9, 270, 3},
                                                               {2050, 3, 6}}};
  std::uint64_t stream = 0;
  for (const std::array<std::size_t, 3>& shape : kShapes) {
    for (std::size_t variant = 0; variant < 9; ++variant) {
      const auto update = static_cast<Update>(variant % 3);
      const auto part = static_cast<Part>(variant / 3);
      const RandomMatrix<T> left(shape[0], shape[2], (variant + variant / 3) % 3, ++stream);
      const std::size_t right_layout = matrix_draws.below(3, 0, stream);
      const RandomMatrix<T> right(shape[2], shape[1], right_layout, ++stream);
      const RandomMatrix<T> expected(shape[0], shape[1], (variant + 2 * (variant / 3)) % 3, ++stream);
      const std::vector<T> before = expected.memory;
      multiply_plainly(left.view, right.view, expected.view, update, part);
      on_each_simd_target([&](const std::string& target) {
        CAPTURE(target, shape, variant);
        std::vector<T> found = before;
        MatrixView<T> result = expected.view;
        result.data = found.data();
        multiply(left.view.read_only(), right.view.read_only(), result, update, part);
        CHECK((found == expected.memory));
      });
    }
  }
}

TEST_CASE("a matrix product has the bits of a loop over fma, on every SIMD target") {
  check_products<double>();
  check_products<float>();
}

TEST_CASE("Gram sums are the exact sums of their blocks, however those are shared out") {
  const std::size_t size = GENERATE(1, 16, 35, 131);
  constexpr double kScale = 0.3;
  std::vector<RandomMatrix<double>> blocks;
  std::vector<ExactSum> expected(size * size);
  for (const std::size_t observations : {size < 100 ? 256 : 9, 7, 1}) {
    const MatrixView<double> block = blocks.emplace_back(size, observations, 0, blocks.size()).view;
    std::vector<double> products(size * size);
    multiply_plainly(block, block.transposed(), {products.data(), size, size}, Update::overwrite,
                     Part::upper);
    for (std::size_t i = 0; i < products.size(); ++i) expected[i].add(products[i] * kScale);
  }
  on_each_simd_target([&](const std::string& target) {
    numeric::GramSums sums(size);
    numeric::GramSums others(size);
    for (const std::size_t k : {2, 0, 1}) (k == 0 ? others : sums).add(blocks[k].view.read_only(), kScale);
    for (std::size_t i = 0; i < sums.words().size(); ++i) sums.words()[i] += others.words()[i];
    std::vector<double> found(size * size);
    for (std::size_t i = 0; i < size; ++i) sums.read_row(i, std::span(found).subspan(i * size + i, size - i));
    CAPTURE(target);
    CHECK((found == generate(size * size, [&](std::size_t i) { return expected[i].value(); })));
  });
}

}  // namespace
}  // namespace wearcast::test
