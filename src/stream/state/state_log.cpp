#include "state/state_log.hpp"

#include <algorithm>
#include <charconv>
#include <random>
#include <tuple>
#include <utility>

#include "wearcast/core/bytes.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::stream {
namespace {

constexpr std::string_view kMagic = "wearcast state ";
/// Well below the megabyte that brokers take by default.
constexpr std::size_t kPieceBytes = std::size_t{1} << 18;
/// Keys come round again after this many chains, which lets compaction remove the older ones.
constexpr std::uint64_t kKeptChains = 4;
constexpr std::uint64_t kMostMessagesOfChanges = 1000;

struct Header {
  std::uint64_t owner;
  std::uint64_t generation;
  std::uint64_t chain;
  std::uint64_t position;
  std::uint64_t is_last;
};

}  // namespace

bool StateLogWriter::wants_all() const {
  return messages_ == 0 || later_bytes_ > first_bytes_ ||
         messages_ > first_bytes_ / kPieceBytes + kMostMessagesOfChanges;
}

std::vector<StateMessage> StateLogWriter::write(std::string_view saved, bool all) {
  if (all) {
    std::random_device device;
    chain_ = std::uint64_t{device()} << 32 | device();
    ++generation_;
    messages_ = first_bytes_ = later_bytes_ = 0;
  }
  (all ? first_bytes_ : later_bytes_) += saved.size();
  std::vector<StateMessage> messages;
  for (; !saved.empty(); ++messages_) {
    const std::string_view piece = saved.substr(0, kPieceBytes);
    saved.remove_prefix(piece.size());
    std::string value = fmt::format("{}{}\n", kMagic, kStateFormatVersion);
    ByteWriter writer{value};
    writer(Header{hash_text(owner_), generation_, chain_, messages_, saved.empty() ? 1U : 0U});
    value += piece;
    writer(hash_text(value));
    messages.push_back(
        {fmt::format("{}/{}/{}", owner_, generation_ % kKeptChains, messages_), std::move(value)});
  }
  return messages;
}

void StateLogReader::read(std::string_view key, std::string_view value) {
  if (!key.starts_with(owner_) || !key.substr(owner_.size()).starts_with('/') || !value.starts_with(kMagic))
    return;
  int version = 0;
  const char* digits_end =
      std::from_chars(value.data() + kMagic.size(), value.data() + value.size(), version).ptr;
  if (version > kStateFormatVersion) {
    throw input_error(
        "The saved state has format {}, and this wearcast reads up to {}. Use a newer wearcast, or start "
        "anew with another [[consumer-group]].",
        version, kStateFormatVersion);
  }
  const auto start = static_cast<std::size_t>(digits_end - value.data()) + 1;
  if (value.size() < start + sizeof(Header) + sizeof(std::uint64_t)) return;
  const std::string_view checked = value.substr(0, value.size() - sizeof(std::uint64_t));
  if (ByteReader{value.substr(checked.size())}.take<std::uint64_t>() != hash_text(checked)) return;
  ByteReader reader{checked.substr(start)};
  const auto header = reader.take<Header>();
  if (header.owner != hash_text(owner_)) return;

  Chain& chain = chains_[header.chain];
  chain.generation = header.generation;
  chain.last_seen = ++seen_;
  chain.pieces[header.position] = {header.is_last != 0, std::string(reader.bytes)};
  for (auto next = chain.pieces.find(chain.unbroken);
       next != chain.pieces.end() && next->first == chain.unbroken; ++next) {
    ++chain.unbroken;
    if (next->second.is_last) chain.usable = chain.unbroken;
  }
  const Chain* kept = best_chain();
  std::erase_if(chains_, [&](const auto& other) {
    return kept != nullptr && other.second.generation < kept->generation;
  });
}

const StateLogReader::Chain* StateLogReader::best_chain() const {
  const Chain* found = nullptr;
  for (const auto& [id, chain] : chains_) {
    if (chain.usable > 0 && (found == nullptr || std::tie(chain.generation, chain.last_seen) >
                                                     std::tie(found->generation, found->last_seen)))
      found = &chain;
  }
  return found;
}

std::optional<RestoredChain> StateLogReader::best() const {
  const Chain* chain = best_chain();
  if (chain == nullptr) return std::nullopt;
  return RestoredChain{chain->generation, chain->states_from(0)};
}

std::vector<std::string> StateLogReader::take_new() {
  std::vector<std::string> states;
  for (auto& [id, chain] : chains_)
    std::ranges::move(chain.states_from(std::exchange(chain.taken, chain.usable)),
                      std::back_inserter(states));
  return states;
}

std::vector<std::string> StateLogReader::Chain::states_from(std::uint64_t first) const {
  std::vector<std::string> states;
  bool starts = true;
  for (std::uint64_t position = first; position < usable; ++position) {
    const Piece& piece = pieces.at(position);
    (starts ? states.emplace_back() : states.back()) += piece.bytes;
    starts = piece.is_last;
  }
  return states;
}

}  // namespace wearcast::stream
