#include <algorithm>
#include <set>

#include "model_file/model_checksum.hpp"
#include "model_file/model_parts.hpp"
#include "model_file/reading_json.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast {
namespace {

using namespace model_parts;

void check_feature(const Expression& part) {
  require(!part.is_call("remaining") && !part.is_call("history"), "a term is no feature");
  if (part.is_history()) history_state(part);
  for (const Expression& inner : part.arguments) check_feature(inner);
}

DisplayNames::Texts read_display_texts(const Json& json, const char* key) {
  if (!json.contains(key)) return {};
  return {json[key].at("columns").get<std::map<std::string, std::string>>(),
          json[key].at("label").get<std::string>()};
}

Problem read_problem(const Json& json) {
  const bool is_detector = json.value("task", "") == name_of(Task::anomaly);
  Problem problem{
      .formula = json.at("formula").get<std::string>(),
      .terms = {.label = parse_expression(is_detector ? "0" : json.at("label").get<std::string>()),
                .dot_took = json.at("dot_took").get<Texts>(),
                .dot_left_out = json.at("dot_left_out").get<Texts>()},
      .roles = {json.at("group").get<Texts>(), optional_text(json, "order"), optional_text(json, "event"),
                optional_text(json, "weight"), json.value("one_series", false),
                json.value("failure_times", false), json.value("entry_age", ""),
                json.value("failed_after", "")},
      .per_group = optional_text(json, "per_group"),
      .resample = json.value("resample", 0.0),
      .text_columns = json.at("text_columns").get<Texts>(),
      .time_columns = optional_list<std::string>(json, "time_columns")};
  if (const std::string where = optional_text(json, "where"); !where.empty())
    problem.where = parse_expression(where);
  require(problem.resample == 0 || (problem.resample > 0 && !problem.roles.order.empty()),
          "it resamples without an order");
  problem.adjustment = ConditionAdjustment::from_json(json.value("adjustment", Json()));
  problem.conditions = optional_list<std::string>(json, "conditions");
  require(problem.conditions == problem.adjustment.conditions(), "its adjustment is not for its conditions");
  problem.display_names = {read_display_texts(json, "report_titles"),
                           read_display_texts(json, "report_units")};
  problem.has_version_1_history = json.at("format_version") == 1;
  problem.several_lives = json.value("several_lives", false);
  if (json.contains("latest_start")) problem.latest_start = json["latest_start"].get<double>();
  if (json.value("task", "") == name_of(Task::classification)) problem.task = Task::classification;
  if (is_detector) problem.task = Task::anomaly;
  if (json.value("task", "") == name_of(Task::forecast)) {
    problem.task = Task::forecast;
    problem.horizon =
        static_cast<std::size_t>(integer_in(json.at("horizon"), 1, kLongestHorizon + 1, "its horizon"));
    require(problem.outputs() > 0 && problem.outputs() <= kMostForecastOutputs,
            "its outputs are out of range");
  }
  if (problem.task == Task::classification || json.contains("class_variable")) {
    const std::size_t count = problem.classes.emplace(read_variable(json.at("class_variable"))).levels.size();
    require(count >= 2 && count <= kMostClasses, "the number of its classes is out of range");
  }
  return problem;
}

Candidate read_candidate(const Json& json, Task task) {
  const Family& family = family_named(json.at("model").get<std::string>(), task);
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

std::vector<InputRange> read_ranges(const Json& model) {
  std::vector<InputRange> ranges;
  for (const Json& json : list_at(model, "inputs")) {
    ranges.push_back({json.at("column").get<std::string>(), json.at("least").get<double>(),
                      json.at("most").get<double>(), count_of(json.at("gaps")),
                      count_of(json.at("longest_run")), json.value("empty_tools", 0.0),
                      json.value("small_size", 0.0)});
    require(ranges.back().least <= ranges.back().most, "an input's range is upside down");
  }
  for (const Json& json : optional_list<Json>(model, "text_inputs")) {
    ranges.push_back({.column = json.at("column").get<std::string>(),
                      .gaps = count_of(json.at("gaps")),
                      .empty_tools = json.at("empty_tools").get<double>(),
                      .is_text = true});
  }
  return ranges;
}

/// The bounds of the predictions, and what scoring checks its rows against.
void read_checks(const Json& json, Pipeline& pipeline) {
  if (json.contains("label_bounds")) pipeline.bounds = read_bounds(json["label_bounds"]);
  if (const Json filter = json.value("monotone_filter", Json()); !filter.is_null()) {
    pipeline.filter = {filter.at("label_range").get<double>(), filter.at("rows_per_tool").get<double>(),
                       filter.at("warm_up_rows").get<double>()};
  }
  if (json.contains("plausible_measurements"))
    pipeline.plausible_measurements = read_bounds(json["plausible_measurements"]);
  if (json.contains("replacement")) pipeline.replacement = ReplacementPlan::from_json(json["replacement"]);
  if (json.contains("inputs")) pipeline.input_ranges = read_ranges(json);
  std::set<std::string> inputs;
  for (const ColumnRequest& input : scoring_columns(pipeline.problem, false)) inputs.insert(input.name);
  for (const InputRange& range : pipeline.input_ranges.value_or(std::vector<InputRange>()))
    require(inputs.contains(range.column), "it has a range of no input");
  if (json.contains("drift") && pipeline.input_ranges)
    pipeline.drift = DriftCheck::load(json["drift"], *pipeline.input_ranges);
  if (const Json steps = json.value("sampling_steps", Json()); !steps.is_null())
    pipeline.problem.sampling = {steps.at("usual").get<double>(), steps.at("least").get<double>(),
                                 steps.at("most").get<double>()};
  if (const Json age = json.value("supported_age", Json()); !age.is_null())
    pipeline.supported_age = {age.at("age").get<double>(), optional_text(age, "column"),
                              age.at("from_first_row").get<bool>()};
  if (const Json sample = json.value("row_hashes", Json()); !sample.is_null()) {
    pipeline.row_hashes = {count_of(sample.at("limit")),
                           list_at(sample, "hashes").get<std::vector<std::int64_t>>(),
                           sample.at("chance").get<double>()};
    require(std::ranges::is_sorted(pipeline.row_hashes->hashes), "its row hashes are out of order");
  }
}

void read_forecast(const Json& json, double level, Pipeline& pipeline) {
  const Problem& problem = pipeline.problem;
  const std::vector<std::string> signals = problem.signals();
  const std::vector<FittedTerm>& terms = pipeline.features.terms;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    require(i < terms.size() && terms[i].steps.size() == 1 && terms[i].expression().is_call("ffill"),
            "its first terms are not its signals");
  }
  const auto numbers = [](const Json& object, const char* key, std::size_t count) {
    return list_at(object, key, count).get<std::vector<double>>();
  };
  pipeline.signal_scales = numbers(json, "signal_scales", signals.size());
  pipeline.knows_short_windows = json.value("short_windows", false);
  pipeline.knows_repeated_times = json.value("repeated_times", false);
  if (level == 0) return;
  const Json& interval = json.at("forecast_interval");
  pipeline.forecast_interval = {level, numbers(interval, "below", problem.outputs()),
                                numbers(interval, "above", problem.outputs()),
                                numbers(interval, "below_for_all_steps", signals.size()),
                                numbers(interval, "above_for_all_steps", signals.size())};
}

Pipeline read_pipeline(const Json& json) {
  Pipeline pipeline{.problem = read_problem(json),
                    .training_rows = count_of(json.at("training_rows")),
                    .held_out = optional_list<std::string>(json, "held_out")};
  for (const std::string& text : optional_list<std::string>(json, "notes"))
    pipeline.warnings.push_back({.text = text});
  Problem& problem = pipeline.problem;
  pipeline.candidate = read_candidate(json, problem.task).settled(problem);
  problem.has_windows = pipeline.candidate.has_windows();
  pipeline.features = read_features(json, pipeline.candidate);
  problem.terms.offsets = pipeline.features.offsets;
  for (const FittedTerm& term : pipeline.features.terms) problem.terms.features.push_back(term.expression());
  const double level = pipeline.candidate.settings<LabelSettings>().interval;
  if (json.contains("interval")) pipeline.interval = read_interval(json["interval"], level);
  if (problem.task == Task::forecast) read_forecast(json, level, pipeline);
  require(pipeline.interval || pipeline.forecast_interval || level == 0, "the interval is missing");
  read_checks(json, pipeline);
  for (const Expression& term : problem.terms.features) check_feature(term);
  problem.reading = read_model_reading(json);
  list_model_inputs(pipeline);
  pipeline.model = pipeline.candidate.learner()->load(json, pipeline.context());
  require(pipeline.model != nullptr, "its learner could not read it");
  return pipeline;
}

/// Runs `read`, and puts the file's name before any complaint.
template <class Read>
auto naming_damage(const std::string& source, Read read) {
  std::string problem;
  try {
    return read();
  } catch (const Json::parse_error& error) {
    problem = error.byte <= 1 ? "it is not JSON. A command takes the model first, and then the data"
                              : fmt::format("it stops being JSON at byte {}", error.byte);
  } catch (const Json::exception& error) {
    problem = error.what();
    problem.erase(0, problem.find("] ") + 2);
  } catch (const Error& error) {
    problem = error.what();
  }
  throw input_error("{} is damaged, or is not a wearcast model: {}{}", source, problem,
                    problem.ends_with('.') ? "" : ".");
}

/// The most lists and objects that are open at once. The parser could tell a callback, but then it searches a
/// whole list after each of its objects.
std::ptrdiff_t nesting_of(std::string_view text) {
  std::ptrdiff_t deepest = 0;
  std::ptrdiff_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += letter == '\\' ? 1 : 0;
    } else if (letter == '[' || letter == '{') {
      deepest = std::max(deepest, ++depth);
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return deepest;
}

}  // namespace

Pipeline parse_model(const std::string& text, const std::string& source) {
  Json json;
  const std::int64_t version = naming_damage(source, [&] {
    // The parser copies an object's values as it grows, which would overflow the stack on deep ones.
    require(nesting_of(text) < 16, "it is nested too deeply");
    json = Json::parse(text);
    require(json.contains("format") && json.at("format") == "wearcast model",
            "it lacks a model's \"format\"");
    return integer_in(json.at("format_version"), 1, std::numeric_limits<int>::max(), "its format_version");
  });
  if (version > kModelFormatVersion) {
    throw input_error("{} has format_version {}, and this wearcast reads up to {}. Use a newer wearcast.",
                      source, version, kModelFormatVersion);
  }
  return naming_damage(source, [&] {
    require(
        (version == 1 && !json.contains("checksum")) || json.value("checksum", "") == model_checksum(json),
        "its checksum does not match, so it has been changed since it was saved");
    return read_pipeline(json);
  });
}

Pipeline load_model(const Communicator& comm, std::filesystem::path path) {
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) path /= "model.json";
  return parse_model(broadcast_file(comm, path, kMostModelBytes), path.string());
}

}  // namespace wearcast
