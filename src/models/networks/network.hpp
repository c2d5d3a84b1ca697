#pragma once

#include <span>
#include <vector>

#include "networks/layer.hpp"

namespace wearcast::networks {

enum class NetworkKind : std::uint8_t { mlp, lstm, gru, tcn };

struct Architecture {
  NetworkKind kind = NetworkKind::mlp;
  /// The steps of a window, and the inputs at each.
  std::size_t length = 1;
  std::size_t inputs = 0;
  std::size_t hidden = 0;
  std::size_t layers = 0;
  std::size_t outputs = 0;
};

/// Hidden layers of one kind, and a linear map from their last step to the outputs. It holds no weights of
/// its own. An example's result does not depend on the others of its group.
class Network {
 public:
  explicit Network(const Architecture& architecture);
  Network(const Network&) = delete;

  std::size_t weight_count() const;
  std::vector<float> initial_weights(std::uint32_t seed) const;
  /// It refers to both arrays. Call it again after any change of the weights. Scoring needs no `gradients`.
  void use(std::span<const float> weights, float* gradients = nullptr);

  /// Takes a row for each of up to `kGroupSize` examples, with its steps one after another.
  Matrix forward(Matrix windows);
  /// Follows `forward`, and adds to the gradients.
  void backward(Matrix output_gradient);

 private:
  Architecture architecture_;
  Affines affines_;
  std::vector<std::unique_ptr<Layer>> layers_;
};

}  // namespace wearcast::networks
