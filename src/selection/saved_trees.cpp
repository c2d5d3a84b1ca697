#include "saved_trees.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "wearcast/core/bytes.hpp"

namespace wearcast {
namespace {

static_assert(sizeof(Node) == 32 && sizeof(CategorySet) == 32, "Checkpoints hold these as they are.");

std::span<const double> latest_of(const std::vector<double>& by_round) {
  return std::span(by_round).last(by_round.empty() ? 0 : 1);
}

}  // namespace

std::string SavedTrees::prefix_of(const std::string& job) {
  return fmt::format("trees-{:016x}-", checksum(job));
}

SavedTrees::SavedTrees(const Communicator& comm, const CheckpointFiles& files, const std::string& job,
                       bool resumes)
    : files_(files), prefix_(prefix_of(job)), writes_(comm.is_root()) {
  for (; resumes; ++next_file_) {
    std::string rounds;
    comm.together([&] {
      if (writes_) rounds = files.read(prefix_ + std::to_string(next_file_)).value_or("");
    });
    comm.broadcast(rounds);
    if (rounds.empty() || !restore(rounds)) break;
  }
}

bool SavedTrees::restore(std::string_view rounds) {
  while (!rounds.empty()) {
    const auto place = take<std::vector<std::size_t>>(rounds);
    restored_.resize(std::max(restored_.size(), place.at(0) + 1));
    Ensemble& ensemble = restored_[place.at(0)];
    // A file from before an earlier one was lost and made again.
    if (place.at(1) != ensemble.trees.size() || (place.at(0) + 1 < restored_.size())) return false;
    while (ensemble.trees.size() < place.at(2)) {
      ensemble.trees.push_back({take<std::vector<Node>>(rounds), take<std::vector<CategorySet>>(rounds),
                                take<std::vector<double>>(rounds)});
    }
    ensemble.gains = take<std::vector<double>>(rounds);
    ensemble.best_gains = take<std::vector<double>>(rounds);
    for (auto* by_round : {&ensemble.scales, &ensemble.held_out_errors})
      std::ranges::copy(take<std::vector<double>>(rounds), std::back_inserter(*by_round));
  }
  return true;
}

Ensemble SavedTrees::begin() {
  Ensemble ensemble = fits_begun_ < restored_.size() ? std::move(restored_[fits_begun_]) : Ensemble();
  ++fits_begun_;
  trees_noted_ = ensemble.trees.size();
  return ensemble;
}

void SavedTrees::note(const Ensemble& ensemble) {
  const std::size_t first = std::exchange(trees_noted_, ensemble.trees.size());
  has_grown_ = has_grown_ || first < trees_noted_;
  if (!writes_ || first == trees_noted_) return;
  put<std::size_t>(unsaved_, std::array{fits_begun_ - 1, first, trees_noted_});
  for (const Tree& tree : std::span(ensemble.trees).subspan(first)) {
    put<Node>(unsaved_, tree.nodes);
    put<CategorySet>(unsaved_, tree.left_categories);
    put<double>(unsaved_, tree.shares);
  }
  put<double>(unsaved_, ensemble.gains);
  put<double>(unsaved_, ensemble.best_gains);
  put<double>(unsaved_, latest_of(ensemble.scales));
  put<double>(unsaved_, latest_of(ensemble.held_out_errors));
}

void SavedTrees::save() {
  if (unsaved_.empty()) return;
  files_.write(prefix_ + std::to_string(next_file_++), unsaved_);
  unsaved_.clear();
}

}  // namespace wearcast
