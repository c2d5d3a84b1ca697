#pragma once

#include <vector>

#include "wearcast/numeric/dense.hpp"

namespace wearcast::numeric {

/// The eigenvalues of a symmetric matrix, and as many of its eigenvectors as are asked for.
class Eigensystem {
 public:
  /// It reads the upper triangle, whose largest element should be about 1.
  explicit Eigensystem(Square matrix);

  /// From the largest down.
  const std::vector<double>& values() const { return values_; }
  /// The eigenvectors of the first `count` values, each of length 1.
  std::vector<std::vector<double>> vectors(std::size_t count) const;

 private:
  /// Turns two neighbouring coordinates.
  struct Rotation {
    double cosine;
    double sine;
  };
  /// Rotations of the coordinates from `first` to `last`, one pair after another.
  struct Sweep {
    std::size_t first;
    std::size_t last;
  };

  void diagonalize(std::span<double> diagonal, std::span<double> beside);
  void undo_rotations(MatrixView<double> columns) const;
  void undo_reflections(std::span<std::vector<double>> vectors) const;

  /// Each row holds a Householder vector, to the right of the diagonal.
  Square reflections_;
  std::vector<Rotation> rotations_;
  std::vector<Sweep> sweeps_;
  std::vector<double> values_;
  /// The coordinate at which each value was found.
  std::vector<std::size_t> positions_;
};

}  // namespace wearcast::numeric
