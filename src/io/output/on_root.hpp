// Collective work that rank 0 does for all. If it throws an `Error`, every rank does.
#pragma once

#include <functional>
#include <string_view>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast::io {

/// A writer prepares about this much at a time on each rank.
inline constexpr std::size_t kPieceBytes = std::size_t{4} << 20;

inline void on_root(const Communicator& comm, const std::function<void()>& work) {
  comm.together([&] {
    if (comm.is_root()) work();
  });
}

/// Calls `consume` with each rank's bytes in turn.
void send_to_root(const Communicator& comm, std::string_view bytes,
                  const std::function<void(int rank, std::string_view bytes)>& consume);

}  // namespace wearcast::io
