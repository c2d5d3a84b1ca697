#include "state/tool_cache.hpp"

#include <algorithm>

namespace wearcast::stream {

const ToolState* ToolCache::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &*found->second;
}

ToolState& ToolCache::touch(std::string_view name, bool dropped) {
  std::list<ToolState>& list = dropped ? dropped_ : live_;
  if (const auto found = by_name_.find(name); found != by_name_.end()) {
    list.splice(list.end(), found->second->dropped ? dropped_ : live_, found->second);
  } else {
    list.push_back({std::string(name)});
    by_name_.emplace(list.back().name, std::prev(list.end()));
  }
  ToolState& tool = list.back();
  tool.dropped = dropped;
  tool.unsaved = true;
  return tool;
}

void ToolCache::trim() {
  for (; live_.size() > limit_; ++drops_) {
    ToolState& tool = touch(live_.front().name, true);
    tool.windows.reset();
    tool.held.reset();
    tool.repeats = std::vector<Repeats>();
    tool.partial = true;
  }
  while (dropped_.size() > std::max(limit_, kLeastRemembered)) {
    by_name_.erase(dropped_.front().name);
    dropped_.pop_front();
  }
}

std::vector<const ToolState*> ToolCache::take_changed(bool all) {
  std::vector<const ToolState*> changed;
  // Every change moves a tool to the end of its list.
  for (std::list<ToolState>* list : {&live_, &dropped_}) {
    for (auto tool = list->rbegin(); tool != list->rend() && (all || tool->unsaved); ++tool) {
      tool->unsaved = false;
      changed.push_back(&*tool);
    }
  }
  std::ranges::reverse(changed);
  return changed;
}

void ToolCache::mark_all_partial() {
  for (ToolState& tool : live_) tool.partial = tool.unsaved = true;
}

}  // namespace wearcast::stream
