#include "networks/network.hpp"

#include <cmath>

#include "wearcast/core/random.hpp"

namespace wearcast::networks {
namespace {

/// The steps that block `level` of a convolutional network gives, counted from 0.
std::size_t block_outputs(const Architecture& architecture, std::size_t level) {
  const std::size_t available = ((architecture.length - 1) >> (level + 1)) + 1;
  return level + 1 == architecture.layers
             ? 1
             : std::min(available, block_reach(block_outputs(architecture, level + 1)));
}

}  // namespace

Network::Network(const Architecture& architecture) : architecture_(architecture) {
  LayerShape shape{architecture.length, architecture.inputs, architecture.hidden};
  for (std::size_t level = 0; level < architecture.layers; ++level, shape.inputs = shape.outputs) {
    switch (architecture.kind) {
      case NetworkKind::mlp:
        layers_.push_back(dense_layer(shape, true, affines_));
        shape.length = 1;
        break;
      case NetworkKind::lstm:
        layers_.push_back(lstm_layer(shape, affines_));
        break;
      case NetworkKind::gru:
        layers_.push_back(gru_layer(shape, affines_));
        break;
      case NetworkKind::tcn:
        layers_.push_back(convolution_block(shape, block_outputs(architecture, level), affines_));
        shape.length = block_outputs(architecture, level);
    }
  }
  layers_.push_back(dense_layer({1, shape.inputs, architecture.outputs}, false, affines_));
}

std::size_t Network::weight_count() const {
  std::size_t count = 0;
  for (const Affine& map : affines_) count += map.size();
  return count;
}

std::vector<float> Network::initial_weights(std::uint32_t seed) const {
  const Random random(seed, Purpose::initial_weights);
  std::vector<float> weights;
  for (const Affine& map : affines_) {
    const double reach = 1 / std::sqrt(static_cast<double>(map.fan()));
    for (std::size_t i = 0; i < map.size(); ++i)
      weights.push_back(static_cast<float>(reach * (2 * random.uniform(0, weights.size()) - 1)));
  }
  return weights;
}

void Network::use(std::span<const float> weights, float* gradients) {
  std::size_t first = 0;
  for (Affine& map : affines_) {
    map.use(weights.data() + first, gradients == nullptr ? nullptr : gradients + first);
    first += map.size();
  }
}

Matrix Network::forward(Matrix windows) {
  Sequence values{windows.data, windows.rows, architecture_.length, architecture_.inputs, windows.row_stride};
  for (const auto& layer : layers_) values = layer->forward(values);
  return values.last_step();
}

void Network::backward(Matrix output_gradient) {
  Sequence gradient{output_gradient.data, output_gradient.rows, 1, output_gradient.columns,
                    output_gradient.row_stride};
  for (std::size_t level = layers_.size(); level-- > 0;)
    gradient = layers_[level]->backward(gradient, level > 0);
}

}  // namespace wearcast::networks
