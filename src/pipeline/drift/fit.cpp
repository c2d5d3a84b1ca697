// Learns a drift check. Every rank does the whole fit, on the same sample of blocks.
#include <numeric>
#include <set>

#include "drift/parts.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/special.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/numeric/dense.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::drift {
namespace {

using Parts = DriftCheck::Parts;

constexpr std::size_t kFolds = 5;
constexpr std::size_t kStages = 6;
constexpr std::size_t kFewestBlocks = 15;

struct SampledBlock {
  /// Its tool or, if there is only one, a fifth of that.
  std::size_t unit;
  /// The position in the sample of its life's first block.
  std::size_t first;
  std::vector<double> means;
  std::vector<double> standardised;
};
using Sample = std::vector<SampledBlock>;

FixedPoint scale_around(double least, double most, std::int64_t fewest = 1) {
  return {least - (most - least), most + (most - least), fewest};
}

/// Four decimals are enough for standardised values, and keep the model file small.
double short_number(double value) { return std::round(value * 1e4) / 1e4; }

/// The training `rows`, and the unlabelled ones between those of a tool if the filter keeps them. It is empty
/// if that is all rows.
RowMask rows_to_learn_from(const Communicator& comm, const Dataset& data, const Column& tools,
                           const RowMask& rows) {
  if (count_rows(comm, rows) == data.table.share.total_rows) return {};
  RowMask kept = data.problem.where ? rows_where(*data.problem.where, data.table) : RowMask(rows.size(), 1);
  const OptionalColumn order = complete_numbers(comm, data.table, data.problem.roles.order);
  const auto place = [&](std::size_t row) {
    return order ? (*order)[row] : static_cast<double>(data.table.share.first_row) + static_cast<double>(row);
  };
  const auto place_if_trained = [&](std::size_t row) { return rows[row] != 0 ? place(row) : kMissing; };
  const std::vector<double> firsts = least_by_tool(comm, tools, place_if_trained);
  const std::vector<double> lasts = most_by_tool(comm, tools, place_if_trained);
  for (std::size_t row = 0; row < kept.size(); ++row) {
    const bool is_held_out = rows[row] == 0 && data.labels.present[row] != 0;
    if (is_held_out || place(row) < of_row(firsts, tools, row) || place(row) > of_row(lasts, tools, row))
      kept[row] = 0;
  }
  return kept;
}

std::int64_t choose_block_rows(const Dataset& data, const Blocks& rows) {
  const RowCounts& counts = data.labels.counts;
  // In a copy of the labelled rows alone, neighbours are far apart, and their mean is unlike a block's.
  if (counts.filtered + counts.unlabelled > 0 &&
      counts.failed + counts.censored == data.table.share.total_rows)
    return 1;
  const std::int64_t length = rows.typical_length();
  return rows.lives() > 1 ? std::clamp<std::int64_t>(length / 10, 1, 100)
                          : std::clamp<std::int64_t>(length / 50, 1, 20);
}

/// An input's range, less what lies far beyond the bulk of the `sampled` values. Otherwise one wild reading
/// in training would widen the limits until nothing is flagged.
std::pair<double, double> ordinary_range(const InputRange& range, std::vector<double> sampled) {
  constexpr std::ptrdiff_t kLeftOut = 2;
  std::erase_if(sampled, is_missing);
  if (std::ssize(sampled) < 20 * kLeftOut) return {range.least, range.most};
  const auto past_the_extremes = [&](auto is_more_extreme) {
    std::ranges::partial_sort(sampled, sampled.begin() + kLeftOut + 1, is_more_extreme);
    return sampled[kLeftOut];
  };
  const double low = past_the_extremes(std::less());
  const double high = past_the_extremes(std::greater());
  if (low == high) return {range.least, range.most};
  return {std::max(range.least, low - (high - low)), std::min(range.most, high + (high - low))};
}

/// `ranges` has one for each input.
void set_scales(const Communicator& comm, const Table& table, const RowMask& rows,
                std::span<const InputRange> ranges, Parts& parts) {
  constexpr std::int64_t kSampledRows = 200;
  const std::vector<std::size_t> own = sample_rows(comm, table.share, rows, kSampledRows);
  std::vector<double> cells(own.size() * ranges.size());
  for (std::size_t j = 0; j < ranges.size(); ++j) {
    const Buffer<double>& values = table.column(ranges[j].column).values;
    for (std::size_t k = 0; k < own.size(); ++k) cells[k * ranges.size() + j] = values[own[k]];
  }
  cells = comm.concatenate(cells);
  const std::int64_t count = count_rows(comm, rows);
  for (std::size_t j = 0; j < ranges.size(); ++j) {
    std::vector<double> sampled(cells.size() / ranges.size());
    for (std::size_t k = 0; k < sampled.size(); ++k) sampled[k] = cells[k * ranges.size() + j];
    const auto [least, most] = ordinary_range(ranges[j], std::move(sampled));
    // The mean of far fewer values than in training would be too noisy for the limits.
    const std::int64_t usual_values = parts.block_rows * (count - ranges[j].gaps) / count;
    const FixedPoint scale = scale_around(least, most, std::max<std::int64_t>(1, usual_values / 2));
    if (scale.is_usable()) parts.inputs[j].scale = scale;
  }
}

Sample sample_blocks(const Communicator& comm, const Blocks& rows, const Table& table, const Column& tools,
                     const Parts& parts) {
  const std::int64_t most = std::clamp<std::int64_t>(100000 / std::ssize(parts.inputs), 100, 2000);
  const std::int64_t life_step = rows.lives() / (most / 10) + 1;
  const std::int64_t block_step = rows.kept_rows() / parts.block_rows / life_step / most + 1;
  const std::vector<Blocks::Block> blocks = rows.cut(parts.block_rows, [&](const Blocks::Block& block) {
    // A fixed step could keep pace with a machine's cycle.
    const auto group = static_cast<std::uint32_t>(block.index / block_step);
    return block.life % life_step == 0 && block.index % block_step == (group * 2654435761U >> 8) % block_step;
  });
  std::vector<BlockColumn> columns = parts.columns_of(table, rows.order());
  columns.push_back({tools.values, {0, static_cast<double>(tools.levels.size())}});
  const std::vector<Buffer<double>> means = rows.means(blocks, columns);
  std::vector<double> all;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    if (!blocks[k].is_whole || blocks[k].rows.count == 0) continue;
    for (const Buffer<double>& column : means) all.push_back(column[k]);
    all.push_back(static_cast<double>(blocks[k].index));
  }
  all = comm.concatenate(all);

  Sample sample;
  std::size_t unit = 0;
  const std::size_t width = columns.size() + 1;
  for (std::size_t k = 0; k < all.size() / width; ++k) {
    const std::span<const double> cells = std::span(all).subspan(k * width, width);
    if (k > 0 && std::abs(cells[width - 2] - all[k * width - 2]) > 0.5) ++unit;
    sample.push_back({unit, cells.back() == 0 ? k : sample.back().first, {cells.begin(), cells.end() - 2}});
  }
  for (std::size_t k = 0; unit == 0 && k < sample.size(); ++k) sample[k].unit = k * kFolds / sample.size();
  return sample;
}

/// Sets each input's mean and deviation. It drops those that are the same in most blocks, as a rare flag is.
void standardise(Sample& sample, Parts& parts) {
  std::vector<std::size_t> kept;
  std::vector<Parts::Input> inputs;
  for (std::size_t j = 0; j < parts.inputs.size(); ++j) {
    std::vector<double> means;
    for (const SampledBlock& block : sample) {
      if (!is_missing(block.means[j])) means.push_back(block.means[j]);
    }
    if (means.size() < kFewestBlocks) continue;
    Parts::Input& input = parts.inputs[j];
    const auto count = static_cast<double>(means.size());
    const double width = input.scale.most() - input.scale.least();
    input.mean = lane_sum(means.size(), [&](std::size_t k) { return means[k] / count; });
    const auto square = [&](std::size_t k) {
      return (means[k] - input.mean) / width * ((means[k] - input.mean) / width);
    };
    input.deviation = width * std::sqrt(lane_sum(means.size(), square) / count);
    std::ranges::nth_element(means, means.begin() + std::ssize(means) / 2);
    const bool is_mostly_same = 2 * std::ranges::count(means, means[means.size() / 2]) > std::ssize(means);
    if (!(input.deviation > 1e-6 * width) || (is_mostly_same && !input.is_setting)) continue;
    kept.push_back(j);
    inputs.push_back(input);
  }
  parts.inputs = std::move(inputs);
  for (SampledBlock& block : sample) {
    for (std::size_t j = 0; j < kept.size(); ++j) block.means[j] = block.means[kept[j]];
    block.standardised = parts.standardised(block.means);
  }
}

/// The factors of the blocks outside a fold, and those blocks' means.
std::pair<Factors, std::vector<double>> fit_without(const Sample& sample, std::size_t fold) {
  const std::size_t inputs = sample.front().standardised.size();
  std::vector<const SampledBlock*> chosen;
  for (const SampledBlock& block : sample) {
    if (block.unit % kFolds != fold) chosen.push_back(&block);
  }
  const std::size_t count = std::min(chosen.size(), std::clamp<std::size_t>(20000 / inputs, 40, 300));
  std::vector<double> rows;
  for (std::size_t row = 0; row < count; ++row)
    std::ranges::copy(chosen[row * chosen.size() / count]->standardised, std::back_inserter(rows));
  std::ranges::replace_if(rows, is_missing, 0.0);
  std::vector<double> means(inputs);
  for (std::size_t cell = 0; cell < rows.size(); ++cell)
    means[cell % inputs] += rows[cell] / static_cast<double>(count);
  for (std::size_t cell = 0; cell < rows.size(); ++cell) rows[cell] -= means[cell % inputs];
  return {Factors::fit(rows, inputs), means};
}

/// Gives limits that a new tool's blocks seldom pass, from each input's deviations on the training tools.
class Deviations {
 public:
  explicit Deviations(std::size_t inputs) : squares_(inputs), counts_(inputs), largest_(inputs) {}

  void add(std::span<const double> deviations) {
    for (std::size_t j = 0; j < deviations.size(); ++j) {
      if (is_missing(deviations[j])) continue;
      squares_[j] += deviations[j] * deviations[j];
      counts_[j] += 1;
      largest_[j] = std::max(largest_[j], std::abs(deviations[j]));
    }
  }

  /// A tool's blocks resemble each other, so the `degrees` of freedom count tools. Few give wide limits.
  std::vector<double> limits(double degrees, double factor = 1) const {
    constexpr double kChanceForAllInputs = 0.01;
    // Beyond any value that is cut off and standardised.
    constexpr double kNoLimit = 1e7;
    const double t =
        student_critical_value(kChanceForAllInputs / static_cast<double>(squares_.size()), degrees);
    std::vector<double> limits(squares_.size(), kNoLimit);
    for (std::size_t j = 0; j < limits.size(); ++j) {
      if (counts_[j] > 0)
        limits[j] = short_number(
            std::max({factor * t * std::sqrt(squares_[j] / counts_[j]), 1.25 * largest_[j], 0.1}));
    }
    return limits;
  }

 private:
  std::vector<double> squares_;
  std::vector<double> counts_;
  std::vector<double> largest_;
};

/// From the residuals of tools that the factors were not fitted on.
void set_residual_limits(const Sample& sample, Parts& parts) {
  const std::size_t inputs = parts.inputs.size();
  const std::size_t units = sample.back().unit + 1;
  Deviations residuals(inputs);
  Deviations changes(inputs);
  std::vector<double> values(inputs);
  std::vector<double> found(inputs);
  for (std::size_t fold = 0; fold < std::min(kFolds, units); ++fold) {
    const auto [factors, means] = fit_without(sample, fold);
    const Regressions of_all(factors);
    const auto add = [&](const SampledBlock& block, std::span<const double> origin, Deviations& deviations) {
      std::ranges::transform(block.standardised, origin, values.begin(), std::minus());
      std::optional<Regressions> of_some;
      const Regressions& regressions =
          std::ranges::any_of(values, is_missing) ? of_some.emplace(factors, values) : of_all;
      regressions.write_residuals(values, found);
      for (std::size_t j = 0; j < inputs; ++j) found[j] *= of_all.spread(j) / regressions.spread(j);
      deviations.add(found);
    };
    for (const SampledBlock& block : sample) {
      if (block.unit % kFolds != fold) continue;
      add(block, means, residuals);
      if (&block != &sample[block.first]) add(block, sample[block.first].standardised, changes);
    }
  }
  // The lives of a few machines tell at least as much as the fifths of one.
  std::size_t lives = 0;
  for (std::size_t k = 0; k < sample.size(); ++k) lives += sample[k].first == k ? 1 : 0;
  const auto degrees = static_cast<double>(std::max(units, std::min(lives, kFolds)));
  const std::vector<double> of_residuals = residuals.limits(degrees);
  const std::vector<double> of_changes = changes.limits(degrees);
  for (std::size_t j = 0; j < inputs; ++j) {
    parts.inputs[j].residual_limit = of_residuals[j];
    parts.inputs[j].change_limit = of_changes[j];
  }
}

void set_stages(const Sample& sample, Parts& parts) {
  std::vector<double> ages;
  for (const SampledBlock& block : sample) ages.push_back(block.means.back());
  std::ranges::sort(ages);
  // Between two ages, since tools often share them exactly.
  for (std::size_t stage = 1; stage < kStages; ++stage) {
    const auto above = std::ranges::upper_bound(ages, ages[ages.size() * stage / kStages - 1]);
    if (above == ages.end()) break;
    const double edge = std::midpoint(above[-1], *above);
    if (parts.ages.empty() || edge > parts.ages.back()) parts.ages.push_back(edge);
  }
}

/// Prediction intervals for another tool's level.
void set_level_limits(const Sample& sample, Parts& parts) {
  const std::size_t inputs = parts.inputs.size();
  for (std::size_t stage = 0; stage <= parts.ages.size(); ++stage) {
    std::vector<const SampledBlock*> own;
    std::set<std::size_t> units;
    std::vector<double> means(inputs);
    std::vector<double> counts(inputs);
    for (const SampledBlock& block : sample) {
      if (parts.stage_at(block.means.back()) != stage) continue;
      own.push_back(&block);
      units.insert(block.unit);
      for (std::size_t j = 0; j < inputs; ++j) {
        if (!is_missing(block.standardised[j])) means[j] += (block.standardised[j] - means[j]) / ++counts[j];
      }
    }
    Deviations deviations(inputs);
    const auto tools = static_cast<double>(units.size());
    for (const SampledBlock* block : own) {
      if (tools > 1) deviations.add(numeric::difference(block->standardised, means));
    }
    const double degrees = std::max(1.0, tools - 1);
    const std::vector<double> limits = deviations.limits(degrees, std::sqrt((tools + 1) / degrees));
    for (std::size_t j = 0; j < inputs; ++j) {
      parts.inputs[j].lows.push_back(short_number(means[j] - limits[j]));
      parts.inputs[j].highs.push_back(short_number(means[j] + limits[j]));
    }
  }
}

/// An empty mask keeps all rows.
std::optional<FixedPoint> scale_of_age(const Communicator& comm, const Problem& problem, const Column& tools,
                                       OptionalColumn order, const RowMask& kept) {
  if (!order || (!problem.latest_start && follows_tools(problem, false))) return std::nullopt;
  const auto order_at = [&](std::size_t row) {
    return kept.empty() || kept[row] != 0 ? (*order)[row] : kMissing;
  };
  std::vector<double> starts = least_by_tool(comm, tools, order_at);
  std::vector<double> ends = most_by_tool(comm, tools, order_at);
  std::erase(starts, kNever);
  std::erase(ends, -kNever);
  if (starts.size() < (problem.latest_start ? 1 : 2)) return std::nullopt;
  const FixedPoint scale = scale_around(std::ranges::min(starts), std::ranges::max(ends));
  const bool is_age = problem.latest_start || latest_start_of_new_tools(starts, ends);
  return is_age && scale.is_usable() ? std::optional(scale) : std::nullopt;
}

}  // namespace
}  // namespace wearcast::drift

namespace wearcast {

std::optional<DriftCheck> DriftCheck::fit(const Communicator& comm, const Dataset& data, const Column& tools,
                                          const RowMask& rows, std::span<const InputRange> ranges) {
  const Problem& problem = data.problem;
  const auto parts = std::make_shared<Parts>();
  std::vector<InputRange> of_inputs;
  for (const InputRange& range : ranges) {
    const drift::FixedPoint scale = drift::scale_around(range.least, range.most);
    if (range.is_text || !scale.is_usable() || range.column == problem.roles.order ||
        find_name(problem.time_columns, range.column))
      continue;
    of_inputs.push_back(range);
    parts->inputs.push_back(
        {.column = range.column,
         .scale = scale,
         .is_setting = range.longest_run == 0 || find_name(problem.conditions, range.column)});
  }
  const auto has_no_sensor = [&] { return std::ranges::all_of(parts->inputs, &Parts::Input::is_setting); };
  if (has_no_sensor()) return std::nullopt;
  const RowMask kept = drift::rows_to_learn_from(comm, data, tools, rows);
  const drift::Blocks blocks(comm, problem, data.table, tools, kept);
  parts->block_rows = drift::choose_block_rows(data, blocks);
  drift::set_scales(comm, data.table, rows, of_inputs, *parts);
  parts->age_scale = drift::scale_of_age(comm, problem, tools, blocks.order(), kept);
  drift::Sample sample = drift::sample_blocks(comm, blocks, data.table, tools, *parts);
  drift::standardise(sample, *parts);
  if (has_no_sensor()) return std::nullopt;

  drift::set_residual_limits(sample, *parts);
  if (parts->age_scale) drift::set_stages(sample, *parts);
  drift::set_level_limits(sample, *parts);
  parts->factors = drift::fit_without(sample, drift::kFolds).first;
  for (drift::FactorValues& loadings : parts->factors.loadings)
    std::ranges::transform(loadings, loadings.begin(), drift::short_number);
  std::vector<double>& noise = parts->factors.noise_variances;
  std::ranges::transform(noise, noise.begin(), drift::short_number);
  parts->of_all_inputs.emplace(parts->factors);
  return DriftCheck(parts);
}

}  // namespace wearcast
