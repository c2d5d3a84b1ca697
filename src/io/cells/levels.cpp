#include "cells/levels.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include "wearcast/table/quantiles.hpp"

namespace wearcast::io {

namespace {

std::uint64_t hash_of_level(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Collective. The number of different values on all ranks. They must be spread evenly from 0 to 1.
std::int64_t count_different(const Communicator& comm, Buffer<double> values) {
  sort_values(values);
  std::vector<std::span<const double>> parts;
  for (auto first = values.begin(); std::ssize(parts) < comm.size();) {
    const auto end =
        std::lower_bound(first, values.end(), static_cast<double>(parts.size() + 1) / comm.size());
    parts.emplace_back(std::exchange(first, end), end);
  }
  Buffer<double> own;
  comm.exchange(parts, own);
  sort_values(own);
  return comm.sum(std::unique(own.begin(), own.end()) - own.begin());
}

}  // namespace

std::optional<double> Levels::look_up(std::string_view text) {
  if (size() > most_) return std::nullopt;
  if (text != text_at(last_)) {
    const auto hash = static_cast<std::uint32_t>(hash_of_level(text));
    // After a new text in a large table, the next is likely new too. Its entry is fetched from memory while
    // the caller finds out what kind of cell it is.
    constexpr std::size_t kCachedTexts = 50000;
    if (size() > kCachedTexts && last_ + 1 == size()) {
      __builtin_prefetch(&entries_[hash & (entries_.size() - 1)]);
      return std::nullopt;
    }
    const Entry& entry = entry_of(text, hash);
    if (entry.position == kEmpty) return std::nullopt;
    last_ = entry.position;
  }
  return files_[last_] == file_ ? std::optional<double>(last_) : std::nullopt;
}

double Levels::position_of(std::size_t row, std::string_view text) {
  if (size() > most_) return 0;
  if (3 * size() >= 2 * entries_.size()) grow();
  const auto hash = static_cast<std::uint32_t>(hash_of_level(text));
  Entry& entry = entry_of(text, hash);
  if (entry.position == kEmpty) {
    if (!is_valid_text(text)) first_invalid_.note(row, text);
    entry = {hash, static_cast<std::uint32_t>(size())};
    bytes_.resize(bytes_.size() + text.size());
    text.copy(bytes_.data() + starts_.back(), text.size());
    starts_.push_back(bytes_.size());
    files_.emplace_back();
  }
  last_ = entry.position;
  files_[last_] = file_;
  return last_;
}

Levels::Entry& Levels::entry_of(std::string_view text, std::uint32_t hash) {
  for (std::size_t place = hash;; ++place) {
    Entry& entry = entries_[place & (entries_.size() - 1)];
    if (entry.position == kEmpty || (entry.hash == hash && text_at(entry.position) == text)) return entry;
  }
}

void Levels::grow() {
  constexpr std::size_t kFewestEntries = 64;
  Buffer<Entry> larger(std::max(kFewestEntries, 2 * entries_.size()));
  for (const Entry& entry : entries_) {
    if (entry.position == kEmpty) continue;
    std::size_t place = entry.hash;
    while (larger[place & (larger.size() - 1)].position != kEmpty) ++place;
    larger[place & (larger.size() - 1)] = entry;
  }
  entries_ = std::move(larger);
}

bool Levels::are_too_many(const Communicator& comm, const CellConverter& cells) const {
  std::array<std::int64_t, 2> totals{static_cast<std::int64_t>(size()), size() > most_ ? 1 : 0};
  comm.sum(totals);
  const auto [texts, full_ranks] = totals;
  if (full_ranks > 0 || std::cmp_less_equal(texts, most_)) return full_ranks > 0;
  // Texts with different hashes are different.
  Buffer<double> hashes(size());
  std::string scratch;
  for (std::size_t position = 0; position < size(); ++position)
    hashes[position] =
        0x1p-53 * static_cast<double>(hash_of_level(cells.category(text_at(position), scratch)) >> 11);
  return std::cmp_greater(count_different(comm, std::move(hashes)), most_);
}

std::vector<std::string> Levels::release() && {
  const Levels released = std::exchange(*this, Levels());
  std::vector<std::string> texts;
  texts.reserve(released.size());
  for (std::size_t position = 0; position < released.size(); ++position)
    texts.emplace_back(released.text_at(position));
  return texts;
}

void share_categories(const Communicator& comm, const CellConverter& cells, Column& column) {
  std::string scratch;
  for (std::string& level : column.levels) level = std::string(cells.category(level, scratch));
  share_levels(comm, column);
}

void join_decimal_spellings(const Communicator& comm, Column& column) {
  std::vector<std::pair<std::string*, std::string>> changes;
  for (std::string& level : column.levels) {
    if (level.find(',') == std::string::npos || parse_cell(level, Decimal::comma).type != CellType::number)
      continue;
    std::string plain = plain_spelling(level, Decimal::comma);
    if (std::ranges::binary_search(column.levels, plain)) changes.emplace_back(&level, std::move(plain));
  }
  for (auto& [level, plain] : changes) *level = std::move(plain);
  if (!changes.empty()) share_levels(comm, column);
}

void convert_identifiers(Column& column) {
  std::vector<double> numbers;
  for (const std::string& level : column.levels) {
    const std::optional<double> number = identifier_number(level);
    if (!number) return;
    numbers.push_back(*number);
  }
  for (double& value : column.values) {
    if (!is_missing(value)) value = numbers[static_cast<std::size_t>(value)];
  }
  column.levels.clear();
  column.is_text = false;
}

}  // namespace wearcast::io
