#include "wearcast/frontend/display_options.hpp"

namespace wearcast::frontend {
namespace {

/// A column's name may stand in backquotes, as in a formula. It must if it has an = or is "label".
DisplayNames::Texts texts_wanted(const Arguments& arguments, const std::string& option, const char* example) {
  const auto trimmed = [](const std::string& text) {
    const std::size_t first = text.find_first_not_of(' ');
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
  };
  DisplayNames::Texts texts;
  for (const std::string& value : arguments.all(option)) {
    const std::size_t equals = value.find('=', value.starts_with('`') ? value.find('`', 1) : 0);
    const std::string name = trimmed(value.substr(0, equals));
    const std::string text = equals == std::string::npos ? "" : trimmed(value.substr(equals + 1));
    if (name.empty() || text.empty()) {
      throw input_error(
          "{} takes a column or the word label, then = and the {}, as in \"{}\". It got \"{}\".",
          spell_option(option), option, example, value);
    }
    const bool is_quoted = name.size() > 2 && name.starts_with('`') && name.ends_with('`');
    (name == "label" ? texts.of_label : texts.by_column[is_quoted ? name.substr(1, name.size() - 2) : name]) =
        text;
  }
  return texts;
}

}  // namespace

OptionGroup display_options() {
  return {
      "Names and units in the report",
      {{"unit", "COLUMN=UNIT",
        "a column's unit, as in force=N. Write label=UNIT for what is predicted. No value is converted [from "
        "the file's row of units, or from brackets in the column's name]",
        true},
       {"title", "COLUMN=TEXT",
        "what the report calls a column, as in 'VB=flank wear'. Write label=TEXT for what is predicted",
        true}}};
}

DisplayNames display_names_wanted(const Arguments& arguments) {
  return {texts_wanted(arguments, "title", "VB=flank wear"), texts_wanted(arguments, "unit", "force=N")};
}

}  // namespace wearcast::frontend
