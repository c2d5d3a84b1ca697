#include "early_stopping.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/stratify.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/dataset/units.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {
namespace {

/// That fraction of `count`, but at least one and at most all but one.
std::int64_t share_of(double fraction, std::int64_t count) {
  return std::min<std::int64_t>(
      std::max<std::int64_t>(1, std::llround(fraction * static_cast<double>(count))), count - 1);
}

HeldOut hold_out_units(const Communicator& comm, const Dataset& data, const Column& units, double fraction,
                       std::uint32_t seed) {
  const std::vector<std::size_t> sequence = shuffled_units(units, {seed, Purpose::early_stopping});
  std::vector<double> is_held(sequence.size());
  std::fill_n(is_held.begin(), share_of(fraction, std::ssize(sequence)), -1);
  if (data.problem.class_count() > 0) balance_classes(comm, data, units, sequence, is_held);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < sequence.size(); ++i) {
    if (is_held[i] != 0) chosen.push_back(sequence[i]);
  }
  std::ranges::sort(chosen);
  HeldOut held_out{RowMask(units.values.size())};
  for (const std::size_t unit : chosen) held_out.names.push_back(units.levels[unit]);
  std::ranges::transform(units.values, held_out.rows.begin(), [&](double unit) {
    return !is_missing(unit) && std::ranges::binary_search(chosen, static_cast<std::size_t>(unit));
  });
  return held_out;
}

/// Marks the latest of the training rows, wherever they stand in the input.
RowMask latest_rows(const Communicator& comm, std::span<const double> order, const RowMask& training,
                    double fraction) {
  const std::int64_t count = count_rows(comm, training);
  RowMask rows(training.size());
  if (count < 2) return rows;
  // Halfway between the last row that stays and the first that is held out.
  const double place =
      (static_cast<double>(count - share_of(fraction, count)) - 0.5) / static_cast<double>(count - 1);
  const double cut = quantiles(comm, read_from(order), training, {&place, 1})[0];
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = order[row] > cut ? training[row] : 0;
  return rows;
}

HeldOut hold_out_last_rows(const Communicator& comm, const Dataset& data, const RowMask& training,
                           double fraction) {
  HeldOut held_out{.rows = RowMask(training.size()),
                   .warning = Warning{WarningKind::early_stopping_by_rows,
                                      "Early stopping held out the last rows, as there are fewer than two "
                                      "tools. It may stop too late for unseen tools."}};
  if (data.problem.task == Task::forecast && !data.problem.roles.order.empty()) {
    const OptionalColumn order = order_of(comm, data.table, data.problem.roles);
    held_out.rows = latest_rows(comm, order.value_or(std::span<const double>()), training, fraction);
  } else {
    for (const auto& [rows, sequence] :
         strata(comm, data.labels.values, training, data.problem.class_count())) {
      const std::int64_t first = sequence.total_rows - share_of(fraction, sequence.total_rows);
      for (std::size_t i = 0; i < rows.size(); ++i)
        held_out.rows[rows[i]] = sequence.first_row + static_cast<std::int64_t>(i) >= first;
    }
  }
  if (count_rows(comm, held_out.rows) == 0)
    throw input_error(
        "There are too few rows to hold any out for early stopping. Turn it off with [[early-stopping-rounds "
        "0]].");
  return held_out;
}

RowMask without(RowMask rows, const RowMask& left_out) {
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = left_out[row] != 0 ? 0 : rows[row];
  return rows;
}

/// Whether all training rows of a class, or all failures, are held out.
bool takes_a_whole_kind(const Communicator& comm, const Dataset& data, const RowMask& training,
                        const HeldOut& held_out) {
  const RowMask left = without(training, held_out.rows);
  const std::size_t classes = data.problem.class_count();
  if (classes == 0) {
    return count_rows(comm, both(left, data.labels.failed)) == 0 &&
           count_rows(comm, both(training, data.labels.failed)) > 0;
  }
  return std::ranges::count(count_codes(comm, data.labels.values, left, classes), 0) >
         std::ranges::count(count_codes(comm, data.labels.values, training, classes), 0);
}

/// Other tools than the seed's own if some will do, and else the last rows of each kind.
HeldOut hold_out_part_of_each_kind(const Communicator& comm, const Dataset& data, const Column& units,
                                   const EarlyStopping& settings, const RowMask& training) {
  constexpr std::uint32_t kMostDraws = 20;
  for (std::uint32_t draw = 1; draw <= kMostDraws && units.levels.size() > 1; ++draw) {
    HeldOut held_out = hold_out_units(comm, data, units, settings.fraction, settings.seed + draw);
    if (!takes_a_whole_kind(comm, data, training, held_out)) return held_out;
  }
  const RowMask failed = both(training, data.labels.failed);
  const bool has_classes = data.problem.class_count() > 0;
  HeldOut held_out =
      hold_out_last_rows(comm, data, has_classes ? training : without(training, failed), settings.fraction);
  if (!has_classes && count_rows(comm, failed) > 1) {
    const RowMask last_failures = hold_out_last_rows(comm, data, failed, settings.fraction).rows;
    std::ranges::transform(held_out.rows, last_failures, held_out.rows.begin(), std::bit_or());
  }
  held_out.warning = {WarningKind::early_stopping_by_rows,
                      fmt::format("Early stopping held out the last rows {}, so that training has some of "
                                  "each. It may stop too late for unseen tools.",
                                  has_classes ? "of each class" : "among the failed and among the censored")};
  return held_out;
}

}  // namespace

HeldOut hold_out(const Communicator& comm, const Dataset& data, const EarlyStopping& settings,
                 bool is_default, RowMask& training) {
  const Column units = validation_units(comm, data.table, data.problem.roles, training);
  HeldOut held_out = units.levels.size() > 1
                         ? hold_out_units(comm, data, units, settings.fraction, settings.seed)
                         : hold_out_last_rows(comm, data, training, settings.fraction);
  if (is_default && takes_a_whole_kind(comm, data, training, held_out))
    held_out = hold_out_part_of_each_kind(comm, data, units, settings, training);
  training = without(training, held_out.rows);
  const std::span<const std::string> classes = data.problem.class_names();
  if (classes.empty() || is_default) return held_out;
  const auto watched = count_codes(comm, data.labels.values, held_out.rows, classes.size());
  const auto trained = count_codes(comm, data.labels.values, training, classes.size());
  for (std::size_t k = 0; k < classes.size(); ++k) {
    if ((watched[k] == 0) == (trained[k] == 0)) continue;
    throw input_error(
        "Early stopping needs the class {} both in training and held out, and too few tools or rows have it. "
        "Turn it off with [[early-stopping-rounds 0]].",
        classes[k]);
  }
  return held_out;
}

}  // namespace wearcast
