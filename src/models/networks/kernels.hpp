#pragma once

// The loops of networks that work element by element. They use no fused operation and no library function, so
// every instruction set gives the same bits.

#include <cstdint>
#include <span>

#include "wearcast/numeric/matrix_product.hpp"

namespace wearcast::networks {

/// A row for each example. The column stride is 1.
using Matrix = numeric::MatrixView<float>;

/// One step of an LSTM. Its gates are the input, forget, cell and output gates, in PyTorch's order.
struct LstmStep {
  /// Their inputs before the forward pass, their values after it, and their inputs' gradients after the
  /// backward one.
  Matrix gates;
  Matrix previous_cell;
  Matrix cell;
  Matrix cell_tanh;
};

/// One step of a GRU, with the reset, update and new gates. Both parts end up as their own gradients.
struct GruStep {
  /// What the input adds to the gates. The forward pass leaves the gates' values here.
  Matrix from_input;
  Matrix from_state;
  Matrix previous_state;
};

struct AdamStep {
  /// Turns a sum of `add_as_integers` into the gradient, with any clipping.
  std::uint32_t offset;
  float gradient_unit;
  /// The rate over the first moment's bias correction, and the inverse of the second's.
  float rate;
  float second_correction;
  /// What weight decay leaves of a weight.
  float kept;
  /// How far the average moves towards the new weight.
  float average_share;
};

struct AdamArrays {
  float* weights;
  float* first_moments;
  float* second_moments;
  float* averages;
};

inline constexpr float kFirstMomentDecay = 0.9F;
inline constexpr float kSecondMomentDecay = 0.999F;

struct Kernels {
  /// (value - offset) * factor, kept within `limit` of 0.
  void (*standardize)(std::span<const double> values, const double* offsets, const double* factors,
                      double limit, float* out);
  void (*relu)(Matrix values);
  /// Clears the gradient where the output is not positive.
  void (*relu_backward)(Matrix output, Matrix gradient);
  /// With a row stride of 0, `sum` gets the total of all rows.
  void (*add)(Matrix values, Matrix sum);

  void (*lstm)(const LstmStep& step, Matrix state);
  /// `cell_gradient` is that of this step's cell, and becomes that of the previous one's.
  void (*lstm_backward)(const LstmStep& step, Matrix state_gradient, Matrix cell_gradient);
  void (*gru)(const GruStep& step, Matrix state);
  /// Leaves in `state_gradient` the part that reaches the previous state directly.
  void (*gru_backward)(const GruStep& step, Matrix state_gradient);

  /// Adds `offset` plus each value times `scale`, which is rounded and kept within `offset` of 0. It clears
  /// the values. `sums` are the bytes of 32-bit integers.
  void (*add_as_integers)(std::span<float> values, float scale, std::uint32_t offset, std::byte* sums);
  /// Of such sums less `offset`.
  double (*sum_of_squares)(const std::byte* sums, std::size_t count, std::uint32_t offset);
  void (*adamw)(const AdamStep& step, const std::byte* sums, std::size_t count, const AdamArrays& arrays);
};

/// Those of the instruction set in use.
const Kernels& kernels();

}  // namespace wearcast::networks
