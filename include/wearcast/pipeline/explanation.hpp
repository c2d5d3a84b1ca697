#pragma once

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Each row's contributions by input column. They add up to the model's own output, on the scale of its link,
/// and before any bounds, filter or measurement.
struct Explanation {
  Buffer<double> base;
  /// By `Explainer::inputs`.
  std::vector<Buffer<double>> contributions;
  /// The largest standard error among a row's contributions. Not set if they are exact.
  std::optional<Buffer<double>> errors;
  /// The model's output that each row's contributions are of.
  Buffer<double> outputs;
};

class Explainer {
 public:
  /// Refers to `pipeline`, which `is_explainable`. Without an `output`, it explains the first, or with over
  /// two classes each row's likeliest.
  explicit Explainer(const Pipeline& pipeline, std::size_t samples = ContributionRequest().samples,
                     std::optional<std::size_t> output = {});
  static bool is_explainable(const Pipeline& pipeline);
  /// By output of the model, the column of `predict` that has it.
  static std::vector<std::string> output_names(const Pipeline& pipeline);

  OutputScale scale() const;
  /// The columns behind the features. A term of no column, such as `age()`, stands for itself.
  const std::vector<std::string>& inputs() const { return inputs_; }
  /// The features before any normalizer or principal components, and the positions of those of one input
  /// alone.
  Design plain_features(const Table& table) const { return plain_.apply(table); }
  std::vector<std::size_t> features_of(std::size_t input) const;

  /// For a model without windows. The table has its history terms.
  Explanation explain(const Table& table) const;
  Explanation explain_windows(const Design& design) const;

 private:
  Explanation explain(const Model& model, const Design& design) const;

  const Pipeline& pipeline_;
  FeatureMap plain_;
  std::optional<std::size_t> output_;
  std::vector<std::string> inputs_;
  ContributionRequest request_;
  /// By group of features, the inputs that share its contribution equally.
  std::vector<std::vector<std::size_t>> inputs_of_groups_;
};

}  // namespace wearcast
