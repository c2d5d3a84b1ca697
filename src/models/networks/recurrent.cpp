// The LSTM and the GRU, as PyTorch defines them. Both start each window from a state of zeros.
#include "networks/layer.hpp"

namespace wearcast::networks {
namespace {

/// Adds the gradient that the next layer has for step `t` of `length`, if it has one.
void add_from_above(const Sequence& gradient, std::size_t t, std::size_t length, Matrix state_gradient) {
  if (t + gradient.length >= length)
    kernels().add(gradient.steps(t + gradient.length - length), state_gradient);
}

/// A step's input and the state before it stand side by side, so that one product gives all gates.
class LstmLayer final : public Layer {
 public:
  LstmLayer(const LayerShape& shape, Affines& affines)
      : shape_(shape),
        map_(affines.emplace_back(shape.inputs + shape.outputs, 4 * shape.outputs, shape.outputs)),
        joined_(shape.length + 1, shape.inputs + shape.outputs),
        gates_(shape.length, 4 * shape.outputs),
        cells_(shape.length + 1, shape.outputs),
        cell_tanhs_(shape.length, shape.outputs),
        joined_gradient_(1, shape.inputs + shape.outputs),
        cell_gradient_(1, shape.outputs),
        input_gradient_(shape.length, shape.inputs) {}

  Sequence forward(const Sequence& input) override {
    const Sequence joined = joined_.by_step(input.examples);
    Sequence states = joined.last(shape_.length);
    states.data += shape_.inputs;
    states.width = shape_.outputs;
    for (std::size_t t = 0; t < shape_.length; ++t) {
      const LstmStep step = step_at(t, input.examples);
      copy(input.steps(t), joined.steps(t));
      map_.forward(joined.steps(t), step.gates);
      kernels().lstm(step, states.steps(t));
    }
    return states;
  }

  Sequence backward(const Sequence& gradient, bool passes_back) override {
    const std::size_t examples = gradient.examples;
    const Matrix of_joined = joined_gradient_.by_step(examples).last_step();
    const Matrix of_state = of_joined.block(0, shape_.inputs, examples, shape_.outputs);
    const Sequence passed = passes_back ? input_gradient_.by_step(examples) : Sequence();
    joined_gradient_.clear();
    cell_gradient_.clear();
    for (std::size_t t = shape_.length; t-- > 0;) {
      const LstmStep step = step_at(t, examples);
      add_from_above(gradient, t, shape_.length, of_state);
      kernels().lstm_backward(step, of_state, cell_gradient_.by_step(examples).last_step());
      map_.add_gradients(joined_.by_step(examples).steps(t), step.gates);
      if (t == 0 && !passes_back) break;
      joined_gradient_.clear();
      map_.pass_back(step.gates, passes_back ? of_joined : of_state);
      if (passes_back) copy(of_joined.block(0, 0, examples, shape_.inputs), passed.steps(t));
    }
    return passed;
  }

 private:
  LstmStep step_at(std::size_t t, std::size_t examples) {
    const Sequence cells = cells_.by_step(examples);
    return {gates_.by_step(examples).steps(t), cells.steps(t), cells.steps(t + 1),
            cell_tanhs_.by_step(examples).steps(t)};
  }

  LayerShape shape_;
  Affine& map_;
  SequenceMemory joined_;
  SequenceMemory gates_;
  SequenceMemory cells_;
  SequenceMemory cell_tanhs_;
  SequenceMemory joined_gradient_;
  SequenceMemory cell_gradient_;
  SequenceMemory input_gradient_;
};

class GruLayer final : public Layer {
 public:
  GruLayer(const LayerShape& shape, Affines& affines)
      : length_(shape.length),
        input_map_(affines.emplace_back(shape.inputs, 3 * shape.outputs, shape.outputs)),
        state_map_(affines.emplace_back(shape.outputs, 3 * shape.outputs, shape.outputs)),
        from_input_(shape.length, 3 * shape.outputs),
        from_state_(shape.length, 3 * shape.outputs),
        states_(shape.length + 1, shape.outputs),
        state_gradient_(1, shape.outputs),
        input_gradient_(shape.length, shape.inputs) {}

  Sequence forward(const Sequence& input) override {
    input_ = input;
    const Sequence states = states_.by_step(input.examples).last(length_);
    for (std::size_t t = 0; t < length_; ++t) {
      const GruStep step = step_at(t);
      input_map_.forward(input.steps(t), step.from_input);
      state_map_.forward(step.previous_state, step.from_state);
      kernels().gru(step, states.steps(t));
    }
    return states;
  }

  Sequence backward(const Sequence& gradient, bool passes_back) override {
    const Matrix of_state = state_gradient_.by_step(gradient.examples).last_step();
    const Sequence passed = passes_back ? input_gradient_.by_step(gradient.examples) : Sequence();
    state_gradient_.clear();
    input_gradient_.clear();
    for (std::size_t t = length_; t-- > 0;) {
      const GruStep step = step_at(t);
      add_from_above(gradient, t, length_, of_state);
      kernels().gru_backward(step, of_state);
      input_map_.add_gradients(input_.steps(t), step.from_input);
      state_map_.add_gradients(step.previous_state, step.from_state);
      if (t > 0) state_map_.pass_back(step.from_state, of_state);
      if (passes_back) input_map_.pass_back(step.from_input, passed.steps(t));
    }
    return passed;
  }

 private:
  GruStep step_at(std::size_t t) {
    const std::size_t examples = input_.examples;
    return {from_input_.by_step(examples).steps(t), from_state_.by_step(examples).steps(t),
            states_.by_step(examples).steps(t)};
  }

  std::size_t length_;
  Affine& input_map_;
  Affine& state_map_;
  Sequence input_;
  SequenceMemory from_input_;
  SequenceMemory from_state_;
  SequenceMemory states_;
  SequenceMemory state_gradient_;
  SequenceMemory input_gradient_;
};

}  // namespace

std::unique_ptr<Layer> lstm_layer(const LayerShape& shape, Affines& affines) {
  return std::make_unique<LstmLayer>(shape, affines);
}

std::unique_ptr<Layer> gru_layer(const LayerShape& shape, Affines& affines) {
  return std::make_unique<GruLayer>(shape, affines);
}

}  // namespace wearcast::networks
