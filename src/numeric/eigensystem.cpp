// Householder reflections make the matrix tridiagonal, and the implicit QR method makes that diagonal (Golub
// and Van Loan's symmetric QR algorithm). Both are recorded and then undone on the wanted vectors alone.
#include "wearcast/numeric/eigensystem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace wearcast::numeric {
namespace {

/// Beside a matrix of about 1, smaller elements count as 0. Their squares could underflow.
constexpr double kNegligible = 1e-100;

/// Turns `vector` into the v for which I - v v' reflects it onto its first axis. Returns where it lands.
double make_reflection(std::span<double> vector) {
  const double length = std::sqrt(dot(vector, vector));
  if (length < kNegligible) {
    std::ranges::fill(vector, 0.0);
    return 0;
  }
  const double image = -std::copysign(length, vector[0]);
  vector[0] -= image;
  const double scale = 1 / std::sqrt(length * std::abs(vector[0]));
  for (double& element : vector) element *= scale;
  return image;
}

/// Leaves the diagonal in place and a reflection in the rest of each row. Returns the elements beside the
/// diagonal. A reflection v takes v w' + w v' from the later rows. Those changes wait until a panel of rows
/// is done, and are then one matrix product.
std::vector<double> tridiagonalize(Square& matrix) {
  constexpr std::size_t kPanel = 24;
  const std::size_t size = matrix.size;
  std::vector<double> beside(size);
  // The panel's v and w in turns, and the same with each pair swapped.
  Buffer<double> pairs(2 * kPanel * size);
  Buffer<double> swapped(pairs.size());
  std::size_t waiting = 0;
  const auto tail = [&](Buffer<double>& rows, std::size_t row, std::size_t from) {
    return std::span(rows).subspan(row * size + from, size - from);
  };
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < waiting; ++k)
      add_scaled(matrix.row(i).subspan(i), -pairs[k * size + i], tail(swapped, k, i));
    const std::size_t next = i + 1;
    if (next == size) break;
    const std::span<double> v = matrix.row(i).subspan(next);
    beside[i] = make_reflection(v);

    std::vector<double> w(v.size());
    for (std::size_t j = 0; j < v.size(); ++j) {
      const std::span<const double> row = matrix.row(next + j).subspan(next + j);
      w[j] += dot(row, v.subspan(j));
      add_scaled(std::span(w).subspan(j + 1), v[j], row.subspan(1));
    }
    for (std::size_t k = 0; k < waiting; ++k)
      add_scaled(w, -dot(tail(pairs, k, next), v), tail(swapped, k, next));
    add_scaled(w, -dot(w, v) / 2, v);

    for (std::size_t k = 0; k < 2; ++k) {
      std::ranges::copy(k == 0 ? v : w, tail(pairs, waiting + k, next).begin());
      std::ranges::copy(k == 0 ? w : v, tail(swapped, waiting + k, next).begin());
    }
    waiting += 2;
    if (waiting < 2 * kPanel) continue;
    multiply(MatrixView<const double>{&pairs[next], waiting, v.size(), size}.transposed(),
             {&swapped[next], waiting, v.size(), size}, matrix.view().block(next, next, v.size(), v.size()),
             Update::subtract, Part::upper);
    waiting = 0;
  }
  return beside;
}

}  // namespace

Eigensystem::Eigensystem(Square matrix) : reflections_(std::move(matrix)), positions_(reflections_.size) {
  std::vector<double> beside = tridiagonalize(reflections_);
  std::vector<double> diagonal(beside.size());
  for (std::size_t i = 0; i < diagonal.size(); ++i) diagonal[i] = reflections_(i, i);
  diagonalize(diagonal, beside);
  std::iota(positions_.begin(), positions_.end(), 0);
  std::ranges::stable_sort(positions_, std::greater(), [&](std::size_t i) { return diagonal[i]; });
  for (const std::size_t i : positions_) values_.push_back(diagonal[i]);
}

void Eigensystem::diagonalize(std::span<double> diagonal, std::span<double> beside) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  const auto is_coupled = [&](std::size_t i) {
    return std::abs(beside[i]) >
           kEpsilon * (std::abs(diagonal[i]) + std::abs(diagonal[i + 1]) + kEpsilon) / 2;
  };
  // Wilkinson's shift takes about two sweeps for each value. The limit only guards against endless rounding.
  const std::size_t most_sweeps = 30 * diagonal.size();
  for (std::size_t end = diagonal.size(); end > 1 && sweeps_.size() < most_sweeps;) {
    const std::size_t last = end - 1;
    std::size_t first = last;
    while (first > 0 && is_coupled(first - 1)) --first;
    if (first > 0) beside[first - 1] = 0;
    if (first == last) {
      --end;
      continue;
    }
    const double gap = (diagonal[last - 1] - diagonal[last]) / 2;
    const double square = beside[last - 1] * beside[last - 1];
    const double shift = diagonal[last] - square / (gap + std::copysign(std::sqrt(gap * gap + square), gap));
    double kept = diagonal[first] - shift;
    double bulge = beside[first];
    for (std::size_t i = first; i < last; ++i) {
      const double length = std::sqrt(kept * kept + bulge * bulge);
      const double c = length > kNegligible ? kept / length : 1;
      const double s = length > kNegligible ? bulge / length : 0;
      rotations_.push_back({c, s});
      if (i > first) beside[i - 1] = length;
      const double turn = s * (diagonal[i + 1] - diagonal[i]) + 2 * c * beside[i];
      diagonal[i] += s * turn;
      diagonal[i + 1] -= s * turn;
      kept = beside[i] = c * turn - beside[i];
      bulge = s * beside[i + 1];
      beside[i + 1] *= c;
    }
    sweeps_.push_back({first, last});
  }
}

void Eigensystem::undo_rotations(MatrixView<double> columns) const {
  auto rotation = rotations_.rbegin();
  for (std::size_t k = sweeps_.size(); k-- > 0;) {
    for (std::size_t i = sweeps_[k].last; i > sweeps_[k].first; --i, ++rotation) {
      rotate({&columns(i - 1, 0), columns.columns}, {&columns(i, 0), columns.columns}, rotation->cosine,
             -rotation->sine);
    }
  }
}

void Eigensystem::undo_reflections(std::span<std::vector<double>> vectors) const {
  for (std::size_t i = reflections_.size; i-- > 0;) {
    const std::span<const double> reflection = reflections_.row(i).subspan(i + 1);
    for (std::vector<double>& vector : vectors) {
      const std::span<double> part = std::span(vector).subspan(i + 1);
      add_scaled(part, -dot(reflection, part), reflection);
    }
  }
}

std::vector<std::vector<double>> Eigensystem::vectors(std::size_t count) const {
  // This many vectors at a time stay in the cache.
  constexpr std::size_t kBatch = 64;
  const std::size_t size = reflections_.size;
  std::vector<std::vector<double>> found(count, std::vector<double>(size));
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::size_t batch = std::min(kBatch, count - first);
    Buffer<double> memory(size * batch, 0.0);
    const MatrixView<double> columns{memory.data(), size, batch};
    for (std::size_t k = 0; k < batch; ++k) columns(positions_[first + k], k) = 1;
    undo_rotations(columns);
    for (std::size_t k = 0; k < batch; ++k) {
      for (std::size_t i = 0; i < size; ++i) found[first + k][i] = columns(i, k);
    }
    undo_reflections(std::span(found).subspan(first, batch));
  }
  return found;
}

}  // namespace wearcast::numeric
