// Prints the matrix product's best speed on one core over half a second, in GFLOP/s.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "wearcast/numeric/matrix_product.hpp"

namespace {

template <class T>
double best_speed(std::size_t rows, std::size_t columns, std::size_t depth) {
  using Clock = std::chrono::steady_clock;
  const wearcast::Buffer<T> left(rows * depth, T{1} / 3);
  const wearcast::Buffer<T> right(depth * columns, T{1} / 7);
  wearcast::Buffer<T> result(rows * columns, T{0});
  auto best = std::chrono::duration<double>::max();
  const auto end = Clock::now() + std::chrono::milliseconds(500);
  for (auto start = Clock::now(); start < end; start = Clock::now()) {
    wearcast::numeric::multiply({left.data(), rows, depth}, {right.data(), depth, columns},
                                wearcast::numeric::MatrixView<T>{result.data(), rows, columns});
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  return 2e-9 * static_cast<double>(rows * columns * depth) / best.count();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 5) {
    std::fputs("Usage: matrix_speed float|double ROWS COLUMNS DEPTH\n", stderr);
    return 2;
  }
  const auto size = [&](int position) { return std::strtoull(arguments[position], nullptr, 10); };
  const auto measure = std::string_view(arguments[1]) == "float" ? best_speed<float> : best_speed<double>;
  std::printf("%.1f\n", measure(size(2), size(3), size(4)));
}
