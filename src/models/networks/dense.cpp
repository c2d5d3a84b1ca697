#include "networks/layer.hpp"

namespace wearcast::networks {
namespace {

class DenseLayer final : public Layer {
 public:
  DenseLayer(const LayerShape& shape, bool has_relu, Affines& affines)
      : length_(shape.length),
        has_relu_(has_relu),
        map_(affines.emplace_back(shape.length * shape.inputs, shape.outputs, shape.length * shape.inputs)),
        output_(1, shape.outputs),
        input_gradient_(shape.length, shape.inputs) {}

  Sequence forward(const Sequence& input) override {
    input_ = input.last(length_).steps(0, length_);
    const Sequence output = output_.by_example(input.examples);
    map_.forward(input_, output.last_step());
    if (has_relu_) kernels().relu(output.last_step());
    return output;
  }

  Sequence backward(const Sequence& gradient, bool passes_back) override {
    const Matrix own = gradient.last_step();
    if (has_relu_) kernels().relu_backward(output_.by_example(own.rows).last_step(), own);
    map_.add_gradients(input_, own);
    if (!passes_back) return {};
    input_gradient_.clear();
    const Sequence passed = input_gradient_.by_example(own.rows);
    map_.pass_back(own, passed.steps(0, length_));
    return passed;
  }

 private:
  std::size_t length_;
  bool has_relu_;
  Affine& map_;
  Matrix input_;
  SequenceMemory output_;
  SequenceMemory input_gradient_;
};

}  // namespace

void copy(Matrix from, Matrix to) {
  for (std::size_t row = 0; row < from.rows; ++row) std::copy_n(&from(row, 0), from.columns, &to(row, 0));
}

void Affine::use(const float* weights, float* gradients) {
  weights_ = weights;
  gradients_ = gradients;
  packed_.pack({weights, inputs_, outputs_});
  transposed_.columns = 0;
}

void Affine::forward(Matrix input, Matrix output) const {
  multiply_add(input.read_only(), packed_, {weights_ + inputs_ * outputs_, input.rows, outputs_, 0}, output);
}

void Affine::add_gradients(Matrix input, Matrix output_gradient) {
  const Matrix of_matrix{gradients_, inputs_, outputs_};
  packed_gradient_.pack(output_gradient.read_only());
  multiply_add(input.transposed().read_only(), packed_gradient_, of_matrix.read_only(), of_matrix);
  kernels().add(output_gradient, {gradients_ + inputs_ * outputs_, input.rows, outputs_, 0});
}

void Affine::pass_back(Matrix output_gradient, Matrix input_gradient) {
  const std::size_t count = input_gradient.columns;
  if (transposed_.columns != count) {
    transposed_.pack(
        numeric::MatrixView<const float>{weights_ + (inputs_ - count) * outputs_, count, outputs_}
            .transposed());
  }
  multiply_add(output_gradient.read_only(), transposed_, input_gradient.read_only(), input_gradient);
}

std::unique_ptr<Layer> dense_layer(const LayerShape& shape, bool has_relu, Affines& affines) {
  return std::make_unique<DenseLayer>(shape, has_relu, affines);
}

}  // namespace wearcast::networks
