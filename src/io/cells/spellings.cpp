#include "wearcast/io/spellings.hpp"

#include <algorithm>
#include <bit>

namespace wearcast {
namespace {

constexpr std::size_t kSpellingRows = 64;
constexpr std::size_t kErased = std::string::npos;

std::uint64_t bit_of(std::size_t row) { return std::uint64_t{1} << row % kSpellingRows; }

}  // namespace

void Spellings::set(std::size_t row, std::string_view text) {
  blocks_.resize(row / kSpellingRows + 1, {0, starts_.size()});
  blocks_.back().rows |= bit_of(row);
  starts_.push_back(bytes_.size());
  bytes_ += text;
  // A zero byte would cut the cell short, and pass the rest off as whole.
  std::replace(bytes_.end() - std::ssize(text), bytes_.end(), '\0', '\x1A');
  bytes_ += '\0';
}

void Spellings::erase(std::size_t row) {
  if (const auto place = place_of(row)) starts_[*place] = kErased;
}

std::optional<std::string_view> Spellings::at(std::size_t row) const {
  const std::optional<std::size_t> place = place_of(row);
  if (!place || starts_[*place] == kErased) return std::nullopt;
  return &bytes_[starts_[*place]];
}

std::optional<std::size_t> Spellings::place_of(std::size_t row) const {
  if (row / kSpellingRows >= blocks_.size()) return std::nullopt;
  const Block& block = blocks_[row / kSpellingRows];
  if ((block.rows & bit_of(row)) == 0) return std::nullopt;
  return block.first_place + static_cast<std::size_t>(std::popcount(block.rows & (bit_of(row) - 1)));
}

}  // namespace wearcast
