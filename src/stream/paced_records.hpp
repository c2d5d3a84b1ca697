#pragma once

#include "wearcast/stream/replay.hpp"

namespace wearcast::stream {

/// Calls `send(key, record)` for each row when its time comes, and `pause` before each wait. Returns how many
/// were sent.
std::int64_t send_paced(const Replay& replay, const Console& console,
                        const std::function<void(std::string_view, std::string_view)>& send,
                        const std::function<void()>& pause);

}  // namespace wearcast::stream
