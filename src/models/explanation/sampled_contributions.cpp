#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/models/model.hpp"

namespace wearcast {
namespace {

/// By group, its place in a random order. All rows get the same orders, so none depends on the others.
std::vector<std::size_t> random_places(std::size_t groups, std::size_t sample) {
  const Random random(1, Purpose::explanation);
  std::vector<std::size_t> places(groups);
  std::iota(places.begin(), places.end(), std::size_t{0});
  for (std::size_t i = groups; i > 1; --i) std::swap(places[i - 1], places[random.below(i, sample, i)]);
  return places;
}

/// Predicts mixtures of one row and the typical one. Mixture k has the row's values in the first k groups.
class Mixtures {
 public:
  Mixtures(const Model& model, const Design& design, const ContributionRequest& request)
      : design_(design),
        request_(request),
        count_(request.group_count + 1),
        columns_(design.features.size() * count_) {
    mixed_.share.rows = count_;
    for (std::size_t j = 0; j < design.features.size(); ++j) {
      const Feature& feature = design.features[j];
      mixed_.features.push_back({.name = feature.name,
                                 .source = std::span(columns_).subspan(j * count_, count_),
                                 .categories = feature.categories});
    }
    predict_ = model.predictor(mixed_);
  }

  Buffer<double> predict(std::size_t row, std::span<const std::size_t> places) {
    if (design_.offsets) mixed_.offsets = offsets_ = Buffer<double>(count_, (*design_.offsets)[row]);
    design_.steps ? mix_windows(design_.windows[row], places) : mix_features(row, places);
    return std::move(predict_(mixed_)[request_.output]);
  }

 private:
  void mix_features(std::size_t row, std::span<const std::size_t> places) {
    for (std::size_t j = 0; j < design_.features.size(); ++j) {
      const std::span<double> column = std::span(columns_).subspan(j * count_, count_);
      const std::size_t typical = places[request_.groups[j]] + 1;
      std::ranges::fill(column.first(typical), request_.typical[j]);
      std::ranges::fill(column.subspan(typical), design_.features[j].at(row));
    }
  }

  void mix_windows(const RowWindow& window, std::span<const std::size_t> places) {
    const auto steps = std::make_shared<StepFeatures>(StepFeatures{design_.steps->width});
    windows_.clear();
    for (std::size_t k = 0; k < count_; ++k) {
      const auto first = static_cast<std::uint32_t>(k * window.length());
      const std::uint32_t last = first + window.last - window.first;
      windows_.push_back({first, last, last + 1});
      for (std::size_t step = window.first; step <= window.last; ++step) {
        for (std::size_t j = 0; j < steps->width; ++j)
          steps->values.push_back(places[request_.groups[j]] < k ? design_.steps->at(step)[j]
                                                                 : request_.typical[j]);
      }
    }
    mixed_.steps = steps;
    mixed_.windows = windows_;
  }

  const Design& design_;
  const ContributionRequest& request_;
  std::size_t count_;
  Buffer<double> columns_;
  Buffer<double> offsets_;
  std::vector<RowWindow> windows_;
  Design mixed_;
  Model::Predictor predict_;
};

}  // namespace

OutputScale OutputScale::log_life() {
  return {"log of the median life", [](double life) { return portable_log(life); }};
}

OutputScale OutputScale::log_odds() {
  return {"log odds", [](double chance) { return portable_log(chance / (1 - chance)); }};
}

Contributions Model::contributions(const Design& design, const ContributionRequest& request) const {
  Mixtures mixtures(*this, design, request);
  return sampled_contributions(design.share.rows, request, std::bind_front(&Mixtures::predict, &mixtures));
}

Contributions sampled_contributions(std::size_t rows, const ContributionRequest& request,
                                    const PredictInTurn& predict) {
  const std::size_t groups = request.group_count;
  // With two groups, one order and its reverse are all that there are.
  const std::size_t samples = groups <= 2 ? 1 : request.samples;
  std::vector<std::vector<std::size_t>> orders;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    std::vector<std::size_t> places = orders.emplace_back(random_places(groups, sample));
    for (std::size_t& place : places) place = groups - 1 - place;
    orders.push_back(std::move(places));
  }
  Contributions found(rows, groups);
  Buffer<double>& errors = found.errors.emplace(rows, 0.0);
  std::vector<double> squares(groups);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::fill(squares, 0);
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const Buffer<double> forward = predict(row, orders[2 * sample]);
      const Buffer<double> backward = predict(row, orders[2 * sample + 1]);
      found.base[row] = forward[0];
      for (std::size_t group = 0; group < groups; ++group) {
        const std::size_t place = orders[2 * sample][group];
        const double value = (forward[place + 1] - forward[place] +
                              (backward[groups - place] - backward[groups - place - 1])) /
                             2;
        double& mean = found.by_group[group][row];
        const double deviation = value - mean;
        mean += deviation / static_cast<double>(sample + 1);
        squares[group] += deviation * (value - mean);
      }
    }
    if (samples > 1)
      errors[row] = std::sqrt(std::ranges::max(squares) / static_cast<double>(samples * (samples - 1)));
  }
  return found;
}

}  // namespace wearcast
