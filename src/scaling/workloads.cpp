#include "wearcast/scaling/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/grid.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast {
namespace {

constexpr std::size_t kFeatures = 9;
constexpr std::int64_t kTools = 40;

std::string rounded(double count) { return std::to_string(std::max(1L, std::lround(count))); }

std::string train(const Communicator& comm, const Dataset& data, const char* family,
                  const FixedParameters& fixed) {
  const Pipeline pipeline =
      fit_pipeline(comm, data, data.labels.present, make_candidate(family_named(family), fixed));
  return comm.is_root() ? model_text(pipeline) : "";
}

std::string tune(const Communicator& comm, const Dataset& data, double share) {
  const Family* const family = &family_named("gbt");
  const std::vector<std::string> axes{
      "max-depth=4,6,8",
      fmt::format("num-trees={},{},{}", rounded(25 * share), rounded(50 * share), rounded(100 * share))};
  const Split split = make_split(comm, data, {.test_fraction = 0});
  const Study study = run_study(comm, data, split, expand_grid({&family, 1}, {}, axes));
  return comm.is_root() ? to_text(study_results(study, data, split)) + study.families.front().model : "";
}

/// An epoch has 128 batches, so that in weak scaling a batch grows with the ranks.
BenchWorkload network(const char* family, const char* hidden_size, const char* layers, double epochs) {
  return {.name = family,
          .row_share = 1.0 / 32,
          .is_network = true,
          .run = [=](const Communicator& comm, const Dataset& data, double share) {
            const std::int64_t batch = std::clamp<std::int64_t>(data.table.share.total_rows / 128, 32, 65536);
            return train(comm, data, family,
                         {{"lookback", "30"},
                          {"hidden-size", hidden_size},
                          {"layers", layers},
                          {"epochs", rounded(epochs * share)},
                          {"batch-size", std::to_string(batch)},
                          {"early-stopping-rounds", "0"}});
          }};
}

}  // namespace

std::span<const BenchWorkload> workloads() {
  static const std::vector<BenchWorkload> all{
      {.name = "boosting",
       .run =
           [](const Communicator& comm, const Dataset& data, double share) {
             return train(comm, data, "gbt", {{"max-depth", "6"}, {"num-trees", rounded(100 * share)}});
           }},
      {.name = "forest",
       .run =
           [](const Communicator& comm, const Dataset& data, double share) {
             return train(comm, data, "forest", {{"max-depth", "10"}, {"num-trees", rounded(50 * share)}});
           }},
      {.name = "aft",
       .has_events = true,
       .run = [](const Communicator& comm, const Dataset& data,
                 double /*share*/) { return train(comm, data, "aft", {}); }},
      {.name = "tune", .row_share = 0.125, .run = tune},
      network("mlp", "64", "2", 20),
      network("gru", "32", "1", 3),
      network("lstm", "64", "1", 1),
      network("tcn", "32", "3", 3)};
  return all;
}

Table generate_rows(const Share& share, const BenchWorkload& workload) {
  Table table{.share = share, .files = {{"generated rows"}}};
  for (std::size_t j = 1; j <= kFeatures; ++j) table.columns.push_back({fmt::format("x{}", j)});
  table.columns.insert(table.columns.end(), {{"y"}, {"failed"}, {"tool"}});
  for (Column& column : table.columns) column.values.resize(share.rows);

  const Random random(1, Purpose::benchmark);
  for (std::size_t row = 0; row < share.rows; ++row) {
    const std::int64_t identity = share.first_row + static_cast<std::int64_t>(row);
    std::array<double, kFeatures + 3> x{};
    for (std::size_t j = 0; j < x.size(); j += 4) {
      const auto words = random.words(j, static_cast<std::uint64_t>(identity));
      for (std::size_t i = 0; i < 4; ++i) x[j + i] = (words[i] + 0.5) * 0x1p-32;
    }
    // Friedman's first problem with a parabola for its sine, as the scale of a Weibull life of shape 16.
    const double product = x[0] * x[1];
    const double scale = 10 + 40 * product * (1 - product) + 20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] +
                         5 * x[4] + x[5] + x[6] - x[7] - x[8];
    const double life = scale * portable_exp(portable_log(-portable_log(x[kFeatures])) / 16);
    const double watched = 90 * x[kFeatures + 1];
    const std::int64_t tool = identity * kTools / share.total_rows;
    x[kFeatures] = std::min(life, workload.has_events ? watched : life);
    x[kFeatures + 1] = life <= watched ? 1 : 0;
    x[kFeatures + 2] = static_cast<double>(tool);
    for (std::size_t j = 0; j < x.size(); ++j) table.columns[j].values[row] = x[j];
  }
  if (workload.is_network) table.columns.push_back({derived::kLifeNumber, table.columns.back().values});
  return table;
}

Problem generated_problem(const BenchWorkload& workload) {
  Problem problem{.formula = "y ~ .",
                  .terms = {.label = {.name = "y"}},
                  .roles = {{"tool"}, "", workload.has_events ? "failed" : ""},
                  .has_windows = workload.is_network};
  for (std::size_t j = 1; j <= kFeatures; ++j)
    problem.terms.features.push_back({.name = fmt::format("x{}", j)});
  return problem;
}

}  // namespace wearcast
