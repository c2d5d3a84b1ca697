// The file in data/ stands for the states in users' topics. Add one for a new format; never change it.

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include "state/state_log.hpp"
#include "stream/scoring.hpp"
#include "support/catch.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::test {
namespace {

using namespace stream;

std::optional<RestoredChain> read_back(const std::vector<StateMessage>& topic,
                                       const std::string& owner = "g/in/0") {
  StateLogReader reader(owner);
  for (const StateMessage& message : topic) reader.read(message.key, message.value);
  return reader.best();
}

/// As compaction leaves it.
std::vector<StateMessage> compacted(const std::vector<StateMessage>& topic) {
  std::map<std::string, const StateMessage*> latest;
  for (const StateMessage& message : topic) latest[message.key] = &message;
  std::vector<StateMessage> kept;
  std::ranges::copy_if(topic, std::back_inserter(kept),
                       [&](const StateMessage& message) { return latest[message.key] == &message; });
  return kept;
}

/// With repeats, late records, new lives, wild times, stuck sensors, rubbish, and a header halfway.
std::vector<std::string> unruly_records(std::mt19937& draw) {
  std::vector<std::string> records;
  std::map<int, double> times;
  for (int i = 0; i < 1500; ++i) {
    const int tool = static_cast<int>(draw() % 20 == 0 ? draw() % 9 : draw() % 3);
    double& next = times[tool];
    const auto event = draw() % 400;
    if (event < 3) next = 0;
    const double time = event == 3 ? 1e4 : event < 20 ? next - 3 : next++;
    const auto load = static_cast<double>(tool == 1 && i % 300 < 200 ? 4 : draw() % 16);
    records.push_back(i > 700 && i % 2 == 0 ? fmt::format("{};{};{},5", time, tool, load)
                                            : record_of(tool, time, load));
    if (event > 390) records.push_back(event > 395 ? "?" : records.back());
    if (i == 700) records.emplace_back("time;tool;load");
  }
  return records;
}

/// The members of a model file that take `slope` times the time off the load, for times up to 100.
std::string adjustment_by_time(double slope) {
  return fmt::format(R"("conditions":["time"],"adjustment":{{
      "settings":[{{"column":"time","clusters":[-1,1],"continuous":true}}],
      "factors":[{{"settings":[0],"combinations":[0],"ranges":[[0,100]]}}],"degree":1,"level_degree":0,"knots":false,
      "signals":[{{"signal":"load","mean":0,"level":[0,{}],"spread":[1],"tolerance":0}}]}},)",
                     slope);
}

TEST_CASE("windows of adjusted values are kept only under the same adjustment") {
  const Pipeline first = sum_of({"cumsum(load)"}, adjustment_by_time(1));
  Scoring before(first);
  before.take(record_of(1, 2, 7));
  const std::vector saved{before.scorer.save(0, true)};
  for (const auto& [slope, expected] : {std::pair(1, R"("prediction":11,)"), {2, R"("prediction":3,)"}}) {
    const Pipeline second = sum_of({"cumsum(load)"}, adjustment_by_time(slope));
    Scoring after(second);
    after.scorer.restore(0, saved);
    CHECK_THAT(after.answer(record_of(1, 3, 9)), mentions(expected));
  }
}

TEST_CASE("crashes at any point, however records are batched, give the messages of an unbroken run") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U, 5U, 6U);
  CAPTURE(seed);
  std::mt19937 draw(seed);
  const Pipeline pipeline =
      sum_of({"roll_sd(drift(load, 3), 4)", "lag(load, 2)", "ewm(load, 3)",
              "roll_median(drift_ratio(when(load, load > 3), 6, 2), 5)", "I(age()/100)"},
             (seed % 2 == 0 ? R"("resample":1.5,)" : "") + (seed % 3 == 0 ? adjustment_by_time(0.01) : ""));
  const ScoringOptions options{.alerts = {.above = 20}, .most_tools = 5};
  const std::vector<std::string> records = unruly_records(draw);
  Scoring unbroken(pipeline, options);
  for (const std::string& record : records) unbroken.take(record);
  unbroken.scorer.flush();

  std::vector<std::string> confirmed;
  std::vector<StateMessage> topic;
  for (std::size_t next = 0; next < records.size();) {
    Scoring run(pipeline, options);
    const RestoredChain chain = read_back(seed > 3 ? compacted(topic) : topic).value_or(RestoredChain());
    run.scorer.restore(0, chain.saved);
    StateLogWriter log("g/in/0", chain.generation);
    for (auto at = static_cast<std::size_t>(run.scorer.state_of(0).next_offset.value_or(0));
         at < records.size() && draw() % 40 != 0;) {
      run.take(records[at++]);
      if (draw() % 3 == 0) run.scorer.flush();
      if (draw() % 4 != 0 && at < records.size()) continue;
      const bool all = log.wants_all();
      std::ranges::move(log.write(run.scorer.save(0, all), all), std::back_inserter(topic));
      std::ranges::move(std::exchange(run.messages, {}), std::back_inserter(confirmed));
      next = at;
    }
  }
  std::ranges::sort(confirmed);
  std::ranges::sort(unbroken.messages);
  CHECK((confirmed == unbroken.messages));
  for (const char* sign : {"duplicate", "late", "unreadable", "above:20", "partial_history:", "stuck:load",
                           "out_of_range:load"}) {
    CAPTURE(sign);
    CHECK(std::ranges::any_of(
        confirmed, [&](const std::string& message) { return message.find(sign) != std::string::npos; }));
  }
}

TEST_CASE("a state of many messages counts only when it is whole") {
  StateLogWriter log("g/in/0", 0);
  const std::string large(700000, 'x');
  std::vector<StateMessage> topic = log.write("first", true);
  for (const bool all : {false, true}) std::ranges::move(log.write(large, all), std::back_inserter(topic));
  REQUIRE(topic.size() == 7);
  const auto saved_in = [](const std::vector<StateMessage>& messages) {
    return read_back(messages).value_or(RestoredChain()).saved;
  };
  using Saved = std::vector<std::string>;
  CHECK((saved_in({topic.begin(), topic.begin() + 3}) == Saved{"first"}));
  CHECK((saved_in({topic.begin(), topic.begin() + 6}) == Saved{"first", large}));
  CHECK((saved_in(topic) == Saved{large}));
  CHECK(saved_in({topic.begin() + 1, topic.begin() + 6}).empty());
  CHECK(!read_back(topic, "g/in"));
  topic[5].value[1000] = 'y';
  CHECK((saved_in(topic) == Saved{"first", large}));
}

TEST_CASE("a scorer that has lost its partition and writes on does not mix into the new owner's state") {
  StateLogWriter old_owner("g/in/0", 0);
  StateLogWriter new_owner("g/in/0", 1);
  std::vector<StateMessage> topic{old_owner.write("a", true)[0], new_owner.write("A", true)[0],
                                  old_owner.write("b", true)[0], old_owner.write("c", false)[0],
                                  new_owner.write("B", false)[0]};
  CHECK(read_back(topic).value_or(RestoredChain()).saved == std::vector<std::string>{"A", "B"});
}

TEST_CASE("a state of either format is taken up, and only as far as the model is the same") {
  // Tool 7 had the loads 1, 2 and 6 at the times 0, 1 and 2, and an alert above 10.
  const std::string version = GENERATE("1", "2");
  StateMessage message{"g/in/0/1/0", read_file(WEARCAST_TESTS_DIR "/stream/data/state-v" + version + ".bin")};
  const std::vector<std::string> saved = read_back({message}).value_or(RestoredChain()).saved;
  const auto resume = [&](const Pipeline& pipeline) {
    Scoring run(pipeline, {.alerts = {.above = 10}});
    run.scorer.restore(0, saved);
    run.answer(record_of(7, 3, 4));
    return run.messages;
  };
  CHECK(
      resume(sum_of({"roll_mean(load, 3)", "cumsum(load)", "lag(load)"})) ==
      std::vector<std::string>{
          R"({"tool":7,"time":3,"prediction":23,"partial_history":false,"flags":[],"partition":0,"offset":3})"});
  CHECK_THAT(resume(sum_of({"roll_max(load, 3)", "cumsum(load)", "lag(load)"})).back(),
             mentions(R"("prediction":8,"partial_history":true)"));
  message.value.replace(message.value.find(version), 1, "3");
  CHECK_THROWS_WITH(read_back({message}), mentions("Use a newer wearcast"));
}

TEST_CASE("a state is still written with the bytes of format 2") {
  const Pipeline pipeline = sum_of({"roll_mean(load, 3)", "cumsum(load)", "lag(load)"});
  Scoring run(pipeline, {.alerts = {.above = 10}});
  for (const std::string& record : {record_of(7, 0, 1), record_of(7, 1, 2), record_of(7, 2, 6)})
    run.take(record);
  const StateMessage stored{"g/in/0/1/0", read_file(WEARCAST_TESTS_DIR "/stream/data/state-v2.bin")};
  CHECK((read_back({stored}).value_or(RestoredChain()).saved == std::vector{run.scorer.save(0, true)}));
}

TEST_CASE("a damaged state is refused or harmless") {
  const Pipeline pipeline = sum_of({"roll_slope(load, 3)", "lag(load, 2)"}, R"("resample":1,)");
  Scoring first(pipeline);
  for (const double time : {0, 1, 2, 3, 0})
    first.take(record_of(7, time, static_cast<double>(first.messages.size()) + time / 2 + 1));
  const std::string saved = first.scorer.save(0, true);
  Scoring run(pipeline);
  std::size_t refused = 0;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    std::string damaged = saved;
    damaged[at] = static_cast<char>(damaged[at] ^ 0x41);
    try {
      run.scorer.restore(0, {&damaged, 1});
      CHECK_THAT(run.answer(record_of(7, 4, 1)), mentions("\"partition\":0"));
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

}  // namespace
}  // namespace wearcast::test
