#include "messages.hpp"

#include <algorithm>

#include "json_text.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::stream {
namespace {

constexpr std::size_t kLongestQuote = 16384;

std::size_t alert_column(std::span<const Column> results, const Problem& problem, std::string on,
                         bool below) {
  std::vector<std::string> names;
  for (const Column& column : results) names.push_back(column.name);
  const bool has_classes = problem.class_count() > 0;
  if (on.empty() && problem.class_count() == 2) return 2;
  if (on.empty() && !has_classes) return 0;
  if (lower_case(on) == "interval") on = below ? "lower" : "upper";
  const auto position = find_name(names, on);
  if (position && (*position > 0 || !has_classes)) return *position;
  if (on == "lower" || on == "upper")
    throw input_error("--alert-on: the predictions have no interval. Train or tune with --interval 0.9.");
  throw input_error("--alert-on must name the column to watch, one of {}.{}",
                    list_names(std::span(names).subspan(has_classes ? 1 : 0)),
                    on.empty() ? "" : suggestion(names, on));
}

void append_place(std::string& json, Place place) {
  json += ",\"partition\":";
  json += std::to_string(place.partition);
  json += ",\"offset\":";
  json += std::to_string(place.offset);
}

/// Never in the middle of a character.
std::string_view shortened(std::string_view text, std::size_t length) {
  if (text.size() <= length) return text;
  for (int i = 0; i < 3 && (text[length] & 0xC0) == 0x80; ++i) --length;
  return text.substr(0, length);
}

}  // namespace

Messages::Messages(std::span<const Column> results, const Problem& problem, const AlertOptions& alerts,
                   bool has_history, Sink sink)
    : partial_rule_{"partial_history", R"("alert":"partial_history",)"},
      has_history_(has_history),
      sink_(std::move(sink)) {
  for (const Column& column : results) member_starts_.push_back(member_start(column.name));
  for (const bool below : {true, false}) {
    const std::optional<double> threshold = below ? alerts.below : alerts.above;
    if (!threshold) continue;
    const char* kind = below ? "below" : "above";
    Rule rule{fmt::format("{}:{}", kind, *threshold),
              fmt::format(R"("alert":"{}","threshold":{},"alert_on":)", kind, *threshold),
              alert_column(results, problem, alerts.on, below), *threshold, below};
    if (results[rule.column].name.starts_with("probability_") && (*threshold <= 0 || *threshold >= 1))
      throw input_error("--alert-{} {} goes by {}, so it must be between 0 and 1.", kind, *threshold,
                        results[rule.column].name);
    append_string(rule.members, results[rule.column].name);
    rule.members += ',';
    rules_.push_back(std::move(rule));
  }
}

std::vector<std::string> Messages::member_names(std::span<const Column> results) {
  std::vector<std::string> names{"partial_history", "flags",    "partition", "offset",   "alerts",
                                 "alert",           "alert_id", "alert_on",  "threshold"};
  for (const Column& column : results) names.push_back(column.name);
  return names;
}

void Messages::publish(const Waiting& waiting, std::span<const Column> results, std::size_t row) {
  json_.assign(1, '{');
  json_ += waiting.names;
  for (std::size_t i = 0; i < results.size(); ++i) {
    json_ += member_starts_[i];
    append_value(json_, results[i], results[i].values[row]);
    json_ += ',';
  }
  if (has_history_) {
    json_ += "\"partial_history\":";
    json_ += !waiting.partial ? "null," : *waiting.partial ? "true," : "false,";
  }
  json_ += "\"flags\":[";
  json_ += waiting.flags;
  json_ += ']';
  if (waiting.place.partition != Place::kPipe) append_place(json_, waiting.place);

  alerts_.clear();
  const bool partial = has_history_ && waiting.partial.value_or(false);
  if (partial) raise(partial_rule_, waiting);
  for (const Rule& rule : rules_) {
    const double value = results[rule.column].values[row];
    if (rule.below ? value < rule.threshold : value > rule.threshold) raise(rule, waiting);
  }
  if (!alerts_.empty()) json_ += ",\"alerts\":[" + alerts_ + ']';
  json_ += '}';
  ++counts_.predictions;
  counts_.flagged += waiting.flags.empty() ? 0 : 1;
  counts_.partial += partial ? 1 : 0;
  sink_(Output::prediction, waiting.tool->name, json_);
}

void Messages::raise(const Rule& rule, const Waiting& waiting) {
  Tool& tool = *waiting.tool;
  if (std::ranges::find(tool.raised, rule.name) != tool.raised.end()) return;
  tool.raised.push_back(rule.name);
  ++counts_.alerts;
  std::string alert = "{\"alert_id\":";
  // The count stands before the name, which could end in anything.
  append_string(alert, fmt::format("{}{}:{}", rule.name, tool.life > 1 ? fmt::format("#{}", tool.life) : "",
                                   tool.name));
  alert += ',' + rule.members + json_.substr(1) + '}';
  if (waiting.place.partition != Place::kPipe) return sink_(Output::alert, tool.name, alert);
  alerts_ += (alerts_.empty() ? "" : ",") + alert;
}

void Messages::reject(Place place, std::string_view key, std::string_view record, std::string_view kind,
                      std::string_view reason) {
  ++counts_.rejects;
  std::string json = fmt::format(R"({{"rejected":"{}","reason":)", kind);
  append_string(json, reason);
  if (place.partition == Place::kPipe) {
    json += fmt::format(",\"line\":{}", place.offset);
  } else {
    append_place(json, place);
  }
  json += ",\"record\":";
  append_string(json, shortened(record, kLongestQuote));
  json += record.size() > kLongestQuote ? ",\"shortened\":true}" : "}";
  sink_(Output::reject, shortened(key, kLongestCell), json);
}

}  // namespace wearcast::stream
