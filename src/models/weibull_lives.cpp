#include "wearcast/models/weibull_lives.hpp"

#include <algorithm>
#include <string_view>

#include "built_in.hpp"

namespace wearcast {
namespace {

template <class T>
std::size_t hash_of_values(std::span<const T> values) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

/// Stands for all that the model of a sample depends on.
std::vector<std::size_t> hashes_of_sample(const Examples& sample, bool is_linear) {
  std::vector<std::size_t> hashes{is_linear ? 1U : 0U, hash_of_values(sample.label()),
                                  hash_of_values<std::uint8_t>(*sample.failed),
                                  sample.weights ? hash_of_values(*sample.weights) : 0};
  for (const Feature& feature : sample.design.features)
    hashes.insert(hashes.end(), {hash_of_values(feature.source), feature.categories});
  return hashes;
}

}  // namespace

WeibullLives fit_weibull_lives(const Communicator& comm, const Examples& examples, Encoding encoding,
                               KnownLifeModels* known) {
  // This runs before every fit of the model itself, so it takes a sample, which every rank gets whole.
  constexpr std::int64_t kMostRows = 20000;
  constexpr std::int64_t kMostCells = 2000000;
  const std::int64_t features = std::ssize(examples.design.features);
  const std::vector<std::size_t> rows = sample_rows(comm, examples.design.share, examples.rows,
                                                    std::min(kMostRows, kMostCells / (1 + features)));

  const std::vector<double> labels = gather_rows(comm, examples.label(), rows);
  Design sampled{Share::of(std::ssize(labels), 0, 1)};
  for (const Feature& feature : examples.design.features) {
    const std::vector<double> values = comm.concatenate(feature.at(rows));
    sampled.features.push_back({.name = feature.name,
                                .source = keep({values.begin(), values.end()}, sampled.computed),
                                .categories = feature.categories});
  }
  RowMask failed;
  for (const std::size_t row : rows) failed.push_back((*examples.failed)[row]);
  failed = comm.concatenate(failed);
  const RowMask all(labels.size(), 1);
  Examples sample{.design = sampled, .labels = {labels}, .rows = all, .failed = &failed};
  std::vector<double> weights;
  if (examples.weights) sample.weights = weights = gather_rows(comm, *examples.weights, rows);

  // Trees need no assumption on how features act. But on few rows they miss a trend, and a linear model that
  // learned from their estimates would miss it too.
  constexpr std::int64_t kFewestRowsForTrees = 200;
  const bool is_linear =
      features == 0 || (encoding == Encoding::indicators && std::ssize(all) < kFewestRowsForTrees &&
                        4 * features <= std::ranges::count(failed, 1));
  LifeModel own;
  LifeModel& model = known != nullptr ? known->by_sample[hashes_of_sample(sample, is_linear)] : own;
  if (!model) model = is_linear ? fit_linear_lives(sample) : fit_boosted_lives(sample);
  // Offsets are in the units of the learner's own predictor, so they are left out.
  return model({examples.design.share, examples.design.features});
}

}  // namespace wearcast
