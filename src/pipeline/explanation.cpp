#include "wearcast/pipeline/explanation.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace wearcast {
namespace {

/// The test of a `when` only chooses rows, and a pivoted signal's reports are that signal.
void collect_inputs(const Expression& part, std::vector<std::string>& names) {
  if (part.is_call("when")) return collect_inputs(*part.argument("x"), names);
  for (const Expression& inner : part.arguments) collect_inputs(inner, names);
  if (!part.is_column()) return;
  const std::string suffix = reports_column("");
  names.push_back(part.name.substr(0, part.name.size() - (part.name.ends_with(suffix) ? suffix.size() : 0)));
}

/// A normalizer and principal components mix the inputs, so they count as a part of the model.
class MixingModel final : public Model {
 public:
  MixingModel(const Pipeline& pipeline, OutputScale scale) : pipeline_(pipeline), scale_(std::move(scale)) {}

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    Predictions predictions = prepared_(pipeline_.features.mix(design));
    std::ranges::transform(predictions[0], predictions[0].begin(), scale_.of_prediction);
    return predictions;
  }
  void save(Json& /*json*/) const override {}

 private:
  const Pipeline& pipeline_;
  OutputScale scale_;
  Predictor prepared_ = pipeline_.model->predictor({.features = pipeline_.features.features()});
};

Buffer<double> likeliest_outputs(const Predictions& chances) {
  Buffer<double> outputs(chances[0].size());
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    const auto likeliest =
        std::ranges::max_element(chances, {}, [&](const Buffer<double>& own) { return own[row]; });
    outputs[row] = static_cast<double>(likeliest - chances.begin());
  }
  return outputs;
}

}  // namespace

bool Explainer::is_explainable(const Pipeline& pipeline) {
  return pipeline.problem.task != Task::anomaly &&
         !(pipeline.problem.has_windows && pipeline.features.mixes_features());
}

std::vector<std::string> Explainer::output_names(const Pipeline& pipeline) {
  const std::size_t outputs = pipeline.problem.outputs();
  const std::vector<Column> columns = prediction_columns(pipeline, Predictions(outputs));
  std::vector<std::string> names;
  for (const Column& column : std::span(columns).last(outputs)) names.push_back(column.name);
  return names;
}

Explainer::Explainer(const Pipeline& pipeline, std::size_t samples, std::optional<std::size_t> output)
    : pipeline_(pipeline),
      plain_{pipeline.features.encoding, pipeline.features.terms, pipeline.features.offsets},
      output_(output),
      request_{.samples = samples} {
  std::map<std::string, std::size_t> positions;
  std::map<std::set<std::size_t>, std::size_t> groups;
  for (const FittedTerm& term : plain_.terms) {
    std::vector<std::string> names;
    collect_inputs(term.expression(), names);
    if (names.empty()) names.push_back(term.expression().to_string());
    std::set<std::size_t> own;
    for (const std::string& name : names) {
      const auto [entry, is_new] = positions.try_emplace(name, inputs_.size());
      if (is_new) inputs_.push_back(name);
      own.insert(entry->second);
    }
    const auto [group, is_new] = groups.try_emplace(own, groups.size());
    if (is_new) inputs_of_groups_.emplace_back(own.begin(), own.end());
    for (const FeatureSteps& steps : term.steps) {
      request_.groups.push_back(group->second);
      request_.typical.push_back((steps.fill - steps.offset) * steps.factor);
    }
  }
  request_.group_count = groups.size();
}

OutputScale Explainer::scale() const {
  const bool is_of_chances = pipeline_.features.mixes_features() && pipeline_.problem.class_count() > 2;
  return is_of_chances ? OutputScale() : pipeline_.model->contribution_scale();
}

std::vector<std::size_t> Explainer::features_of(std::size_t input) const {
  std::vector<std::size_t> features;
  for (std::size_t j = 0; j < request_.groups.size(); ++j) {
    if (inputs_of_groups_[request_.groups[j]] == std::vector{input}) features.push_back(j);
  }
  return features;
}

Explanation Explainer::explain(const Table& table) const {
  const Design design = plain_features(table);
  return pipeline_.features.mixes_features() ? explain(MixingModel(pipeline_, scale()), design)
                                             : explain(*pipeline_.model, design);
}

Explanation Explainer::explain_windows(const Design& design) const {
  return explain(*pipeline_.model, design);
}

Explanation Explainer::explain(const Model& model, const Design& design) const {
  const std::size_t rows = design.share.rows;
  const bool goes_by_row = !output_ && pipeline_.problem.class_count() > 2;
  Explanation all{Buffer<double>(rows, 0.0), std::vector(inputs_.size(), Buffer<double>(rows, 0.0))};
  all.outputs = goes_by_row ? likeliest_outputs(model.predict(design, nullptr))
                            : Buffer<double>(rows, static_cast<double>(output_.value_or(0)));
  std::set<double> outputs(all.outputs.begin(), all.outputs.end());
  // Even without rows, the model must tell whether it has errors.
  if (outputs.empty()) outputs.insert(0);
  ContributionRequest request = request_;
  for (const double output : outputs) {
    request.output = static_cast<std::size_t>(output);
    const Contributions found = model.contributions(design, request);
    const auto add = [&](Buffer<double>& sums, double share, const Buffer<double>& values) {
      for (std::size_t row = 0; row < rows; ++row)
        sums[row] += all.outputs[row] == output ? share * values[row] : 0;
    };
    add(all.base, 1, found.base);
    for (std::size_t group = 0; group < request.group_count; ++group) {
      for (const std::size_t input : inputs_of_groups_[group])
        add(all.contributions[input], 1 / static_cast<double>(inputs_of_groups_[group].size()),
            found.by_group[group]);
    }
    if (found.errors) add(all.errors ? *all.errors : all.errors.emplace(rows, 0.0), 1, *found.errors);
  }
  return all;
}

}  // namespace wearcast
