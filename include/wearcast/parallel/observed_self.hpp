#pragma once

#include <functional>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// This process alone, like `Communicator::self()`. It calls `on_collective` wherever a larger group's ranks
/// would have to meet.
Communicator observed_self(std::function<void()> on_collective);

}  // namespace wearcast
