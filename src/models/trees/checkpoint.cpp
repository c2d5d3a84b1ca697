// How the fit of an ensemble is saved, resumed and stopped.
#include <algorithm>
#include <iterator>

#include "trees/training_set.hpp"
#include "wearcast/core/bytes.hpp"

namespace wearcast::trees {

static_assert(sizeof(Node) == 32 && sizeof(CategorySet) == 32, "Checkpoints hold these as they are.");

void write_round(const Ensemble& ensemble, std::size_t first_tree, std::string& bytes) {
  for (const Tree& tree : std::span(ensemble.trees).subspan(first_tree)) {
    put<Node>(bytes, tree.nodes);
    put<CategorySet>(bytes, tree.left_categories);
    put<double>(bytes, tree.shares);
  }
  put<double>(bytes, ensemble.gains);
  put<double>(bytes, ensemble.best_gains);
  for (const auto* by_round : {&ensemble.scales, &ensemble.held_out_errors})
    put<double>(bytes, std::span(*by_round).last(by_round->empty() ? 0 : 1));
}

void read_round(std::string_view& bytes, std::size_t tree_count, Ensemble& ensemble) {
  while (ensemble.trees.size() < tree_count) {
    ensemble.trees.push_back({take<std::vector<Node>>(bytes), take<std::vector<CategorySet>>(bytes),
                              take<std::vector<double>>(bytes)});
  }
  ensemble.gains = take<std::vector<double>>(bytes);
  ensemble.best_gains = take<std::vector<double>>(bytes);
  for (auto* by_round : {&ensemble.scales, &ensemble.held_out_errors})
    std::ranges::copy(take<std::vector<double>>(bytes), std::back_inserter(*by_round));
}

Ensemble resume_ensemble(const FitOptions& options) {
  Ensemble ensemble;
  if (options.checkpoint != nullptr) {
    options.checkpoint->resume(
        [&](std::string_view& bytes, std::size_t trees) { read_round(bytes, trees, ensemble); });
  }
  return ensemble;
}

bool wants_more(const Ensemble& ensemble, std::int64_t most_rounds, const FitOptions& options) {
  if (options.checkpoint != nullptr) {
    options.checkpoint->record(ensemble.trees.size(), [&](std::string& bytes, std::size_t first) {
      write_round(ensemble, first, bytes);
    });
  }
  const auto done = static_cast<std::int64_t>(ensemble.rounds());
  return options.observer(done, most_rounds) && done < most_rounds;
}

}  // namespace wearcast::trees
