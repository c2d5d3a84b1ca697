// Kernel ridge regression on a bounded number of landmark rows (Nystroem's method, as in Rudi, Camoriano and
// Rosasco 2015). Every training row counts in the fit, whose time grows in proportion to them.
#include <cmath>

#include "blend/clipped_features.hpp"
#include "built_in.hpp"
#include "linear/solver/kernels.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/models/trends.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::blend {
namespace {

using numeric::MatrixView;

struct KernelSettings {
  enum class Weights { none, trend };

  double gamma = 1;
  double penalty = 1e-3;
  std::int64_t landmarks = 500;
  Weights weights = Weights::none;

  void bind(const ParameterBinder& bind) {
    bind(gamma, {.name = "kernel-gamma",
                 .help = "how fast the similarity of two rows falls with their distance (the RBF kernel's "
                         "gamma, per standardised feature). Higher values fit finer detail",
                 .maximum = 1e6});
    bind(penalty,
         {.name = "kernel-penalty", .help = "the ridge penalty, per row", .minimum = 1e-9, .maximum = 1e6});
    bind(landmarks, {.name = "landmarks",
                     .help = "the number of training rows that the kernel is centred on (Nystroem method). "
                             "The time grows with its square",
                     .minimum = 1,
                     .maximum = 4000});
    bind(weights, {.name = "feature-weights",
                   .help = "with trend, each feature is weighted by the square of its correlation with the "
                           "label within tools",
                   .choices = {"none", "trend"}});
  }
};

/// exp(-gamma |u - v|^2 / p) + u.v / p, for p scaled features.
struct Kernel {
  double gamma = 0;
  ClippedScaling scaling;
  /// By feature. Their squares add up to at most 1, which stands for the division by p.
  std::vector<double> weights;
  /// Row after row, already scaled.
  std::vector<double> landmarks;
  std::size_t count = 0;

  /// Row after row.
  Buffer<double> scaled_rows(const Design& design, std::span<const std::size_t> rows) const {
    Buffer<double> scaled(rows.size() * weights.size());
    for (std::size_t j = 0; j < weights.size(); ++j) {
      const std::vector<double> values = design.features[j].at(rows);
      for (std::size_t i = 0; i < rows.size(); ++i)
        scaled[i * weights.size() + j] = weights[j] * scaling(j, values[i]);
    }
    return scaled;
  }

  std::vector<double> squared_lengths(std::span<const double> scaled, std::size_t rows) const {
    std::vector<double> squares(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      const std::span<const double> row = scaled.subspan(i * weights.size(), weights.size());
      squares[i] = numeric::dot(row, row);
    }
    return squares;
  }

  /// Writes a row of `result` for each landmark, with a value for each of the scaled `rows`.
  void compare(std::span<const double> scaled, std::size_t rows, std::span<const double> landmark_squares,
               double* result) const {
    const MatrixView<const double> others{scaled.data(), rows, weights.size()};
    numeric::multiply({landmarks.data(), count, weights.size()}, others.transposed(),
                      MatrixView<double>{result, count, rows});
    const std::vector<double> squares = squared_lengths(scaled, rows);
    Buffer<double> closeness(rows);
    for (std::size_t k = 0; k < count; ++k) {
      const std::span<double> products(result + k * rows, rows);
      for (std::size_t i = 0; i < rows; ++i)
        closeness[i] = gamma * (2 * products[i] - squares[i] - landmark_squares[k]);
      linear::exp_in_place(closeness);
      numeric::add_scaled(products, 1, closeness);
    }
  }
};

std::vector<std::size_t> rows_of_block(RowRange block, const RowMask* mask) {
  std::vector<std::size_t> rows;
  for (std::size_t row = block.first; row < block.first + block.count; ++row) {
    if (mask == nullptr || (*mask)[row] != 0) rows.push_back(row);
  }
  return rows;
}

class KernelModel final : public Model {
 public:
  KernelModel(Kernel kernel, double mean, std::vector<double> coefficients)
      : kernel_(std::move(kernel)), mean_(mean), coefficients_(std::move(coefficients)) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    Buffer<double> values(design.share.rows, mean_);
    Buffer<double> similarities(kernel_.count * std::min(kBlockRows, values.size()));
    for_each_block(values.size(), [&](RowRange block) {
      const std::vector<std::size_t> rows = rows_of_block(block, wanted);
      if (rows.empty()) return;
      kernel_.compare(kernel_.scaled_rows(design, rows), rows.size(), squares_, similarities.data());
      Buffer<double> sums(rows.size(), 0.0);
      for (std::size_t k = 0; k < kernel_.count; ++k)
        numeric::add_scaled(sums, coefficients_[k], {&similarities[k * rows.size()], rows.size()});
      for (std::size_t i = 0; i < rows.size(); ++i) values[rows[i]] += sums[i];
    });
    return {std::move(values)};
  }

  /// As a group changes, so does only its part of each distance. That spares predicting whole rows.
  Contributions contributions(const Design& design, const ContributionRequest& request) const override {
    const std::size_t features = kernel_.weights.size();
    const std::size_t count = kernel_.count;
    // The scaling's centre, which unlike the request's mean is not moved by outliers.
    const std::vector<double> typical(features, 0.0);
    // By feature, its value in each landmark, and its slope in the kernel's linear part.
    std::vector<Buffer<double>> columns(features, Buffer<double>(count));
    std::vector<double> slopes(features);
    Buffer<double> start(count, 0.0);
    for (std::size_t j = 0; j < features; ++j) {
      for (std::size_t k = 0; k < count; ++k) {
        columns[j][k] = kernel_.landmarks[k * features + j];
        start[k] -= kernel_.gamma * (typical[j] - columns[j][k]) * (typical[j] - columns[j][k]);
      }
      slopes[j] = numeric::dot(columns[j], coefficients_);
    }
    std::vector<std::vector<std::size_t>> by_turn(request.group_count);
    Buffer<double> closeness;
    const auto predict = [&](std::size_t row, std::span<const std::size_t> places) {
      for (std::vector<std::size_t>& own : by_turn) own.clear();
      for (std::size_t j = 0; j < features; ++j) by_turn[places[request.groups[j]]].push_back(j);
      const Buffer<double> values = kernel_.scaled_rows(design, {&row, 1});
      Buffer<double> exponents = start;
      double common = 0;
      double linear_part = mean_ + numeric::dot(slopes, typical);
      Buffer<double> outputs;
      for (std::size_t turn = 0;; ++turn) {
        closeness = exponents;
        for (double& value : closeness) value += common;
        linear::exp_in_place(closeness);
        outputs.push_back(linear_part + numeric::dot(closeness, coefficients_));
        if (turn == by_turn.size()) return outputs;
        for (const std::size_t j : by_turn[turn]) {
          const double change = values[j] - typical[j];
          numeric::add_scaled(exponents, 2 * kernel_.gamma * change, columns[j]);
          common -= kernel_.gamma * change * (values[j] + typical[j]);
          linear_part += slopes[j] * change;
        }
      }
    };
    return sampled_contributions(design.share.rows, request, predict);
  }

  void save(Json& json) const override {
    kernel_.scaling.save(json);
    json.update({{"feature_weights", kernel_.weights},
                 {"landmarks", kernel_.landmarks},
                 {"intercept", mean_},
                 {"coefficients", coefficients_}});
  }
  bool uses_feature(std::size_t position) const override { return kernel_.weights[position] > 0; }
  void describe(const ModelContext& /*context*/, Json& json) const override {
    json["landmarks"] = kernel_.count;
  }
  ModelSummary summary(const Json& /*description*/) const override {
    return {.facts = {{"landmarks", std::to_string(kernel_.count)}}};
  }

 private:
  Kernel kernel_;
  double mean_;
  std::vector<double> coefficients_;
  std::vector<double> squares_ = kernel_.squared_lengths(kernel_.landmarks, kernel_.count);
};

class KernelLearner final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& /*options*/) const override {
    if (examples.design.offsets) throw input_error("A kernel model takes no offset().");
    Kernel kernel = make_kernel(comm, examples);
    const double weight = weighted_sum(comm, examples, [](std::size_t /*row*/) { return 1.0; });
    const double mean =
        weighted_sum(comm, examples, [&](std::size_t row) { return examples.label()[row]; }) / weight;
    std::vector<double> coefficients = solve(comm, examples, kernel, mean, weight);
    return std::make_unique<KernelModel>(std::move(kernel), mean, std::move(coefficients));
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    const std::size_t features = context.features.features().size();
    auto coefficients = saved::list_at(json, "coefficients").get<std::vector<double>>();
    Kernel kernel{
        settings_.gamma,
        {FeatureScaling::load(json, features)},
        saved::list_at(json, "feature_weights", features).get<std::vector<double>>(),
        saved::list_at(json, "landmarks", features * coefficients.size()).get<std::vector<double>>(),
        coefficients.size()};
    return std::make_unique<KernelModel>(std::move(kernel), json.at("intercept").get<double>(),
                                         std::move(coefficients));
  }

  double cost() const override {
    return static_cast<double>(settings_.landmarks * settings_.landmarks) / 400;
  }
  double memory(const DataShape& shape) const override {
    const auto count = static_cast<double>(settings_.landmarks);
    return count * (40 * count + 60 * shape.indicators) + 4e7;
  }

 private:
  Kernel make_kernel(const Communicator& comm, const Examples& examples) const {
    const Design& design = examples.design;
    Kernel kernel{settings_.gamma, {FeatureScaling::fit(comm, design, examples.rows, Outliers::ignored)}};
    const std::vector<Trend> trends = settings_.weights == KernelSettings::Weights::trend
                                          ? feature_trends(comm, examples)
                                          : std::vector<Trend>(design.features.size(), {1});
    for (std::size_t j = 0; j < trends.size(); ++j)
      kernel.weights.push_back(kernel.scaling.factors[j] == 0 ? 0 : trends[j].strength * trends[j].strength);
    const double length = std::sqrt(numeric::dot(kernel.weights, kernel.weights));
    for (double& weight : kernel.weights) weight = length > 0 ? weight / length : 0;
    const std::vector<std::size_t> rows = sample_rows(comm, design.share, examples.rows, settings_.landmarks);
    kernel.count = static_cast<std::size_t>(comm.sum(std::ssize(rows)));
    kernel.landmarks = comm.concatenate<double>(kernel.scaled_rows(design, rows));
    // A landmark need not be a training row exactly, and short numbers keep the model file small.
    for (double& value : kernel.landmarks) value = std::round(value * 1e5) / 1e5;
    return kernel;
  }

  std::vector<double> solve(const Communicator& comm, const Examples& examples, const Kernel& kernel,
                            double mean, double total_weight) const {
    const std::size_t count = kernel.count;
    const Moments seen = moments(comm, examples.label(), examples.rows);
    const double unit = std::max({seen.maximum - mean, mean - seen.minimum, 1e-300});
    const std::vector<double> squares = kernel.squared_lengths(kernel.landmarks, count);
    // The label follows the landmarks as one more variable. No mean product is over 17 squared.
    numeric::GramSums sums(count + 1);
    Buffer<double> block((count + 1) * kBlockRows);
    for_each_block(examples.rows.size(), [&](RowRange range) {
      const std::vector<std::size_t> rows = rows_of_block(range, &examples.rows);
      if (rows.empty()) return;
      kernel.compare(kernel.scaled_rows(examples.design, rows), rows.size(), squares, block.data());
      const MatrixView<double> values{block.data(), count + 1, rows.size()};
      for (std::size_t i = 0; i < rows.size(); ++i) {
        values(count, i) = (examples.label()[rows[i]] - mean) / unit;
        for (std::size_t k = 0; examples.weights && k <= count; ++k)
          values(k, i) *= std::sqrt((*examples.weights)[rows[i]]);
      }
      sums.add(values.read_only(), 1 / total_weight);
    });
    comm.sum(sums.words());

    numeric::Square among_landmarks(count);
    kernel.compare(kernel.landmarks, count, squares, among_landmarks.values.data());
    std::vector<double> cross(count);
    const numeric::Square upper = numeric::shifted_cholesky(count, [&](std::size_t k, std::span<double> row) {
      // Landmarks that nearly equal each other would otherwise get huge coefficients.
      constexpr double kJitter = 1e-10;
      sums.read_row(k, row);
      sums.read_row(k, {&cross[k], 1}, count - k);
      numeric::add_scaled(row, settings_.penalty, among_landmarks.row(k).subspan(k));
      row[0] += kJitter;
    });
    std::vector<double> coefficients = numeric::solve(upper, numeric::solve_transposed(upper, cross));
    for (double& coefficient : coefficients) coefficient *= unit;
    return coefficients;
  }

  KernelSettings settings_;
};

}  // namespace
}  // namespace wearcast::blend

namespace wearcast {

Family kernel_family() {
  return {.name = "kernel",
          .summary = "kernel ridge regression",
          .make = make_learner<blend::KernelLearner>,
          .default_grid = {"kernel-gamma=0.25,1,4", "kernel-penalty=0.00001,0.001"},
          .encoding = Encoding::indicators,
          .only_task = Task::regression,
          .is_default = false};
}

}  // namespace wearcast
