#include "further_splits.hpp"

#include "wearcast/core/error.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast {
namespace {

Split split_without_test(const Communicator& comm, const Dataset& data, const RowMask& rows,
                         const Split& first, SplitOptions options) {
  options.test_fraction = 0;
  options.test_groups.clear();
  if (options.fold_column.empty()) options.by = first.by;
  return make_split(comm, data, rows, options);
}

}  // namespace

Split repeated_split(const Communicator& comm, const Dataset& data, const Split& first, SplitOptions options,
                     std::int64_t repeat) {
  const bool by_units = first.by == "group" || first.by == "file";
  if (by_units && first.folds.size() > 1 && first.validated_units() == std::ssize(first.folds))
    throw input_error(
        "[[repeats]]: each tool is a fold of its own, so every repeat would be the same. Use fewer "
        "[[folds]], or leave it out.");
  if (!by_units && first.by != "rows")
    throw input_error("[[repeats]] needs folds that are drawn at random: of tools, files or shuffled rows.");
  // Not the next seed, whose first split this would be.
  options.seed = Random(options.seed, Purpose::folds).words(0, static_cast<std::uint64_t>(repeat))[0];
  return split_without_test(comm, data, training_rows(first.parts, Split::kTest), first, std::move(options));
}

Split inner_split(const Communicator& comm, const Dataset& data, const Split& outer, SplitOptions options,
                  std::size_t fold) {
  if (outer.folds.size() > 1 && outer.validated_units() > 0) {
    const std::int64_t units = outer.validated_units() - std::ssize(outer.folds[fold].members);
    if (units < 2)
      throw input_error("[[nested]] needs at least two tools outside each fold, to choose a model on.");
    if (options.folds) options.folds = std::min(*options.folds, units);
  }
  return split_without_test(comm, data,
                            training_rows(outer.parts, static_cast<double>(fold), outer.forward()), outer,
                            std::move(options));
}

}  // namespace wearcast
