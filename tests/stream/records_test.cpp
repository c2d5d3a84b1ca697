#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "stream/scoring.hpp"
#include "support/catch.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::test {
namespace {

using namespace stream;
using nlohmann::json;

TEST_CASE("records are JSON just where another parser says so, and every answer is JSON") {
  const Pipeline pipeline = sum_of({"load"});
  Scoring run(pipeline);
  const std::string whole =
      R"( {"a":[1,-2.5e+3,{"b":null},[],{}],"tool":"x\u00e9\ud83d\udd27\"\\","load":-10.25E-1,"c":"\t\/","d":true} )";
  const std::string letters = "{}[]\",:\\u019-+.eEtfn \t\x01";
  std::mt19937 draw(1);
  int scored = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text = whole;
    const std::size_t at = 2 + draw() % (text.size() - 2);
    text.replace(at, draw() % 3, draw() % 2, letters[draw() % letters.size()]);
    CAPTURE(text);
    const json answer = json::parse(run.answer(text));
    const json record = json::parse(text, nullptr, false);
    if (record.is_discarded()) {
      // Half a surrogate pair matters only in a column that is used.
      if (text.find(R"(\ud83d\udd27)") != std::string::npos) REQUIRE(answer.contains("rejected"));
    } else if (record.contains("load") && record.contains("tool")) {
      REQUIRE(answer.at("prediction") == record["load"]);
      const std::string tool = record["tool"];
      REQUIRE(answer.at("tool") == std::string(io::trim(tool)));
      ++scored;
    }
  }
  CHECK(scored > 2000);
}

TEST_CASE("any bytes get one answer that is JSON") {
  const Pipeline pipeline = sum_of({"cumsum(load)"});
  Scoring run(pipeline, {.columns = {"tool", "time", "load"}});
  std::mt19937 draw(2);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = fmt::format("\"t{}\",0,5.5", trial);
    text[draw() % text.size()] = static_cast<char>(11 + draw() % 255 % 254);
    CAPTURE(text);
    run.messages.clear();
    run.take(text);
    run.scorer.flush();
    REQUIRE(!run.messages.empty());
    for (const std::string& message : run.messages) REQUIRE(json::accept(message));
  }
}

TEST_CASE("a mark that could separate thousands waits for one that cannot") {
  const Pipeline pipeline = sum_of({"load"});
  Scoring run(pipeline);
  CHECK_THAT(run.answer("tool;load\n1;1,500"), mentions("--decimal"));
  CHECK_THAT(run.answer("1;2,5"), mentions(R"("prediction":2.5,)"));
  CHECK_THAT(run.answer("1;1,500"), mentions(R"("prediction":1.5,)"));
  CHECK_THAT(run.answer("1;1.500"), mentions("unreadable"));
  Scoring told(pipeline, {.reading = {.decimal_mark = ','}});
  CHECK_THAT(told.answer("tool;load\n1;1,500"), mentions(R"("prediction":1.5,)"));
}

TEST_CASE("named marks are gaps, and a record with a column's name in it is no header") {
  const Pipeline pipeline = sum_of({"load"});
  Scoring run(pipeline, {.reading = {.missing = {"ERR", "-999"}}});
  for (const char* record : {"tool,load\n1,err", "1,-999.0", R"({"load":-999})"})
    CHECK_THAT(run.answer(record), mentions(R"("prediction":0,"flags":["missing:load"])"));
  CHECK_THAT(run.answer("load,2,3"), mentions("unreadable"));
  CHECK_THAT(run.answer("1,2"), mentions(R"("prediction":2,)"));
}

TEST_CASE("a tool whose records are in two partitions is not passed off as whole") {
  const Pipeline pipeline = sum_of({"cumsum(load)"});
  Scoring run(pipeline);
  run.take(record_of(1, 0, 1));
  run.scorer.take({1, 0}, "", record_of(1, 1, 1));
  CHECK_THAT(run.answer(record_of(1, 2, 1)), mentions(R"("partial_history":true)"));
  CHECK_THAT(run.notes.at(0), mentions("Key the records by tool"));
}

TEST_CASE("lines are scored in-process, whether they come at once or byte by byte") {
  const Pipeline pipeline = sum_of({"cumsum(load)"});
  const ScoringOptions options{.reading = {.skip = 1}, .alerts = {.above = 4}};
  const std::string text = "exported today\ntool,time,load\r\n1,0,x\r\n1,0,2\r" + record_of(1, 1, 3);
  const std::vector<std::string> messages = score_text(pipeline, options, text);
  REQUIRE(messages.size() == 3);
  CHECK(json::parse(messages[0]).at("line") == 3);
  CHECK(json::parse(messages[1]).at("prediction") == 2);
  CHECK(json::parse(messages[2]).at("alerts").at(0).at("alert_id") == "above:4:1");

  std::string_view rest = text;
  std::vector<std::string> piped;
  const Pipe pipe{.read = [&]() -> std::optional<std::string_view> {
                    if (rest.empty()) return std::nullopt;
                    return std::exchange(rest, rest.substr(1)).substr(0, 1);
                  },
                  .write = [&](MessageKind /*kind*/, std::string_view /*key*/,
                               std::string_view line) { piped.emplace_back(line); }};
  score_pipe(pipeline, options, pipe);
  CHECK(piped == messages);
  rest = "tool,time,lod\n";
  CHECK_THROWS_WITH(score_pipe(pipeline, {}, pipe), mentions("The input, line 1: The header has no column"));
}

TEST_CASE("the tools that are held and remembered are bounded") {
  ToolCache tools(10);
  const std::size_t count = ToolCache::kLeastRemembered + 15;
  for (std::size_t tool = 0; tool < count; ++tool) {
    tools.touch(std::to_string(tool));
    tools.trim();
  }
  CHECK(tools.size() == 10);
  CHECK(tools.find("4") == nullptr);
  CHECK(tools.find("5")->dropped);
}

}  // namespace
}  // namespace wearcast::test
