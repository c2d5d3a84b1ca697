#pragma once

#include <functional>
#include <thread>

namespace wearcast {

/// Calls `action` once, soon after `was_signalled` becomes true. It runs on a thread of its own, even while
/// the rank computes or waits for others, and must neither throw nor call MPI. Destroying the returned thread
/// ends the watch, and waits for an action that has begun.
[[nodiscard]] std::jthread watch_for_signal(std::function<void()> action);

}  // namespace wearcast
