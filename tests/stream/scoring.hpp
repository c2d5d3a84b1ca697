#pragma once

#include "scorer.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::test {

/// A linear model with a coefficient of 1 for each term, so that its predictions can be worked out by hand.
inline Pipeline sum_of(const std::vector<std::string>& terms, const std::string& more = "") {
  std::string listed;
  std::string ones;
  for (const std::string& term : terms) {
    listed += fmt::format(R"({}{{"term":"{}","fill":[0],"offset":[0],"factor":[1]}})",
                          listed.empty() ? "" : ",", term);
    ones += ones.empty() ? "1" : ",1";
  }
  return parse_model(
      fmt::format(
          R"({{"format":"wearcast model","format_version":1,"model":"linear","task":"regression","formula":"",
        "label":"life","group":["tool"],"order":"time","latest_start":5,{}"dot_took":[],"dot_left_out":[],
        "text_columns":[],"notes":[],
        "parameters":{{}},"training_rows":1,"terms":[{}],"intercept":0,"coefficients":[{}],"left_out":[],
        "converged":true,"iterations":1,"inputs":[{{"column":"load","least":0,"most":9,"gaps":0,"longest_run":2}}]}})",
          more, listed, ones),
      "sum.json");
}

/// A scorer of partition 0, with all that it has published.
struct Scoring {
  std::vector<std::string> messages;
  std::vector<std::string> notes;
  stream::Scorer scorer;

  explicit Scoring(const Pipeline& pipeline, const stream::ScoringOptions& options = {})
      : scorer(pipeline, options,
               [this](stream::MessageKind /*kind*/, std::string_view /*key*/, std::string_view json) {
                 messages.emplace_back(json);
               },
               {.warn = [this](const Warning& warning) { notes.push_back(warning.text); }}) {}

  void take(std::string_view record) {
    scorer.take({0, scorer.state_of(0).next_offset.value_or(0)}, "", record);
  }
  const std::string& answer(std::string_view record) {
    take(record);
    scorer.flush();
    return messages.back();
  }
};

inline std::string record_of(int tool, double time, double load) {
  return fmt::format(R"({{"tool":{},"time":{},"load":{}}})", tool, time, load);
}

}  // namespace wearcast::test
