#include <algorithm>

#include "scorer.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/stream/replay.hpp"

namespace wearcast::stream {

std::vector<double> seconds_per_record(const Pipeline& pipeline, const Replay& replay) {
  Scorer scorer(pipeline, {},
                [](MessageKind kind, std::string_view /*key*/, std::string_view json) {
                  if (kind == MessageKind::reject)
                    throw input_error("A record could not be scored: {}", json);
                },
                {});
  std::vector<double> seconds;
  const auto score = [&](std::string_view /*key*/, std::string_view record) {
    const double start = wall_seconds();
    scorer.take({Origin::kPipe, std::ssize(seconds) + 1}, "", record);
    scorer.flush();
    seconds.push_back(wall_seconds() - start);
  };
  replay_records(replay, {}, score, [] {});
  return seconds;
}

}  // namespace wearcast::stream
