#include "plant.hpp"

#include <algorithm>
#include <boost/numeric/odeint/stepper/runge_kutta4_classic.hpp>
#include <cmath>
#include <cstddef>

#include "wearcast/core/random.hpp"

namespace wearcast {
namespace {

using State = std::array<double, 5>;
enum StateIndex : std::uint8_t { kCurrent, kSpeed, kErrorIntegral, kPosition, kVelocity };

// A fixed step, because step-size control calls pow, whose last bits differ between CPUs.
constexpr int kStepsPerSample = 5;

// The spindle. Its gains, drag and rotor inertia were fitted to the samples printed in the thesis.
constexpr double kTargetSpeed = 210;
constexpr double kSpeedGain = 0.0667884;
constexpr double kIntegralGain = 0.930884;
constexpr double kIdleDrag = 0.3;
constexpr double kRotorInertia = 0.001;
constexpr double kContactDrag = 0.23;
constexpr double kDragPerFriction = 0.21;

// The feed axis, chosen to come near the thesis's statistics.
constexpr double kCuttingPosition = 0.45;
constexpr double kWorkPieceSurface = 0.4;
constexpr double kPositionGain = 12;
constexpr double kVelocityGain = 12;
constexpr double kFeedForceLimit = 5;
constexpr double kMeanCuttingForce = 3;
constexpr double kCuttingForceRipple = 0.058;
constexpr double kContactResistance = 0.37;

// In tenths of a second. A cycle opens with its cut, so that a tool that lasts only seconds still meets the
// work piece.
constexpr double kCycle = 10 * kCycleSeconds;
constexpr double kCut = 894;
constexpr double kRipplePeriod = 74;

/// What is held constant from one sample to the next.
struct Inputs {
  double target_position;
  double cutting_force;
};

Inputs inputs_at(std::int64_t sample, double samples_per_second) {
  const double tenths = static_cast<double>(sample) * (kSamplesPerSecond / samples_per_second);
  const double phase = std::fmod(tenths, kRipplePeriod) / kRipplePeriod;
  const double triangle = 4 * std::abs(phase - 0.5) - 1;
  return {.target_position = std::fmod(tenths, kCycle) < kCut ? kCuttingPosition : 0,
          .cutting_force = kMeanCuttingForce + kCuttingForceRipple * triangle};
}

double contact(const State& state) { return state[kPosition] >= kWorkPieceSurface ? 1 : 0; }

double voltage(const State& state) {
  return kSpeedGain * (kTargetSpeed - state[kSpeed]) + kIntegralGain * state[kErrorIntegral];
}

double feed_force(const State& state, const Inputs& inputs) {
  // Without the expected load added in, the cutter would bounce on the surface.
  const double expected_load = contact(state) * (kMeanCuttingForce + kContactResistance);
  const double correction =
      kPositionGain * (inputs.target_position - state[kPosition]) - kVelocityGain * state[kVelocity];
  return std::clamp(expected_load + correction, -kFeedForceLimit, kFeedForceLimit);
}

}  // namespace

MachineConstants machine_constants(std::uint32_t seed, std::int64_t machine) {
  constexpr std::array<MachineConstants, 5> kPublished{{{3, 0.6, 0.3, 1.5, 0.1, 0.2},
                                                        {2.9, 0.7, 0.29, 1.5, 0.15, 0.2},
                                                        {3.1, 0.8, 0.28, 1.3, 0.05, 0.25},
                                                        {2.85, 0.8, 0.31, 1.6, 0.12, 0.15},
                                                        {3.05, 0.5, 0.32, 1.4, 0.11, 0.3}}};
  constexpr double kVariation = 0.05;
  const auto position = static_cast<std::size_t>(machine - 1);
  MachineConstants constants = kPublished[position % kPublished.size()];
  if (position < kPublished.size()) return constants;

  // The lives of tools use the streams from 1 up.
  const Random random(seed, Purpose::tool_wear);
  std::uint64_t draw = position * 6;
  for (double* constant : {&constants.mass, &constants.resistance, &constants.radius,
                           &constants.torque_constant, &constants.inductance, &constants.voltage_constant}) {
    *constant *= 1 + kVariation * (2 * random.uniform(0, draw++) - 1);
  }
  return constants;
}

Signals Plant::signals() const {
  const Inputs inputs = inputs_at(sample_, samples_per_second_);
  return {.voltage = voltage(state_),
          .current = state_[kCurrent],
          .contact = contact(state_),
          .angular_velocity = state_[kSpeed],
          .linear_velocity = state_[kVelocity],
          .cutter_position = state_[kPosition],
          .feed_force = feed_force(state_, inputs),
          .cutting_force = inputs.cutting_force};
}

void Plant::advance(double beta) {
  const Inputs inputs = inputs_at(sample_++, samples_per_second_);
  const double inertia = machine_.mass * machine_.radius * machine_.radius / 2 + kRotorInertia;
  const double cutting_drag = kContactDrag + kDragPerFriction * beta;
  const auto equations = [&](const State& state, State& rate, double /*time*/) {
    const double drag = kIdleDrag + contact(state) * cutting_drag;
    const double load = contact(state) * (inputs.cutting_force + kContactResistance);
    const double drop = machine_.resistance * state[kCurrent] + machine_.voltage_constant * state[kSpeed];
    rate[kCurrent] = (voltage(state) - drop) / machine_.inductance;
    rate[kSpeed] = (machine_.torque_constant * state[kCurrent] - drag * state[kSpeed]) / inertia;
    rate[kErrorIntegral] = kTargetSpeed - state[kSpeed];
    rate[kPosition] = state[kVelocity];
    rate[kVelocity] = (feed_force(state, inputs) - load) / machine_.mass;
  };
  boost::numeric::odeint::runge_kutta4_classic<State> stepper;
  const double length = 1 / (samples_per_second_ * kStepsPerSample);
  for (int step = 0; step < kStepsPerSample; ++step) stepper.do_step(equations, state_, 0.0, length);
}

}  // namespace wearcast
