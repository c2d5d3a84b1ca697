#include "trees/grower/targets.hpp"

#include "trees/grower/bins.hpp"

namespace wearcast::trees {

Targets& GatheredTargets::gather(const Communicator& comm, const Targets& own, std::size_t rows) {
  all_.channels.resize(own.channels.size());
  for (std::size_t channel = 0; channel < own.channels.size(); ++channel) {
    const std::span<const std::int32_t> mine = own.channels[channel];
    comm.exchange(std::vector(static_cast<std::size_t>(comm.size()), mine), all_.channels[channel]);
  }
  all_.digits = own.digits;
  all_.weights = nullptr;
  if (own.weights != nullptr) {
    weights_ = comm.concatenate(std::span(own.weights, rows));
    weights_.resize((weights_.size() / kTileRows + 1) * kTileRows);
    all_.weights = weights_.data();
  }
  return all_;
}

}  // namespace wearcast::trees
