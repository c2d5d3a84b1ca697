#include "problem.hpp"

#include <algorithm>
#include <array>

#include "built_in.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

const Random draws(7, Purpose::sensor_noise);

/// The labels hold the linear predictor.
Problem noiseless_problem(std::size_t rows, std::size_t features) {
  Problem problem{.labels = Values(rows, 3)};
  for (std::size_t j = 0; j < features; ++j) {
    problem.features.push_back(normals(rows, j));
    for (std::size_t row = 0; row < rows; ++row) {
      problem.labels[row] += problem.features[j][row] / static_cast<double>(j + 1);
    }
  }
  return problem;
}

/// Calls `fit` with this rank's share of the problem.
auto with_examples(const Problem& problem, const Communicator& comm, auto fit) {
  const std::size_t count = problem.labels.size();
  const RowMask rows = share_of(problem.mask.empty() ? RowMask(count, 1) : problem.mask, comm);
  const Design design = problem.design(comm);
  const Values labels = share_of(problem.labels, comm);
  const Values weights = share_of(problem.weights, comm);
  const RowMask failed = share_of(problem.failed, comm);
  // Rows take turns in short runs, so that every tool is on several ranks. The last tool has no rows.
  Buffer<double> tool_of_row(count);
  for (std::size_t row = 0; row < count; ++row) tool_of_row[row] = static_cast<double>(row / 70 % 5);
  const Column tools{.values = share_of(tool_of_row, comm), .levels = {"a", "b", "c", "d", "e", "f"}};
  return fit(Examples{.design = design,
                      .labels = {labels},
                      .rows = rows,
                      .weights = problem.weights.empty() ? OptionalColumn() : weights,
                      .classes = problem.classes,
                      .failed = &failed,
                      .tools = &tools,
                      .has_groups = true});
}

}  // namespace

Design Problem::design(const Communicator& comm) const {
  Design result{.share = Share::of(static_cast<std::int64_t>(labels.size()), comm)};
  for (const Values& values : features) {
    result.features.push_back({.name = "x" + std::to_string(result.features.size()),
                               .source = std::span(values).subspan(
                                   static_cast<std::size_t>(result.share.first_row), result.share.rows)});
  }
  for (Feature feature : indicators) {
    for (std::span<const double>* column : {&feature.source, &feature.times}) {
      // As in a table, a share without rows has no address.
      *column = column->empty() || result.share.rows == 0
                    ? std::span<const double>()
                    : column->subspan(static_cast<std::size_t>(result.share.first_row), result.share.rows);
    }
    feature.name = "x" + std::to_string(result.features.size());
    result.features.push_back(std::move(feature));
  }
  return result;
}

linear::LinearSettings& Problem::shared() {
  return std::visit([](linear::LinearSettings& own) -> linear::LinearSettings& { return own; }, settings);
}

WarnedFit Problem::fit(const Communicator& comm, const Observer& observer) const {
  Warnings warnings;
  const FitOptions options{.summarize = true, .observer = observer, .warn = [&](const Warning& warning) {
                             warnings.push_back(warning);
                           }};
  LinearFit fit = with_examples(*this, comm, [&](const Examples& examples) {
    if (const auto* own = std::get_if<GaussianSettings>(&settings))
      return fit_gaussian(comm, examples, *own, options);
    if (const auto* own = std::get_if<linear::LogisticSettings>(&settings))
      return fit_logistic(comm, examples, *own, options);
    if (const auto* own = std::get_if<AftSettings>(&settings)) return fit_aft(comm, examples, *own, options);
    GlmSettings glm = std::get<GlmSettings>(settings);
    glm.settle(classes > 0);
    return fit_glm(comm, examples, glm, options);
  });
  return {std::move(fit), std::move(warnings)};
}

std::unique_ptr<Model> Problem::model(const Communicator& comm) const {
  std::vector<Parameter> values;
  std::visit([&](auto own) { own.bind(ParameterBinder::listing(values)); }, settings);
  const std::array makers{linear_family, glm_family, logistic_family, aft_family};
  const std::unique_ptr<Learner> learner = makers[settings.index()]().make();
  learner->bind(ParameterBinder::reading(Parameters(values)));
  learner->settle({.classes = classes});
  return with_examples(*this, comm,
                       [&](const Examples& examples) { return learner->fit(comm, examples, {}); });
}

GlmSettings glm_settings(std::string_view family, std::string_view link) {
  return settings_of<GlmSettings>(
      Parameters().set("family", std::string(family)).set("link", std::string(link)));
}

Values normals(std::size_t rows, std::uint64_t stream) {
  return generate(rows, [&](std::size_t row) { return draws.normal(stream, row); });
}

Problem gaussian_problem(std::size_t rows, std::size_t features) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) problem.labels[row] += 0.5 * draws.normal(10000, row);
  return problem;
}

Problem aft_problem(std::size_t rows, std::size_t features) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) {
    const double life = problem.labels[row] + 0.5 * portable_log(-portable_log(draws.uniform(10000, row)));
    const double retirement = 3.4 + draws.normal(10001, row);
    problem.labels[row] = portable_exp(std::min(life, retirement));
    problem.failed.push_back(life <= retirement);
  }
  problem.settings = AftSettings();
  return problem;
}

Problem poisson_problem(std::size_t rows, std::size_t features) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) {
    // The events of a Poisson process within one unit of time.
    double time = portable_exp(problem.labels[row]);
    std::uint64_t events = 0;
    while ((time += portable_log(draws.uniform(20000 + events, row))) > 0) ++events;
    problem.labels[row] = static_cast<double>(events);
  }
  problem.settings = glm_settings("poisson");
  return problem;
}

Problem logistic_problem(std::size_t rows, std::size_t features, std::size_t classes) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) {
    const double score = problem.labels[row] - 2 + 1.5 * draws.normal(10000, row);
    problem.labels[row] = std::clamp(std::floor(score), 0.0, static_cast<double>(classes - 1));
  }
  problem.settings = linear::LogisticSettings();
  problem.classes = classes;
  return problem;
}

Values estimates(const LinearFit& fit) {
  Values values;
  for (const linear::LinearPredictor& predictor : fit.predictors) {
    values.push_back(predictor.intercept);
    values.insert(values.end(), predictor.coefficients.begin(), predictor.coefficients.end());
  }
  if (fit.scale) values.push_back(*fit.scale);
  return values;
}

std::string all_notes(const WarnedFit& fit) {
  std::string text;
  for (const Warning& warning : fit.warnings) text += warning.text + "\n";
  return text;
}

void check_close(const Values& found, const Values& expected, double relative) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(i, found[i] / expected[i] - 1);
    CHECK_THAT(found[i], WithinRel(expected[i], relative));
  }
}

}  // namespace wearcast::test
