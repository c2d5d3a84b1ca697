#include "wearcast/pipeline/row_hashes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "column_scans.hpp"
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

std::int64_t finish_hash(std::uint64_t scrambled) {
  return static_cast<std::int64_t>((scrambled * kHashFactor) >> (64 - kHashBits));
}

/// Calls `visit(row, hash)` for each masked row. Model files hold the hashes, so they must not change.
template <class Visit>
void for_each_hash(const Problem& problem, const Table& table, const RowMask& rows, Visit visit) {
  std::vector<Expression> expressions = problem.terms.features;
  expressions.push_back(problem.terms.label);
  struct Input {
    const Column* column;
    std::uint64_t salt;
    std::vector<std::uint64_t> texts;
  };
  std::vector<Input> inputs;
  for (const std::string& name : columns_in(expressions)) {
    Input& input = inputs.emplace_back(Input{&table.column(name), hash_text(name)});
    std::ranges::transform(input.column->levels, std::back_inserter(input.texts), hash_text);
  }
  // The sums of this many rows stay in the cache.
  constexpr std::size_t kRowsAtOnce = 16384;
  std::vector<std::uint64_t> sums;
  for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    sums.assign(std::min(kRowsAtOnce, rows.size() - first), 0);
    for (const auto& [column, salt, texts] : inputs) {
      const std::span<const double> values(&column->values[first], sums.size());
      if (!column->is_text) add_scrambled(values, salt, sums.data());
      for (std::size_t i = 0; column->is_text && i < sums.size(); ++i)
        sums[i] +=
            scramble(is_missing(values[i]) ? kMissingBits : texts[static_cast<std::size_t>(values[i])], salt);
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (rows[first + i] != 0) visit(first + i, finish_hash(sums[i]));
    }
  }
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
    return finish_hash(scramble(static_cast<std::uint64_t>(hash), name));
  }

  auto operator<=>(const ToolHash&) const = default;
};

struct HashSample {
  /// Each tool's different hashes below the limit or, if it has none and tools are not too many, its lowest.
  std::set<ToolHash> hashes;
  /// Of all ranks.
  std::int64_t rows_below_limit = 0;
};

HashSample sample_hashes(const Communicator& comm, const Problem& problem, const Table& table,
                         const RowMask& rows, const Column& tools, std::int64_t limit) {
  HashSample found;
  std::set<ToolHash>& sample = found.hashes;
  std::vector<double> lowest(tools.levels.size(), kNever);
  for_each_hash(problem, table, rows, [&](std::size_t row, std::int64_t hash) {
    const double tool = tools.values[row];
    if (is_missing(tool)) return;
    if (double& least = lowest[static_cast<std::size_t>(tool)]; static_cast<double>(hash) < least)
      least = static_cast<double>(hash);
    if (hash >= limit) return;
    sample.insert({static_cast<std::int64_t>(tool), hash});
    ++found.rows_below_limit;
  });
  found.rows_below_limit = comm.sum(found.rows_below_limit);
  for (const ToolHash& entry : comm.concatenate(std::vector(sample.begin(), sample.end())))
    sample.insert(entry);
  if (std::ssize(tools.levels) > kMostHashes) return found;
  comm.min(lowest);
  for (std::size_t tool = 0; tool < lowest.size(); ++tool) {
    if (lowest[tool] < kNever)
      sample.insert({static_cast<std::int64_t>(tool), static_cast<std::int64_t>(lowest[tool])});
  }
  return found;
}

}  // namespace

RowHashes hash_training_rows(const Communicator& comm, const Problem& problem, const Table& table,
                             const Column& tools, const RowMask& rows) {
  RowHashes trained{limit_for(
      comm, rows, std::clamp(kHashesPerTool * std::ssize(tools.levels), kFewestHashes, kMostHashes))};
  const auto [sample, sampled] = sample_hashes(comm, problem, table, rows, tools, trained.limit);
  std::set<std::int64_t> hashes;
  std::set<std::int64_t> different;
  for (const ToolHash& entry : sample) {
    hashes.insert({entry.hash, entry.with_name(tools)});
    if (entry.hash < trained.limit) different.insert(entry.hash);
  }
  trained.hashes.assign(hashes.begin(), hashes.end());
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
  for (const ToolHash& entry : sample_hashes(comm, problem, table, rows, tools, limit).hashes) {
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
