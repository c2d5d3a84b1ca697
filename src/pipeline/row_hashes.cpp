#include "wearcast/pipeline/row_hashes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "wearcast/core/random.hpp"
#include "wearcast/dataset/by_tool.hpp"

namespace wearcast {
namespace {

constexpr int kHashBits = 40;
constexpr std::int64_t kHashesPerTool = 12;
constexpr std::int64_t kFewestHashes = 64;
constexpr std::int64_t kMostHashes = 20000;
constexpr std::int64_t kFewestRenamedRows = 6;
constexpr std::int64_t kMostComparedRows = 500000;

/// Numbers count in single precision, so a copy of the data in that has the same hashes.
std::uint64_t bits_of(double value) {
  const double finite = std::clamp(value, -1e38, 1e38);
  return is_missing(value) ? 1 : std::bit_cast<std::uint32_t>(static_cast<float>(finite) + 0.0F);
}

std::uint64_t mix(std::uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15;
  return (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
}

/// Model files hold these, so they must not change. They are missing outside the mask.
Buffer<double> hash_rows(const Problem& problem, const Table& table, const RowMask& rows) {
  std::vector<Expression> expressions = problem.terms.features;
  expressions.push_back(problem.terms.label);
  std::vector<std::uint64_t> sums(rows.size());
  for (const std::string& name : columns_in(expressions)) {
    const Column& column = table.column(name);
    std::vector<std::uint64_t> texts(column.levels.size());
    std::ranges::transform(column.levels, texts.begin(), hash_text);
    const std::uint64_t salt = hash_text(name);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      const double value = column.values[row];
      const std::uint64_t cell =
          column.is_text && !is_missing(value) ? texts[static_cast<std::size_t>(value)] : bits_of(value);
      sums[row] += mix(cell + salt);
    }
  }
  Buffer<double> hashes(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    hashes[row] = rows[row] != 0 ? static_cast<double>(sums[row] >> (64 - kHashBits)) : kMissing;
  return hashes;
}

/// The hash that about `wanted` of the masked rows lie below.
std::int64_t limit_for(const Communicator& comm, const RowMask& rows, std::int64_t wanted) {
  const double share =
      static_cast<double>(wanted) / static_cast<double>(std::max(wanted, count_rows(comm, rows)));
  return static_cast<std::int64_t>(std::ldexp(share, kHashBits));
}

struct ToolHash {
  std::int64_t tool;
  std::int64_t hash;

  std::int64_t with_name(const Column& tools) const {
    const std::uint64_t name = hash_text(tools.levels[static_cast<std::size_t>(tool)]);
    return static_cast<std::int64_t>(mix(name + static_cast<std::uint64_t>(hash)) >> (64 - kHashBits));
  }

  auto operator<=>(const ToolHash&) const = default;
};

/// Each tool's different hashes below `limit` or, if it has none and tools are not too many, its lowest.
std::set<ToolHash> sample_hashes(const Communicator& comm, const Buffer<double>& hashes, const Column& tools,
                                 std::int64_t limit) {
  std::set<ToolHash> sample;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (hashes[row] < static_cast<double>(limit))
      sample.insert({static_cast<std::int64_t>(tools.values[row]), static_cast<std::int64_t>(hashes[row])});
  }
  for (const ToolHash& entry : comm.concatenate(std::vector(sample.begin(), sample.end())))
    sample.insert(entry);
  if (std::ssize(tools.levels) > kMostHashes) return sample;
  const std::vector<double> lowest = least_by_tool(comm, tools, [&](std::size_t row) { return hashes[row]; });
  for (std::size_t tool = 0; tool < lowest.size(); ++tool) {
    if (lowest[tool] < kNever)
      sample.insert({static_cast<std::int64_t>(tool), static_cast<std::int64_t>(lowest[tool])});
  }
  return sample;
}

}  // namespace

RowHashes hash_training_rows(const Communicator& comm, const Problem& problem, const Table& table,
                             const Column& tools, const RowMask& rows) {
  RowHashes trained{limit_for(
      comm, rows, std::clamp(kHashesPerTool * std::ssize(tools.levels), kFewestHashes, kMostHashes))};
  const Buffer<double> by_row = hash_rows(problem, table, rows);
  std::set<std::int64_t> hashes;
  std::set<std::int64_t> different;
  for (const ToolHash& entry : sample_hashes(comm, by_row, tools, trained.limit)) {
    hashes.insert({entry.hash, entry.with_name(tools)});
    if (entry.hash < trained.limit) different.insert(entry.hash);
  }
  trained.hashes.assign(hashes.begin(), hashes.end());
  const std::int64_t sampled = comm.sum(
      std::ranges::count_if(by_row, [&](double hash) { return hash < static_cast<double>(trained.limit); }));
  // Each repetition takes two rows.
  trained.chance = sampled == 0 ? 1
                                : std::min(1.0, 2 * static_cast<double>(sampled - std::ssize(different)) /
                                                    static_cast<double>(sampled));
  return trained;
}

std::vector<std::uint8_t> find_training_tools(const Communicator& comm, const RowHashes& trained,
                                              const Problem& problem, const Table& table, const Column& tools,
                                              const RowMask& rows) {
  const std::int64_t limit = std::min(trained.limit, limit_for(comm, rows, kMostComparedRows));
  struct Matches {
    std::int64_t compared = 0;
    std::int64_t of_any_tool = 0;
    std::int64_t of_this_name = 0;
  };
  std::vector<Matches> by_tool(tools.levels.size());
  const auto count = [&](std::int64_t hash) {
    return std::ranges::binary_search(trained.hashes, hash) ? 1 : 0;
  };
  for (const ToolHash& entry : sample_hashes(comm, hash_rows(problem, table, rows), tools, limit)) {
    Matches& own = by_tool[static_cast<std::size_t>(entry.tool)];
    own = {own.compared + 1, own.of_any_tool + count(entry.hash),
           own.of_this_name + count(entry.with_name(tools))};
  }
  std::vector<std::uint8_t> seen(by_tool.size());
  std::ranges::transform(by_tool, seen.begin(), [&](const Matches& own) {
    const auto beats = [&](std::int64_t matches, double chance) {
      const double expected = chance * static_cast<double>(own.compared);
      return matches >= 2 && static_cast<double>(matches) > expected + 4 * std::sqrt(expected);
    };
    // The sample is too small to show a chance below this.
    const double least_chance = 6.0 / static_cast<double>(trained.hashes.size() + 1);
    return 3 * own.of_this_name > own.compared || beats(own.of_this_name, trained.chance) ||
           beats(own.of_any_tool - 1, std::max(trained.chance, least_chance)) ||
           (trained.chance < 0.25 && own.compared >= kFewestRenamedRows &&
            10 * own.of_any_tool >= 9 * own.compared);
  });
  return seen;
}

}  // namespace wearcast
