#include "calls.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::api {
namespace {

DisplayNames::Texts match_texts(const DataFiles& files, std::string_view option,
                                const DisplayNames::Texts& given, DisplayNames::Texts texts) {
  try {
    for (const auto& [name, text] : given.by_column)
      texts.by_column[resolve_column(files.column_names(), name, files.first_path())] = text;
  } catch (const Error& error) {
    throw input_error("{}: {}", spell_option(option), error.what());
  }
  if (!given.of_label.empty()) texts.of_label = given.of_label;
  return texts;
}

}  // namespace

DisplayNames match_display_names(const DataFiles& files, const DisplayNames& given,
                                 const DisplayNames& saved) {
  return {match_texts(files, "title", given.titles, saved.titles),
          match_texts(files, "unit", given.units, saved.units)};
}

DisplayNames with_units_of_files(const DataFiles& files, DisplayNames names) {
  for (const std::string& column : files.column_names()) {
    if (const std::string unit = files.unit_of(column); !io::is_dashes(unit))
      names.units.by_column.try_emplace(column, unit);
  }
  return names;
}

}  // namespace wearcast::api
