// The residual block of Bai, Kolter and Koltun (2018): two causal convolutions over three steps, each with a
// ReLU, and then the block's input added. Only the steps that reach the network's one output are computed.
#include "networks/layer.hpp"

namespace wearcast::networks {
namespace {

constexpr std::size_t kTaps = 3;

/// The input and the middle are stored by example, so that three steps are one row of a product. Each has
/// zeros in place of the steps before the window.
class ConvolutionBlock final : public Layer {
 public:
  ConvolutionBlock(const LayerShape& shape, std::size_t wanted, Affines& affines)
      : outputs_(wanted),
        middles_(std::min(shape.length, 2 * wanted + 1)),
        inputs_(std::min(shape.length, block_reach(wanted))),
        first_(affines.emplace_back(kTaps * shape.inputs, shape.outputs, kTaps * shape.inputs)),
        second_(affines.emplace_back(kTaps * shape.outputs, shape.outputs, kTaps * shape.outputs)),
        shortcut_(shape.inputs == shape.outputs
                      ? nullptr
                      : &affines.emplace_back(shape.inputs, shape.outputs, shape.inputs)),
        input_(middles_ + kTaps - 1, shape.inputs),
        middle_(2 * wanted + 1, shape.outputs),
        branch_(wanted, shape.outputs),
        output_(wanted, shape.outputs),
        input_gradient_(input_),
        middle_gradient_(middle_) {}

  Sequence forward(const Sequence& given) override {
    const Sequence input = input_.by_example(given.examples);
    const Sequence middle = middle_.by_example(given.examples);
    const Sequence branch = branch_.by_example(given.examples);
    const Sequence output = output_.by_example(given.examples);
    copy(given.last(inputs_).steps(0, inputs_), input.last(inputs_).steps(0, inputs_));
    for (std::size_t t = 0; t < middles_; ++t)
      first_.forward(input.steps(t, kTaps), middle.last(middles_).steps(t));
    kernels().relu(whole(middle));
    for (std::size_t t = 0; t < outputs_; ++t) {
      second_.forward(middle.steps(2 * t, kTaps), branch.steps(t));
      if (shortcut_ != nullptr) {
        shortcut_->forward(at_output(input, t), output.steps(t));
      } else {
        copy(at_output(input, t), output.steps(t));
      }
    }
    kernels().relu(whole(branch));
    kernels().add(whole(branch), whole(output));
    kernels().relu(whole(output));
    return output;
  }

  Sequence backward(const Sequence& gradient, bool passes_back) override {
    const std::size_t examples = gradient.examples;
    const Sequence input = input_.by_example(examples);
    const Sequence middle = middle_.by_example(examples);
    const Sequence of_input = input_gradient_.by_example(examples);
    const Sequence of_middle = middle_gradient_.by_example(examples);
    if (passes_back) input_gradient_.clear();
    middle_gradient_.clear();

    kernels().relu_backward(whole(output_.by_example(examples)), whole(gradient));
    for (std::size_t t = 0; t < outputs_; ++t) {
      if (shortcut_ != nullptr) shortcut_->add_gradients(at_output(input, t), gradient.steps(t));
      if (passes_back && shortcut_ != nullptr)
        shortcut_->pass_back(gradient.steps(t), at_output(of_input, t));
      if (passes_back && shortcut_ == nullptr) kernels().add(gradient.steps(t), at_output(of_input, t));
    }
    kernels().relu_backward(whole(branch_.by_example(examples)), whole(gradient));
    for (std::size_t t = 0; t < outputs_; ++t) {
      second_.add_gradients(middle.steps(2 * t, kTaps), gradient.steps(t));
      second_.pass_back(gradient.steps(t), of_middle.steps(2 * t, kTaps));
    }
    kernels().relu_backward(whole(middle), whole(of_middle));
    for (std::size_t t = 0; t < middles_; ++t) {
      const Matrix own = of_middle.last(middles_).steps(t);
      first_.add_gradients(input.steps(t, kTaps), own);
      if (passes_back) first_.pass_back(own, of_input.steps(t, kTaps));
    }
    return of_input.last(inputs_);
  }

 private:
  static Matrix whole(const Sequence& sequence) { return sequence.steps(0, sequence.length); }
  /// The step of the input that is at the time of output `t`.
  Matrix at_output(const Sequence& input, std::size_t t) const {
    return input.last(2 * outputs_ - 1).steps(2 * t);
  }

  // The steps that are computed or read.
  std::size_t outputs_;
  std::size_t middles_;
  std::size_t inputs_;
  Affine& first_;
  Affine& second_;
  /// Null if the input has the output's width.
  Affine* shortcut_;
  SequenceMemory input_;
  SequenceMemory middle_;
  SequenceMemory branch_;
  SequenceMemory output_;
  SequenceMemory input_gradient_;
  SequenceMemory middle_gradient_;
};

}  // namespace

std::unique_ptr<Layer> convolution_block(const LayerShape& shape, std::size_t wanted, Affines& affines) {
  return std::make_unique<ConvolutionBlock>(shape, wanted, affines);
}

}  // namespace wearcast::networks
