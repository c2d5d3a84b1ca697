#include "wearcast/core/simd.hpp"

#include <hwy/targets.h>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

struct Targets {
  decltype(hwy::SupportedAndGeneratedTargets()) bits = hwy::SupportedAndGeneratedTargets();
  std::vector<std::string> names;
  std::size_t chosen = 0;

  Targets() {
    for (const auto target : bits) names.emplace_back(hwy::TargetName(target));
  }
};

Targets& targets() {
  static Targets found;
  return found;
}

}  // namespace

const std::vector<std::string>& simd_targets() { return targets().names; }

const std::string& simd_target() { return targets().names[targets().chosen]; }

void use_simd_target(std::string_view name) {
  const auto position = find_name(simd_targets(), name);
  if (!position)
    throw input_error("There is no SIMD target \"{}\" here. This CPU has {}.", name,
                      list_names(simd_targets()));
  targets().chosen = *position;
  hwy::SetSupportedTargetsForTest(targets().bits[*position]);
}

}  // namespace wearcast
