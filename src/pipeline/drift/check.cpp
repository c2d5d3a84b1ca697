// Applies a drift check, to one row after another or to a whole table.
#include <map>

#include "drift/parts.hpp"

namespace wearcast {
namespace {

using Parts = DriftCheck::Parts;

/// One input that has moved spoils the predictions of the others. So the worst is set aside, and the others
/// are checked again without it. Those that have drifted become gaps in `values`.
void set_aside_drifted(const Parts& parts, double Parts::Input::*limit, std::span<double> values,
                       std::vector<std::uint32_t>& drifted) {
  constexpr int kMostRounds = 10;
  // Of two inputs that only predict each other, either may be the one that moved.
  constexpr double kTie = 0.9;
  const drift::Regressions& of_all = parts.of_all_inputs.value();
  std::vector<double> sizes(values.size());
  for (int round = 0; round < kMostRounds; ++round) {
    std::optional<drift::Regressions> of_some;
    const drift::Regressions& regressions =
        std::ranges::any_of(values, is_missing) ? of_some.emplace(parts.factors, values) : of_all;
    regressions.write_residuals(values, sizes);
    double worst = 0;
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      const double size = std::abs(sizes[j]) / regressions.spread(j);
      sizes[j] = !parts.inputs[j].is_setting && size * of_all.spread(j) > parts.inputs[j].*limit ? size : 0;
      worst = std::max(worst, sizes[j]);
    }
    if (worst == 0) return;
    for (std::uint32_t j = 0; j < sizes.size(); ++j) {
      if (sizes[j] < kTie * worst) continue;
      values[j] = kMissing;
      drifted.push_back(j);
    }
  }
}

}  // namespace

std::vector<drift::BlockColumn> Parts::columns_of(const Table& table, OptionalColumn order) const {
  std::vector<drift::BlockColumn> columns;
  columns.reserve(inputs.size() + 1);
  for (const Input& input : inputs) columns.push_back({table.column(input.column).values, input.scale});
  if (age_scale) columns.push_back({order, *age_scale});
  return columns;
}

std::vector<double> Parts::standardised(std::span<const double> means) const {
  std::vector<double> values(inputs.size());
  for (std::size_t j = 0; j < inputs.size(); ++j)
    values[j] = (means[j] - inputs[j].mean) / inputs[j].deviation;
  return values;
}

void Parts::check_block(std::span<const double> means, DriftState& state) const {
  std::vector<double> values = standardised(means);
  state.drifted.clear();
  // An order far beyond every training tool's is no age.
  const bool lacks_age =
      age_scale && !(means.back() > age_scale->least() && means.back() < age_scale->most());
  const std::size_t stage = stage_at(means.back());
  for (std::uint32_t j = 0; j < inputs.size(); ++j) {
    const Input& input = inputs[j];
    const double low = lacks_age ? std::ranges::min(input.lows) : input.lows[stage];
    const double high = lacks_age ? std::ranges::max(input.highs) : input.highs[stage];
    if (input.is_setting || !(values[j] < low || values[j] > high)) continue;
    values[j] = kMissing;
    state.drifted.push_back(j);
  }
  set_aside_drifted(*this, &Input::residual_limit, values, state.drifted);
  if (!std::exchange(state.has_block, true)) {
    if (state.drifted.empty()) state.first_block = std::move(values);
  } else if (!state.first_block.empty()) {
    std::ranges::transform(values, state.first_block, values.begin(), std::minus());
    set_aside_drifted(*this, &Input::change_limit, values, state.drifted);
  }
  std::ranges::sort(state.drifted);
}

std::vector<std::string> DriftCheck::columns() const {
  std::vector<std::string> names(parts_->inputs.size());
  std::ranges::transform(parts_->inputs, names.begin(), &Parts::Input::column);
  return names;
}

std::string DriftCheck::flag_of(std::size_t column) const { return "drift:" + parts_->inputs[column].column; }

void DriftCheck::add_row(std::span<const double> values, double order, DriftState& state) const {
  constexpr std::size_t kSums = drift::FixedPoint::kSums;
  const Parts& parts = *parts_;
  const std::size_t inputs = parts.inputs.size();
  if (order < state.order) state = {};
  state.order = order;
  state.sums.resize(kSums * (inputs + 1));
  for (std::size_t j = 0; j < inputs; ++j) parts.inputs[j].scale.add(values[j], &state.sums[kSums * j]);
  if (parts.age_scale) parts.age_scale->add(order, &state.sums[kSums * inputs]);
  if (++state.rows_in_block < parts.block_rows) return;
  std::vector<double> means(inputs);
  for (std::size_t j = 0; j < inputs; ++j) means[j] = parts.inputs[j].scale.mean(&state.sums[kSums * j]);
  if (parts.age_scale) means.push_back(parts.age_scale->mean(&state.sums[kSums * inputs]));
  parts.check_block(means, state);
  state.sums.clear();
  state.rows_in_block = 0;
}

bool DriftCheck::suits(const DriftState& state) const {
  const std::size_t inputs = parts_->inputs.size();
  return (state.first_block.empty() || state.first_block.size() == inputs) && state.rows_in_block >= 0 &&
         state.rows_in_block < parts_->block_rows &&
         std::ranges::all_of(state.drifted, [&](std::uint32_t column) { return column < inputs; });
}

Column DriftCheck::flag_rows(const Communicator& comm, const Problem& problem, const Table& table,
                             const Column& tools) const {
  const drift::Blocks rows(comm, problem, table, tools,
                           problem.where ? rows_where(*problem.where, table) : RowMask());
  const std::vector<drift::Blocks::Block> blocks =
      rows.cut(parts_->block_rows, [](const auto&) { return true; });
  const std::vector<drift::BlockColumn> columns = parts_->columns_of(table, rows.order());
  const std::vector<Buffer<double>> means = rows.means(blocks, columns);

  Column flags{.values = Buffer<double>(rows.series().rows(), kMissing), .is_text = true};
  std::map<std::vector<std::uint32_t>, double> levels{{{}, kMissing}};
  const auto level_of = [&](const std::vector<std::uint32_t>& drifted) {
    const auto [entry, is_new] = levels.try_emplace(drifted, static_cast<double>(flags.levels.size()));
    if (!is_new) return entry->second;
    std::string& text = flags.levels.emplace_back();
    for (const std::uint32_t column : drifted) text += (text.empty() ? "" : ";") + flag_of(column);
    return entry->second;
  };
  DriftState state;
  std::vector<double> of_block(columns.size());
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    if (blocks[k].index == 0) state = {};
    const std::span<double> own = std::span(flags.values).subspan(blocks[k].rows.first, blocks[k].rows.count);
    std::ranges::fill(own, level_of(state.drifted));
    if (!blocks[k].is_whole) continue;
    for (std::size_t j = 0; j < columns.size(); ++j) of_block[j] = means[j][k];
    parts_->check_block(of_block, state);
    if (!own.empty()) own.back() = level_of(state.drifted);
  }
  share_levels(comm, flags);
  flags.values = rows.series().put_back(std::move(flags.values));
  return flags;
}

}  // namespace wearcast
