#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast {
namespace {

using Texts = std::vector<std::string>;

void require(bool holds, std::string_view problem) {
  if (!holds) throw input_error("{}", problem);
}

const Json& list_at(const Json& json, const char* key, std::optional<std::size_t> size = {}) {
  const Json& list = json.at(key);
  if (!list.is_array() || (size && list.size() != *size))
    throw input_error("\"{}\" is not a list of the right length", key);
  return list;
}

std::int64_t integer_in(const Json& json, std::int64_t least, std::int64_t end, std::string_view what) {
  if (!json.is_number_integer() || json.get<std::int64_t>() < least || json.get<std::int64_t>() >= end) {
    throw input_error("{} is out of range", what);
  }
  return json.get<std::int64_t>();
}

std::int64_t count_of(const Json& json) {
  return integer_in(json, 0, std::numeric_limits<std::int64_t>::max(), "a count");
}

std::string optional_name(const Json& json) { return json.is_null() ? "" : json.get<std::string>(); }

Problem read_problem(const Json& json) {
  return {.formula = json.at("formula").get<std::string>(),
          .terms = {.label = parse_expression(json.at("label").get<std::string>()),
                    .dot_took = json.at("dot_took").get<Texts>(),
                    .dot_left_out = json.at("dot_left_out").get<Texts>()},
          .roles = {json.at("group").get<Texts>(), optional_name(json.at("order")),
                    optional_name(json.at("event"))}};
}

Candidate read_candidate(const Json& json) {
  const Family& family = family_named(json.at("model").get<std::string>());
  Candidate candidate{&family, Parameters(family.parameters)};
  require(json.at("parameters").is_object(), "its parameters have no names");
  for (const auto& entry : json.at("parameters").items()) {
    const Parameter* parameter = family.parameter(entry.key());
    require(parameter != nullptr && entry.value().is_primitive(),
            "it has a parameter that its model does not");
    const Json& value = entry.value();
    candidate.parameters.set(entry.key(),
                             parameter->parse(value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return candidate;
}

FittedTerm read_term(const Json& json, Encoding encoding) {
  FittedTerm term{.expression = parse_expression(json.at("term").get<std::string>()),
                  .is_text = json.contains("levels")};
  if (term.is_text) term.levels = json.at("levels").get<Texts>();
  require(!term.is_text || term.expression.is_column(), "a computed term has levels");
  require(std::ranges::adjacent_find(term.levels, std::greater_equal()) == term.levels.end(),
          "levels are out of order");
  require(term.levels.size() <= (encoding == Encoding::categories ? kMostCategories : kMostIndicatorLevels),
          "a term has too many levels");

  const std::size_t count = term.feature_count(encoding);
  const Json& fills = list_at(json, "fill", count);
  const Json& offsets = list_at(json, "offset", count);
  const Json& factors = list_at(json, "factor", count);
  for (std::size_t i = 0; i < count; ++i) {
    const bool keeps_gaps = encoding == Encoding::categories;
    require(!keeps_gaps || fills[i].is_null(), "it fills gaps, which trees keep");
    term.steps.push_back(
        {keeps_gaps ? kMissing : fills[i].get<double>(), offsets[i].get<double>(), factors[i].get<double>()});
  }
  return term;
}

Tree read_tree(const Json& json, const std::vector<Feature>& features) {
  constexpr std::size_t kDeepest = 30;
  const Json& feature_of = list_at(json, "feature");
  const std::size_t size = feature_of.size();
  const Json& values = list_at(json, "value", size);
  const Json& missing_left = list_at(json, "missing_left", size);
  const Json& rows = list_at(json, "rows", size);

  Tree tree;
  tree.nodes.reserve(size);
  std::vector<std::uint8_t> depths{0};
  for (std::size_t i = 0; i < size; ++i) {
    require(i < depths.size() && depths[i] <= kDeepest, "a tree's nodes do not form a tree");
    Node& node = tree.nodes.emplace_back(
        Node{.feature = static_cast<std::int32_t>(
                 integer_in(feature_of[i], -1, std::ssize(features), "a split's feature")),
             .value = values[i].get<double>(),
             .missing_left = integer_in(missing_left[i], 0, 2, "a split's direction") == 1,
             .rows = count_of(rows[i])});
    if (node.is_leaf()) continue;
    node.left = static_cast<std::uint32_t>(depths.size());
    depths.insert(depths.end(), 2, static_cast<std::uint8_t>(depths[i] + 1));
    const std::size_t categories = features[static_cast<std::size_t>(node.feature)].categories;
    if (categories == 0) continue;
    node.categories = static_cast<std::int32_t>(tree.left_categories.size());
    const Json& members = list_at(json, "left_categories").at(tree.left_categories.size());
    require(members.is_array(), "a split's categories are not a list");
    CategorySet& set = tree.left_categories.emplace_back();
    for (const Json& member : members) {
      set.set(static_cast<std::size_t>(
          integer_in(member, 0, static_cast<std::int64_t>(categories), "a category")));
    }
  }
  require(depths.size() == size, "a tree's nodes do not form a tree");
  return tree;
}

Ensemble read_ensemble(const Json& json, const std::vector<Feature>& features, std::size_t trees) {
  Ensemble ensemble{.base = json.at("base").get<double>(),
                    .averaged = json.at("averaged").get<bool>(),
                    .gains = list_at(json, "gains", features.size()).get<std::vector<double>>()};
  for (const Json& tree : list_at(json, "trees", trees)) ensemble.trees.push_back(read_tree(tree, features));
  return ensemble;
}

LinearFit read_linear(const Json& json, const std::vector<Feature>& features, const Family& family) {
  LinearFit fit{.intercept = json.at("intercept").get<double>(),
                .coefficients = list_at(json, "coefficients", features.size()).get<std::vector<double>>(),
                .converged = json.at("converged").get<bool>(),
                .iterations = count_of(json.at("iterations")),
                .notes = json.at("notes").get<Texts>()};
  for (const Json& feature : list_at(json, "left_out")) {
    fit.left_out.push_back(
        static_cast<std::size_t>(integer_in(feature, 0, std::ssize(features), "a feature left out")));
  }
  if (family.models_lives) fit.scale = json.at("scale").get<double>();
  require(fit.scale.value_or(1) > 0, "its scale is not positive");
  return fit;
}

Pipeline read_pipeline(const Json& json) {
  Pipeline pipeline{.problem = read_problem(json),
                    .candidate = read_candidate(json),
                    .training_rows = count_of(json.at("training_rows"))};
  const Family& family = *pipeline.candidate.family;
  pipeline.features.encoding = family.encoding;
  for (const Json& term : list_at(json, "terms")) {
    pipeline.features.terms.push_back(read_term(term, family.encoding));
    pipeline.problem.terms.features.push_back(pipeline.features.terms.back().expression);
  }
  require(!pipeline.features.terms.empty(), "it has no terms");
  const std::vector<Feature> features = pipeline.features.features();
  if (pipeline.candidate.trees() > 0) {
    pipeline.learned = read_ensemble(json, features, pipeline.candidate.trees());
  } else {
    pipeline.learned = read_linear(json, features, family);
  }
  return pipeline;
}

/// Runs `read`, and puts the file's name before any complaint.
template <class Read>
auto naming_damage(const std::string& source, Read read) {
  std::string problem;
  try {
    return read();
  } catch (const Json::parse_error& error) {
    problem = fmt::format("it stops being JSON at byte {}", error.byte);
  } catch (const Json::exception& error) {
    problem = error.what();
    problem.erase(0, problem.find("] ") + 2);
  } catch (const Error& error) {
    problem = error.what();
  }
  throw input_error("{} is damaged, or is not a wearcast model: {}{}", source, problem,
                    problem.ends_with('.') ? "" : ".");
}

}  // namespace

Pipeline parse_model(const std::string& text, const std::string& source) {
  Json json;
  const std::int64_t version = naming_damage(source, [&] {
    // The parser copies an object's values as it grows, which would overflow the stack on deep ones.
    json = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
      require(depth < 16, "it is nested too deeply");
      return true;
    });
    require(json.contains("format") && json.at("format") == "wearcast model",
            "it lacks a model's \"format\"");
    return integer_in(json.at("format_version"), 1, std::numeric_limits<int>::max(), "its format_version");
  });
  if (version > kModelFormatVersion) {
    throw input_error("{} has format_version {}, and this wearcast reads up to {}. Use a newer wearcast.",
                      source, version, kModelFormatVersion);
  }
  return naming_damage(source, [&] { return read_pipeline(json); });
}

Pipeline load_model(const Communicator& comm, std::filesystem::path path) {
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) path /= "model.json";
  return parse_model(broadcast_file(comm, path), path.string());
}

}  // namespace wearcast
