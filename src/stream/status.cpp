#include "status.hpp"

#include "wearcast/core/format.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {

StatusReporter::StatusReporter(const Scorer& scorer, double every_seconds, const Monitor& monitor)
    : scorer_(scorer),
      every_seconds_(every_seconds),
      monitor_(monitor),
      reported_at_(seconds_since_start()) {}

bool StatusReporter::is_due() const {
  return every_seconds_ > 0 && seconds_since_start() >= reported_at_ + every_seconds_;
}

std::string StatusReporter::totals() const {
  const MessageCounts& counts = scorer_.counts();
  return fmt::format("scored {}, rejects {}, alerts {}, flagged {}, partial {}", counts.predictions,
                     counts.rejects, counts.alerts, counts.flagged, counts.partial);
}

void StatusReporter::report(std::optional<std::int64_t> lag) {
  const double now = seconds_since_start();
  const std::int64_t records = scorer_.counts().predictions + scorer_.counts().rejects;
  std::size_t tools = 0;
  std::int64_t drops = 0;
  for (const auto& [partition, state] : scorer_.partitions()) {
    tools += state.tools.size();
    drops += state.tools.drops();
  }
  monitor_.log(fmt::format("rate {:.0f}/s, lag {}, {}, tools {}, dropped {}",
                           static_cast<double>(records - last_records_) / (now - reported_at_),
                           lag ? std::to_string(*lag) : "unknown", totals(), tools, drops));
  reported_at_ = now;
  last_records_ = records;
}

void StatusReporter::finish() const { monitor_.log(fmt::format("Done: {}.", totals())); }

}  // namespace wearcast::stream
