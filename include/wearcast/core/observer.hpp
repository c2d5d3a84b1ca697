#pragma once

#include <cstdint>
#include <functional>

namespace wearcast {

/// A learner calls this on every rank after each tree or optimiser step, with the rounds done and their
/// limit. It returns false, on all of the learner's ranks at once, to stop with the model so far.
using Observer = std::function<bool(std::int64_t done, std::int64_t limit)>;

inline bool keep_going(std::int64_t /*done*/, std::int64_t /*limit*/) { return true; }

}  // namespace wearcast
