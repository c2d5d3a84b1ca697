#include "wearcast/frontend/options.hpp"

#include <algorithm>
#include <filesystem>

#include "wearcast/frontend/config.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/models/candidate.hpp"

namespace wearcast::frontend {

namespace {

/// Collective. Applies and removes the setting `kInputFolder`. A path that is not found in that folder stays
/// as it is, since the configuration may have been copied elsewhere.
void apply_input_folder(const Communicator& comm, const std::string& config, std::vector<Setting>& settings) {
  namespace fs = std::filesystem;
  const auto given = std::ranges::find(settings, kInputFolder, &Setting::name);
  if (given == settings.end()) return;
  std::error_code error;
  const fs::path folder =
      fs::relative(fs::absolute(config, error).parent_path() / given->value.value_or(""), error);
  std::erase_if(settings, [](const Setting& setting) { return setting.name == kInputFolder; });
  for (Setting& setting : settings) {
    const std::string& name = setting.name;
    if ((name != "data" && name != "join" && name != "failures" && name != "remaining") ||
        setting.value.value_or("").empty())
      continue;
    std::string path = setting.value.value_or("");
    if (folder != "." && fs::exists(folder / path, error)) path = (folder / path).string();
    comm.broadcast(path);
    setting.value = path;
  }
}

/// The option among those given that decides the same thing as `option`, which may be that option itself.
const Option* rival_of(const Option& option, const std::vector<Option>& options, const Arguments& given) {
  const auto rival = std::ranges::find_if(options, [&](const Option& other) {
    const bool same =
        other.name == option.name || (!option.decides.empty() && other.decides == option.decides);
    return same && given.options.contains(other.name);
  });
  return rival == options.end() ? nullptr : &*rival;
}

}  // namespace

Option option_of(const Parameter& parameter, const std::string& defaults) {
  std::string value = std::holds_alternative<std::int64_t>(parameter.default_value) ? "N" : "X";
  std::string help = parameter.help;
  if (!parameter.choices.empty()) {
    value = "WORD";
    help += "; " + parameter.allowed();
  }
  if (!parameter.needs.empty()) help += "; only with " + to_string(parameter.needs);
  return {parameter.name, value,
          fmt::format("{} [{}]", help, defaults.empty() ? to_string(parameter.default_value) : defaults)};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::nullopt : std::optional(found->second.back());
}

std::string Arguments::required(const std::string& name) const {
  if (auto given = text(name)) return *given;
  throw input_error("{} is required. See \"wearcast {} --help\".", spell_option(name), command_line.at(1));
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> pieces;
  for (const std::string& given : all(name)) {
    for (std::string& piece : split_list(given)) {
      if (std::ranges::find(pieces, piece) == pieces.end()) pieces.push_back(std::move(piece));
    }
  }
  return pieces;
}

ParameterValue Arguments::value(const Parameter& parameter) const {
  const auto given = text(parameter.name);
  return given ? parameter.parse(*given) : parameter.default_value;
}

std::optional<double> Arguments::number(const Parameter& parameter) const {
  return text(parameter.name) ? std::optional(std::get<double>(value(parameter))) : std::nullopt;
}

const Option* find_option(const std::vector<Option>& options, const std::string& name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::string similar_option(const std::vector<Option>& options, const std::string& prefix,
                           const std::string& name) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& option : options) names.push_back(option.name);
  std::string hint = suggestion(names, name);
  if (!hint.empty()) hint.insert(hint.find('"') + 1, prefix);
  return hint;
}

void add_option(Arguments& arguments, const std::vector<Option>& options, const Option& option,
                const std::optional<std::string>& given) {
  // --missing '' turns the usual spellings of a gap off.
  if (!given || (given->empty() && option.name != "missing"))
    throw input_error("{} needs a value.", spell_option(option.name));
  const std::string& value = *given;
  const Option* rival = rival_of(option, options, arguments);
  if (rival != nullptr && rival != &option) {
    throw input_error("{} and {} both set {}. Give only one of them.", spell_option(rival->name),
                      spell_option(option.name), option.decides);
  }
  if (rival != nullptr && !option.repeats && arguments.text(option.name) != value) {
    throw input_error("{} is given twice, with different values.", spell_option(option.name));
  }
  arguments.options[option.name].push_back(value);
  if (option.name == "on") arguments.joins_before_keys.push_back(arguments.all("join").size());
}

/// Gives each --join an --on, so that the two pair up by position wherever the options are written again.
void pair_joins_with_keys(Arguments& arguments) {
  const std::vector<std::string> given = arguments.all("on");
  std::vector<std::string> keys(arguments.all("join").size(), kSharedKeys);
  if (given.empty() || given.size() >= keys.size()) return;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::size_t joins = arguments.joins_before_keys[i];
    // Reading the options refuses the rest.
    if (joins == 0 || keys[joins - 1] != kSharedKeys) return;
    keys[joins - 1] = given[i];
  }
  arguments.options["on"] = keys;
}

std::vector<std::string> add_config(const Communicator& comm, const std::string& path,
                                    const std::vector<Option>& options,
                                    const std::function<bool(const std::string&)>& is_of_others,
                                    Arguments& arguments) {
  Arguments configured;
  std::vector<std::string> unused;
  const auto add = [&](const Setting& setting) {
    if (setting.name == "config" || setting.name == "help")
      throw input_error("\"{}\" works on the command line only.", setting.name);
    const Option* option = find_option(options, setting.name);
    if (option == nullptr) {
      if (!is_of_others(setting.name))
        throw input_error("there is no option \"{}\".{}", setting.name,
                          similar_option(options, "", setting.name));
      if (!find_name(unused, setting.name)) unused.push_back(setting.name);
    } else if (setting.name == "data") {
      if (setting.value.value_or("").empty()) throw input_error("data needs a file or folder.");
      configured.data.push_back(setting.value.value_or(""));
    } else {
      add_option(configured, options, *option, option->value.empty() ? switch_value(setting) : setting.value);
    }
  };
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  std::vector<Setting> settings = parse_config(broadcast_file(comm, path, kMostBytes), path);
  apply_input_folder(comm, path, settings);
  for (const Setting& setting : settings) {
    try {
      add(setting);
    } catch (const Error& error) {
      throw input_error("{}, line {}: {}", path, setting.line, error.what());
    }
  }
  pair_joins_with_keys(configured);
  for (const Option& option : options) {
    if (rival_of(option, options, arguments) != nullptr) configured.options.erase(option.name);
  }
  for (const auto& entry : configured.options) arguments.configured.insert(entry.first);
  arguments.options.merge(configured.options);
  if (arguments.data.empty()) arguments.data = configured.data;
  return unused;
}

}  // namespace wearcast::frontend
