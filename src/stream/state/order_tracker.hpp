#pragma once

#include <cstdint>
#include <string_view>

#include "wearcast/table/table.hpp"

namespace wearcast::stream {

/// A tool counts as established after this many records, and a leap as wrong after as many that ignore it.
inline constexpr std::int64_t kEnoughRecords = 10;

enum class Arrival {
  in_order,
  duplicate,
  late,
  /// Late, unless the next record shows it to be the first of a new tool with the same name.
  perhaps_first,
  /// Carries on from a record that was `perhaps_first`.
  second_of_new_tool,
  /// In order, but for a leap ahead before it that turned out to be wrong.
  after_wrong_leap,
};

/// Hashes that tell a duplicate from another record with the same order.
struct Fingerprint {
  /// Hashes the model's inputs.
  std::uint64_t reading = 0;
  /// Hashes the whole text, since with a coarse order two records may well have the same inputs. For a
  /// table's row it equals `reading`.
  std::uint64_t bytes = 0;
};

// Saved states hold the results of these two, so no library's hash can replace them.
std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t bits);
std::uint64_t hash_bytes(std::string_view bytes);

/// Where a tool's records have got to in the order column. Saved states hold these bytes.
struct OrderTracker {
  // The count, orders and fingerprints of the records that were in order.
  std::int64_t records = 0;
  double first = kMissing;
  double second = kMissing;
  double latest = kMissing;
  std::uint64_t first_fingerprint = 0;
  std::uint64_t latest_fingerprint = 0;
  /// The ends of the longest step. No record between them has been taken, so none there is a repeat.
  double leap_from = 0;
  double leap_to = 0;
  /// Rises with each late record, and halves with each in order.
  std::int64_t disorder = 0;
  /// The order of the last record if it was late.
  double last_late = kMissing;
  /// How many late records in a row have risen inside the leap.
  std::int64_t inside_leap = 0;
  /// 1 after a record that was `perhaps_first`.
  std::int64_t may_start_again = 0;

  /// Takes the record, unless it is `second_of_new_tool`. A missing `order` is always in order.
  Arrival classify(double order, Fingerprint fingerprint);
  /// Takes a record that is known to be in order.
  void advance(double order, Fingerprint fingerprint);
};

}  // namespace wearcast::stream
