#pragma once

#include <list>
#include <unordered_map>

#include "state/history_terms.hpp"
#include "state/life_progress.hpp"
#include "state/order_tracker.hpp"
#include "wearcast/pipeline/flags.hpp"

namespace wearcast::stream {

struct ToolState {
  std::string name;
  /// Counts the lives that have had this name.
  std::int64_t life = 1;
  /// Whether the windows lack some of its records.
  bool partial = false;
  /// The names of the rules that have raised an alert in this life.
  std::vector<std::string> raised_alerts;
  OrderTracker order;
  LifeProgress progress;
  /// Null until the first record, and once dropped. Rows that wait to be scored share them.
  std::shared_ptr<Windows> windows;
  /// By field, for finding stuck sensors.
  std::vector<Repeats> repeats;
  DriftState drift;
  ToolCourse course;
  /// The last record, if it is perhaps the first of the next life.
  std::unique_ptr<Record> held;

  // Only `ToolCache` sets these.
  bool dropped = false;
  bool unsaved = false;
};

/// The tools of one partition. Past the limit, the one that has been silent longest is dropped: it loses its
/// windows, and keeps its name and alerts until as many others, and at least `kLeastRemembered`, have
/// followed.
class ToolCache {
 public:
  static constexpr std::size_t kLeastRemembered = 100000;

  explicit ToolCache(std::size_t limit) : limit_(limit) {}
  ToolCache(const ToolCache&) = delete;
  ToolCache& operator=(const ToolCache&) = delete;
  ~ToolCache() = default;

  const ToolState* find(std::string_view name) const;
  /// Makes the tool the most recent of the live or the `dropped` ones, and adds it if it is new.
  ToolState& touch(std::string_view name, bool dropped = false);
  /// Drops the tools past the limit.
  void trim();

  /// All tools, or those changed since the last call, in an order in which `touch` rebuilds the cache.
  std::vector<const ToolState*> take_changed(bool all);
  void mark_all_partial();

  std::size_t size() const { return live_.size(); }
  std::int64_t drops() const { return drops_; }

 private:
  std::size_t limit_;
  std::list<ToolState> live_;
  std::list<ToolState> dropped_;
  /// The keys are the tools' own names.
  std::unordered_map<std::string_view, std::list<ToolState>::iterator> by_name_;
  std::int64_t drops_ = 0;
};

}  // namespace wearcast::stream
