#include "wearcast/io/time_zone.hpp"

// Abseil's time zones are the cctz library.
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cctype>

#include "wearcast/core/error.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::io {

struct TimeZone::Rules {
  absl::TimeZone zone;
};

TimeZone::TimeZone(const std::string& name) {
  const std::optional<TimeZone> found = find(name);
  if (!found) {
    throw input_error(
        "[[time-zone]]: there is no zone {}. Give a name such as Europe/Berlin, America/Chicago or UTC. The "
        "package tzdata has them in /usr/share/zoneinfo, and the variable TZDIR names another folder.",
        in_quotes(name));
  }
  rules_ = found->rules_;
}

std::optional<TimeZone> TimeZone::find(const std::string& name) {
  // The library also takes paths and "localtime", which mean something else on each machine.
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '/' || letter == '_' || letter == '+' || letter == '-';
  };
  Rules rules;
  if (name.starts_with('/') || name == "localtime" || !std::ranges::all_of(name, is_allowed) ||
      !absl::LoadTimeZone(name, &rules.zone))
    return std::nullopt;
  TimeZone zone;
  zone.rules_ = std::make_shared<const Rules>(rules);
  return zone;
}

std::string TimeZone::name() const { return rules_->zone.name(); }

ZonedTime TimeZone::at(double local) const {
  const auto whole = static_cast<std::int64_t>(std::floor(local));
  const absl::TimeZone::TimeInfo info = rules_->zone.At(absl::CivilSecond(1970) + whole);
  if (info.kind == absl::TimeZone::TimeInfo::SKIPPED) return {};
  const std::int64_t first = absl::ToUnixSeconds(info.pre);
  return {local + static_cast<double>(first - whole), static_cast<double>(absl::ToUnixSeconds(info.trans)),
          static_cast<double>(absl::ToUnixSeconds(info.post) - first)};
}

std::string TimeZone::complaint_about_skipped() const {
  return message(
      "does not exist in {}, whose clocks skip it. If the logger's clock has no summer time, give "
      "[[time-zone UTC]]",
      name());
}

double place_repeated(const ZonedTime& time, const ToolProgress& tool) {
  const double second = time.seconds + time.shift;
  if (!(tool.latest >= time.change - time.shift && tool.latest < time.change + time.shift))
    return time.seconds;
  if (tool.latest >= time.change) return second;
  // A log with a row an hour does not step back: it shows the same time again.
  const double usual_step =
      tool.rows > 1 ? std::min((tool.latest - tool.first) / static_cast<double>(tool.rows - 1), time.shift)
                    : 0;
  const double least_step = std::max(usual_step - time.shift / 2, -kLateSeconds);
  return time.seconds - tool.latest < least_step ? second : time.seconds;
}

}  // namespace wearcast::io
