#include "wearcast/core/name_index.hpp"

#include "wearcast/core/names.hpp"

namespace wearcast {

NameIndex::NameIndex(std::span<const std::string> names) {
  exact_.reserve(names.size());
  folded_.reserve(names.size());
  for (const std::string& name : names) add(name);
}

void NameIndex::add(const std::string& name) {
  exact_.try_emplace(name, count_);
  const auto [entry, is_new] = folded_.try_emplace(fold_name(name), count_++);
  if (!is_new) entry->second.reset();
}

std::optional<std::size_t> NameIndex::find(const std::string& name) const {
  if (const auto exact = find_exact(name)) return exact;
  const auto folded = folded_.find(fold_name(name));
  return folded == folded_.end() ? std::nullopt : folded->second;
}

std::optional<std::size_t> NameIndex::find_exact(const std::string& name) const {
  const auto exact = exact_.find(name);
  return exact == exact_.end() ? std::nullopt : std::optional(exact->second);
}

}  // namespace wearcast
