#pragma once

#include <algorithm>
#include <deque>
#include <memory>

#include "networks/kernels.hpp"

namespace wearcast::networks {

/// Examples pass through a network in groups of up to this many.
inline constexpr std::size_t kGroupSize = 32;

/// Refers to a vector for each example of a group and each step of its window.
struct Sequence {
  float* data = nullptr;
  std::size_t examples = 0;
  std::size_t length = 0;
  std::size_t width = 0;
  std::size_t example_stride = length * width;
  std::size_t step_stride = width;

  /// With a `count` above 1, each example's steps must be contiguous.
  Matrix steps(std::size_t first, std::size_t count = 1) const {
    return {data + first * step_stride, examples, count * width, example_stride};
  }
  Sequence last(std::size_t count) const {
    return {data + (length - count) * step_stride, examples, count, width, example_stride, step_stride};
  }
  Matrix last_step() const { return steps(length - 1); }
};

/// Memory for a sequence, which starts as zeros.
class SequenceMemory {
 public:
  SequenceMemory(std::size_t length, std::size_t width) : length_(length), width_(width) {}

  /// Stored by step, which keeps the work of one step together in the cache.
  Sequence by_step(std::size_t examples) {
    return {data(), examples, length_, width_, width_, kGroupSize * width_};
  }
  Sequence by_example(std::size_t examples) { return {data(), examples, length_, width_}; }
  void clear() { std::ranges::fill(values_, 0.0F); }

 private:
  /// Allocated on first use, since scoring needs no gradients.
  float* data() {
    if (values_.empty()) values_.assign(kGroupSize * length_ * width_, 0);
    return values_.data();
  }

  std::size_t length_;
  std::size_t width_;
  Buffer<float> values_;
};

void copy(Matrix from, Matrix to);

/// Inputs times a matrix, plus a bias. Its weights are that matrix, row by row, and then the biases.
class Affine {
 public:
  /// Its first weights are drawn evenly from within 1 / sqrt(`fan`) of 0, as in PyTorch.
  Affine(std::size_t inputs, std::size_t outputs, std::size_t fan)
      : inputs_(inputs), outputs_(outputs), fan_(fan) {}

  std::size_t size() const { return (inputs_ + 1) * outputs_; }
  std::size_t fan() const { return fan_; }
  /// It refers to both arrays. Call it again after any change of the weights.
  void use(const float* weights, float* gradients);

  void forward(Matrix input, Matrix output) const;
  /// Adds to the weights' gradients.
  void add_gradients(Matrix input, Matrix output_gradient);
  /// Adds to the gradient of the last inputs, as many as `input_gradient` has columns.
  void pass_back(Matrix output_gradient, Matrix input_gradient);

 private:
  std::size_t inputs_;
  std::size_t outputs_;
  std::size_t fan_;
  const float* weights_ = nullptr;
  float* gradients_ = nullptr;
  numeric::PackedMatrix packed_;
  /// Packed when it is first needed.
  numeric::PackedMatrix transposed_;
  numeric::PackedMatrix packed_gradient_;
};

/// The maps of all layers, in the order of their weights. A deque never moves them.
using Affines = std::deque<Affine>;

/// Sequences are aligned at their ends: a layer may give only the last steps of its output, and gets the
/// gradient of only those that were used. Results stay valid until the next call.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual Sequence forward(const Sequence& input) = 0;
  /// Follows `forward`, and may overwrite `gradient`. It adds to the weights' gradients and, if it
  /// `passes_back`, returns that of its input.
  virtual Sequence backward(const Sequence& gradient, bool passes_back) = 0;
};

/// The sequence that a layer takes, and the width of its output.
struct LayerShape {
  std::size_t length;
  std::size_t inputs;
  std::size_t outputs;
};

/// It takes the last `length` steps as one vector.
std::unique_ptr<Layer> dense_layer(const LayerShape& shape, bool has_relu, Affines& affines);
std::unique_ptr<Layer> lstm_layer(const LayerShape& shape, Affines& affines);
std::unique_ptr<Layer> gru_layer(const LayerShape& shape, Affines& affines);
/// The residual block of a temporal convolutional network. Its output has every second step, and of those the
/// last `wanted`. So the next block, which takes neighbouring steps, has twice the dilation.
std::unique_ptr<Layer> convolution_block(const LayerShape& shape, std::size_t wanted, Affines& affines);

/// The last steps of its input that a block reads for the last `wanted` of its output.
inline std::size_t block_reach(std::size_t wanted) { return 2 * wanted + 3; }

}  // namespace wearcast::networks
