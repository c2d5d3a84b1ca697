#include "messages.hpp"

#include <algorithm>
#include <set>

#include "json_text.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::stream {
namespace {

constexpr std::size_t kLongestQuote = 16384;
/// With a short horizon, noise would otherwise raise the same alert again and again.
constexpr std::int64_t kFewestQuietRows = 20;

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
    throw input_error("[[alert-on]]: the predictions have no interval. Train or tune with [[interval 0.9]].");
  throw input_error("[[alert-on]] must name the column to watch, one of {}.{}",
                    list_names(std::span(names).subspan(has_classes ? 1 : 0)),
                    on.empty() ? "" : suggestion(names, on));
}

void append_origin(std::string& json, Origin origin) {
  json += ",\"partition\":";
  json += std::to_string(origin.partition);
  json += ",\"offset\":";
  json += std::to_string(origin.offset);
}

/// Does not cut within a UTF-8 character.
std::string_view shortened(std::string_view text, std::size_t length) {
  if (text.size() <= length) return text;
  for (int i = 0; i < 3 && (text[length] & 0xC0) == 0x80; ++i) --length;
  return text.substr(0, length);
}

}  // namespace

void PendingRecord::add_flag(std::string_view flag) {
  if (!flags.empty()) flags += ',';
  append_string(flags, flag);
}

MessageWriter::MessageWriter(std::span<const Column> results, const Problem& problem,
                             const ScoringOptions& options, bool has_history, MessageHandler handler)
    : horizon_(static_cast<std::int64_t>(problem.horizon)),
      is_detector_(problem.task == Task::anomaly),
      has_history_(has_history),
      handler_(std::move(handler)) {
  for (const Column& column : results) {
    member_names_.push_back(column.name);
    member_starts_.push_back(member_start(column.name));
  }
  if (!options.extras.limits.empty()) {
    add_limit_rules(results, problem, options);
  } else if (problem.task == Task::forecast && options.alerts.on.empty() &&
             (options.alerts.below || options.alerts.above)) {
    throw input_error("For an alert on a forecast, name a signal and its limit, as in [[limit '{} > 80']].",
                      formula_name(problem.signals().front()));
  } else {
    add_threshold_rules(results, problem, options.alerts);
  }
}

void MessageWriter::add_limit_rules(std::span<const Column> results, const Problem& problem,
                                    const ScoringOptions& options) {
  const AlertOptions& alerts = options.alerts;
  const bool is_cautious = lower_case(alerts.on) == "interval";
  if (alerts.above || !(alerts.on.empty() || is_cautious))
    throw input_error("With [[limit]], alerts take only [[alert-below STEPS]] and [[alert-on interval]].");
  for (const Limit& limit : parse_limits(problem, options.extras.limits)) {
    const std::string name = limit.column + (is_cautious ? "_earliest" : "");
    const auto column = std::ranges::find(results, name, &Column::name);
    if (column == results.end())
      throw input_error("[[alert-on]]: the forecasts have no interval. Train or tune with [[interval 0.9]].");
    Rule rule{"limit:" + limit.text, R"("alert":"limit","limit":)",
              static_cast<std::size_t>(column - results.begin()),
              alerts.below.value_or(std::numeric_limits<double>::infinity()), true};
    append_string(rule.members, limit.text);
    rule.members += R"(,"alert_on":)";
    append_string(rule.members, name);
    rule.members += ',';
    limit_rules_.push_back(std::move(rule));
  }
}

void MessageWriter::add_threshold_rules(std::span<const Column> results, const Problem& problem,
                                        const AlertOptions& alerts) {
  for (const bool below : {true, false}) {
    const std::optional<double> threshold = below ? alerts.below : alerts.above;
    if (!threshold) continue;
    const char* kind = below ? "below" : "above";
    Rule rule{fmt::format("{}:{}", kind, *threshold),
              fmt::format(R"("alert":"{}","threshold":{},"alert_on":)", kind, *threshold),
              alert_column(results, problem, alerts.on, below), *threshold, below};
    if (results[rule.column].name.starts_with("probability_") && (*threshold <= 0 || *threshold >= 1))
      throw input_error("{} is compared with {}, so it must be between 0 and 1.",
                        spell_option(fmt::format("alert-{}", kind), fmt::format("{}", *threshold)),
                        results[rule.column].name);
    append_string(rule.members, results[rule.column].name);
    rule.members += ',';
    watched_column_ = results[rule.column].name;
    rules_.push_back(std::move(rule));
  }
}

std::vector<std::size_t> MessageWriter::alerting_rows(std::span<const PendingRecord> rows,
                                                      std::span<const Column> results) const {
  std::vector<std::size_t> alerting;
  std::set<std::pair<const ToolState*, const Rule*>> raised;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const ToolState* tool = rows[row].tool;
    for (const Rule& rule : rules_) {
      if (rows[row].is_published && rule.is_crossed(results, row) &&
          std::ranges::count(tool->raised_alerts, rule.name) == 0 && raised.emplace(tool, &rule).second)
        alerting.push_back(row);
    }
  }
  return alerting;
}

void MessageWriter::publish(const PendingRecord& pending, std::span<const Column> results, std::size_t row) {
  json_.assign(1, '{');
  json_ += pending.key_members;
  for (std::size_t i = 0; i < results.size(); ++i) {
    json_ += member_starts_[i];
    append_value(json_, results[i], results[i].values[row]);
    json_ += ',';
  }
  if (has_history_) {
    json_ += "\"partial_history\":";
    json_ += !pending.partial ? "null," : *pending.partial ? "true," : "false,";
  }
  json_ += "\"flags\":[";
  json_ += pending.flags;
  json_ += ']';
  if (pending.origin.partition != Origin::kPipe) append_origin(json_, pending.origin);

  alerts_.clear();
  const bool partial = has_history_ && pending.partial.value_or(false);
  if (partial) raise(partial_rule_, pending);
  for (const Rule& rule : rules_) {
    if (rule.is_crossed(results, row)) raise(rule, pending);
  }
  if (!limit_rules_.empty()) watch_limits(pending, results, row);
  if (is_detector_) watch_episodes(pending, results[1].values[row] != 0);
  if (!alerts_.empty()) json_ += ",\"alerts\":[" + alerts_ + ']';
  json_ += '}';
  ++counts_.predictions;
  counts_.flagged += pending.flags.empty() ? 0 : 1;
  counts_.partial += partial ? 1 : 0;
  handler_(MessageKind::prediction, pending.tool->name, json_);
}

void MessageWriter::raise(const Rule& rule, const PendingRecord& pending) {
  ToolState& tool = *pending.tool;
  if (std::ranges::find(tool.raised_alerts, rule.name) != tool.raised_alerts.end()) return;
  tool.raised_alerts.push_back(rule.name);
  send_alert(rule.name, rule, pending);
}

void MessageWriter::watch_limits(const PendingRecord& pending, std::span<const Column> results,
                                 std::size_t row) {
  std::vector<std::int64_t>& rows_left = pending.windows->recent.alert_rows_left;
  rows_left.resize(limit_rules_.size());
  for (std::size_t i = 0; i < limit_rules_.size(); ++i) {
    const Rule& rule = limit_rules_[i];
    const bool is_near = results[rule.column].values[row] < rule.threshold;
    // A record that is read again has the same offset, and so gives the same identifier.
    if (is_near && rows_left[i] == 0)
      send_alert(fmt::format("{}@{}", rule.name, pending.origin.offset), rule, pending);
    rows_left[i] =
        is_near ? std::max(horizon_, kFewestQuietRows) : std::max<std::int64_t>(0, rows_left[i] - 1);
  }
}

void MessageWriter::watch_episodes(const PendingRecord& pending, bool has_alarm) {
  // An open episode stands among the raised alerts, which are saved whatever the model.
  constexpr std::string_view kStart = "anomaly_start";
  std::vector<std::string>& raised = pending.tool->raised_alerts;
  const auto open =
      std::ranges::find_if(raised, [&](const std::string& name) { return name.starts_with(kStart); });
  if (has_alarm == (open != raised.end())) return;
  const std::string_view kind = has_alarm ? kStart : "anomaly_end";
  // Both alerts of an episode have the place of its first record.
  const std::string place =
      has_alarm ? fmt::format("@{}", pending.origin.offset) : open->substr(kStart.size());
  const Rule rule{std::string(kind) + place, fmt::format(R"("alert":"{}",)", kind)};
  if (has_alarm) {
    raised.push_back(rule.name);
  } else {
    raised.erase(open);
  }
  send_alert(rule.name, rule, pending);
}

void MessageWriter::send_alert(const std::string& name, const Rule& rule, const PendingRecord& pending) {
  const ToolState& tool = *pending.tool;
  ++counts_.alerts;
  std::string alert = "{\"alert_id\":";
  // The life's number stands before the name, which could end in anything.
  append_string(alert,
                fmt::format("{}{}:{}", name, tool.life > 1 ? fmt::format("#{}", tool.life) : "", tool.name));
  alert += ',' + rule.members + (&rule == &partial_rule_ ? "" : pending.top_inputs) + json_.substr(1) + '}';
  if (pending.origin.partition != Origin::kPipe) return handler_(MessageKind::alert, tool.name, alert);
  alerts_ += (alerts_.empty() ? "" : ",") + alert;
}

void MessageWriter::reject(Origin origin, std::string_view key, std::string_view record,
                           std::string_view kind, std::string_view reason) {
  ++counts_.rejects;
  std::string json = fmt::format(R"({{"rejected":"{}","reason":)", kind);
  append_string(json, reason);
  if (origin.partition == Origin::kPipe) {
    json += fmt::format(",\"line\":{}", origin.offset);
  } else {
    append_origin(json, origin);
  }
  json += ",\"record\":";
  append_string(json, shortened(record, kLongestQuote));
  json += record.size() > kLongestQuote ? ",\"shortened\":true}" : "}";
  handler_(MessageKind::reject, shortened(key, kLongestCell), json);
}

}  // namespace wearcast::stream
