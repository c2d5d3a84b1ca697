#pragma once

#include <list>
#include <unordered_map>

#include "sensors.hpp"
#include "state/history_terms.hpp"
#include "state/life_progress.hpp"
#include "state/order_tracker.hpp"

namespace wearcast::stream {

struct Tool {
  std::string name;
  /// Counts the lives that have had this name.
  std::int64_t life = 1;
  /// Whether the windows lack some of its records.
  bool partial = false;
  /// The alerts that it has had, as their identifiers begin.
  std::vector<std::string> raised;
  Sequence sequence;
  Progress progress;
  /// Null until the first record, and once dropped. Rows that wait to be scored share them.
  std::shared_ptr<Windows> windows;
  std::vector<Repeats> repeats;
  /// The last record, if it is perhaps the first of the next life.
  std::unique_ptr<Record> held;

  // The fleet's own.
  bool dropped = false;
  bool unsaved = false;
};

/// The tools of one partition. Past the limit, the one that has been silent longest is dropped: it loses its
/// windows, and keeps its name and alerts until as many others, and at least `kLeastRemembered`, have
/// followed.
class Fleet {
 public:
  static constexpr std::size_t kLeastRemembered = 100000;

  explicit Fleet(std::size_t limit) : limit_(limit) {}
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;
  ~Fleet() = default;

  const Tool* find(std::string_view name) const;
  /// Makes it the latest to be heard of, or to be `dropped`. It is added if it is not there.
  Tool& touch(std::string_view name, bool dropped = false);
  /// Drops the tools past the limit.
  void trim();

  /// All, or those that have changed since the last call, in an order in which `touch` rebuilds the fleet.
  std::vector<const Tool*> take_changed(bool all);
  void mark_all_partial();

  std::size_t size() const { return live_.size(); }
  std::int64_t drops() const { return drops_; }

 private:
  std::size_t limit_;
  std::list<Tool> live_;
  std::list<Tool> dropped_;
  /// The keys are the tools' own names.
  std::unordered_map<std::string_view, std::list<Tool>::iterator> by_name_;
  std::int64_t drops_ = 0;
};

}  // namespace wearcast::stream
