#include "state/order_tracker.hpp"

#include <cstring>
#include <utility>

namespace wearcast::stream {

std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t bits) {
  hash = (hash ^ bits) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = bytes.size();
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    hash = mix_hash(hash, word);
  }
  for (const char byte : bytes) hash = mix_hash(hash, static_cast<unsigned char>(byte));
  return hash;
}

void OrderTracker::advance(double order, Fingerprint fingerprint) {
  if (is_missing(order)) return;
  if (++records == 1) {
    first = second = order;
    first_fingerprint = fingerprint.reading;
  } else if (order - latest > leap_to - leap_from) {
    leap_from = latest;
    leap_to = order;
  }
  if (records == 2) second = order;
  latest = order;
  latest_fingerprint = fingerprint.bytes;
  disorder /= 2;
  last_late = kMissing;
  inside_leap = may_start_again = 0;
}

Arrival OrderTracker::classify(double order, Fingerprint fingerprint) {
  if (order == latest &&
      (fingerprint.bytes == latest_fingerprint || fingerprint.reading == latest_fingerprint))
    return Arrival::duplicate;
  if (!(order < latest)) {
    advance(order, fingerprint);
    return Arrival::in_order;
  }
  const double before = std::exchange(last_late, order);
  if (may_start_again != 0 && order == before) return Arrival::late;
  if (std::exchange(may_start_again, 0) != 0 && order > before && order <= first + (latest - first) / 2)
    return Arrival::second_of_new_tool;

  // A backlog fills a gap too, but not one that dwarfs the whole run before it.
  const bool is_suspect = leap_to - leap_from > kEnoughRecords * (leap_from - first);
  inside_leap = !is_suspect || order <= leap_from || order >= leap_to ? 0
                : order < before                                      ? 1
                                                                      : inside_leap + 1;
  if (inside_leap == kEnoughRecords) {
    latest = leap_to = leap_from = order;
    advance(order, fingerprint);
    return Arrival::after_wrong_leap;
  }
  if (order == first && fingerprint.reading == first_fingerprint) {
    ++disorder;
    return Arrival::duplicate;
  }
  may_start_again = disorder++ == 0 && (order <= first || order < second) ? 1 : 0;
  return may_start_again != 0 ? Arrival::perhaps_first : Arrival::late;
}

}  // namespace wearcast::stream
