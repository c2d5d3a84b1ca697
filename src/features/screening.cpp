#include "wearcast/features/screening.hpp"

#include "wearcast/core/format.hpp"

#include <array>
#include <cmath>
#include <unordered_map>

#include "wearcast/core/names.hpp"
#include "wearcast/features/variable.hpp"

namespace wearcast {
namespace {

// With fewer rows, any of these patterns can be chance.
constexpr std::int64_t kFewestRows = 20;
constexpr std::int64_t kScreenedRows = 4096;
constexpr double kLeakCorrelation = 0.99;

/// Whether nearly every row's value is the previous row's plus 1. Only pairs inside a block are compared,
/// since those are the same on any number of ranks.
bool counts_rows(const Communicator& comm, std::span<const double> values) {
  constexpr std::size_t kPairsPerBlock = 32;
  std::array<std::int64_t, 2> pairs_and_steps{};
  for_each_block(values.size(), [&](RowRange block) {
    for (std::size_t i = 1; i < std::min(block.count, kPairsPerBlock); ++i) {
      ++pairs_and_steps[0];
      pairs_and_steps[1] += values[block.first + i] - values[block.first + i - 1] == 1 ? 1 : 0;
    }
  });
  comm.sum(pairs_and_steps);
  return 10 * pairs_and_steps[1] >= 9 * pairs_and_steps[0];
}

double correlation(const std::vector<double>& x, const std::vector<double>& y) {
  // Values are taken relative to the first pair. That keeps their digits, and makes a constant exactly 0.
  const auto first = static_cast<std::size_t>(std::ranges::find_if_not(x, is_missing) - x.begin());
  double count = 0;
  double sum_x = 0;
  double sum_y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (std::size_t i = first; i < x.size(); ++i) {
    if (is_missing(x[i])) continue;
    const double dx = x[i] - x[first];
    const double dy = y[i] - y[first];
    ++count;
    sum_x += dx;
    sum_y += dy;
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
  }
  xx -= sum_x * (sum_x / count);
  xy -= sum_x * (sum_y / count);
  yy -= sum_y * (sum_y / count);
  return count >= kFewestRows && xx > 0 && yy > 0 ? xy / (std::sqrt(xx) * std::sqrt(yy)) : 0;
}

std::vector<std::string> screen_spellings(const Table& table) {
  std::vector<std::string> warnings;
  for (const Column& column : table.columns) {
    std::unordered_map<std::string, const std::string*> seen;
    for (const std::string& level : column.levels) {
      // A spreadsheet drops the zeros of 007.
      const std::string_view plain =
          std::string_view(level).substr(std::min(level.find_first_not_of('0'), level.size()));
      const auto [first, is_new] = seen.try_emplace(lower_case(plain), &level);
      if (is_new) continue;
      warnings.push_back(
          fmt::format("\"{}\" has both \"{}\" and \"{}\", which count as different. If they are the same, "
                      "spell them alike.",
                      column.name, *first->second, level));
      break;
    }
  }
  return warnings;
}

}  // namespace

std::vector<std::string> screen_terms(const Communicator& comm, const Table& table,
                                      std::span<const Expression> terms, std::span<const double> labels,
                                      const RowMask& rows, std::string_view order) {
  std::vector<std::string> warnings = screen_spellings(table);
  if (table.share.total_rows < kFewestRows) return warnings;
  const std::vector<std::size_t> sample = sample_rows(comm, table.share, rows, kScreenedRows);
  const std::vector<double> sampled_labels = gather_rows(comm, labels, sample);

  for (const Expression& term : terms) {
    const auto warn = [&](std::string_view finding) {
      warnings.push_back(
          fmt::format("\"{}\" {}, write \"- {}\" in the formula.", term.title(), finding, term.to_string()));
    };
    if (term.is_column() && table.column(term.name).is_text) {
      if (2 * std::ssize(table.column(term.name).levels) > table.share.total_rows) {
        warn("looks like an identifier: most rows have a text of their own. To leave it out");
      }
      continue;
    }
    if (term.is_operation(":") || term.is_call("poly") || (is_category(term, table) && !term.is_logical()))
      continue;
    ComputedColumns computed;
    const std::span<const double> values = evaluate(term, table, computed);
    if (term.title() != order && !term.is_history() && counts_rows(comm, values)) {
      warn("looks like a row counter. That is fine if it is the tool's age. Otherwise");
    }
    const double r = correlation(gather_rows(comm, values, sample), sampled_labels);
    if (std::abs(r) >= kLeakCorrelation) {
      warn(
          fmt::format("alone predicts the label almost exactly (correlation {:.3f}). Unless its value is "
                      "known at the time of prediction",
                      r));
    }
  }
  return warnings;
}

}  // namespace wearcast
