#pragma once

#include <array>
#include <cstdint>

namespace wearcast {

inline constexpr std::int64_t kSamplesPerSecond = 10;
/// A cut and the pause after it.
inline constexpr double kCycleSeconds = 100;

/// What sets one machine apart, in SI units.
struct MachineConstants {
  double mass;
  double resistance;
  double radius;
  double torque_constant;
  double inductance;
  double voltage_constant;
};

/// Machines 1 to 5 are the thesis's. Later ones are seeded variations of those.
MachineConstants machine_constants(std::uint32_t seed, std::int64_t machine);

/// The plant's true values at one moment, before any sensor noise.
struct Signals {
  double voltage;
  double current;
  /// 1 while the cutter touches the work piece, else 0.
  double contact;
  double angular_velocity;
  double linear_velocity;
  double cutter_position;
  double feed_force;
  double cutting_force;
};

/// A machine's spindle and feed axis with their controllers, at rest with a tool just mounted.
class Plant {
 public:
  explicit Plant(const MachineConstants& machine, double samples_per_second = kSamplesPerSecond)
      : machine_(machine), samples_per_second_(samples_per_second) {}

  Signals signals() const;
  /// Moves on by one sample, with the contact friction `beta`.
  void advance(double beta);

 private:
  MachineConstants machine_;
  double samples_per_second_;
  /// Current, angular velocity, integral of the speed error, position and linear velocity.
  std::array<double, 5> state_{0, 0.1, 0, 0, 0};
  std::int64_t sample_ = 0;
};

}  // namespace wearcast
