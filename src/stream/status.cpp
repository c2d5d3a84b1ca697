#include "status.hpp"

#include "wearcast/core/format.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {

Status::Status(const Scorer& scorer, double every_seconds, const Console& console)
    : scorer_(scorer),
      every_seconds_(every_seconds),
      console_(console),
      last_second_(seconds_since_start()) {}

bool Status::is_due() const {
  return every_seconds_ > 0 && seconds_since_start() >= last_second_ + every_seconds_;
}

std::string Status::totals() const {
  const Counts& counts = scorer_.counts();
  return fmt::format("scored {}, rejects {}, alerts {}, flagged {}, partial {}", counts.predictions,
                     counts.rejects, counts.alerts, counts.flagged, counts.partial);
}

void Status::report(std::optional<std::int64_t> lag) {
  const double now = seconds_since_start();
  const std::int64_t records = scorer_.counts().predictions + scorer_.counts().rejects;
  console_.tell(fmt::format("rate {:.0f}/s, lag {}, {}, tools {}, dropped {}",
                            static_cast<double>(records - last_records_) / (now - last_second_),
                            lag ? std::to_string(*lag) : "unknown", totals(), scorer_.tools(),
                            scorer_.drops()));
  last_second_ = now;
  last_records_ = records;
}

void Status::finish() const { console_.tell(fmt::format("Done: {}.", totals())); }

}  // namespace wearcast::stream
