#include "descriptions.hpp"

#include <optional>

#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {

std::string describe_format(const Source& source) {
  std::string text = source.description;
  if (source.index.notation.decimal == Decimal::comma || source.coding.splits_numbers)
    text += ", decimal commas";
  if (!source.coding.encoding.empty()) text += ", " + source.coding.encoding;
  return source.coding.gzip ? text + ", gzip" : text;
}

std::vector<std::string> remarks_on(std::span<const Source> sources) {
  std::vector<std::string> remarks = sources.front().folder_remarks;
  const auto add = [&](auto remark_on) {
    std::vector<std::string> all;
    for (const Source& source : sources) {
      if (std::string remark = remark_on(source); !remark.empty()) all.push_back(std::move(remark));
    }
    if (all.size() > 1)
      all[0] += fmt::format(" The same holds for {}.", counted(std::ssize(all) - 1, "other file"));
    if (!all.empty()) remarks.push_back(all[0]);
  };
  add([](const Source& source) { return source.remark; });
  add([](const Source& source) { return source.index.remark; });
  add([](const Source& source) {
    std::vector<std::string> units = source.units;
    std::erase(units, "");
    return units.empty() || source.dialect.units_line < source.dialect.header_line
               ? ""
               : fmt::format("{}, line {}: read as a row of units ({}).", source.path,
                             source.dialect.units_line, printable(list_names(units)));
  });
  add([](const Source& source) {
    if (source.index.open_line == 0) return std::string();
    return fmt::format(
        "Warning: {}, line {}: the last line has no line break. If the file was still being written, its "
        "last value may be incomplete.",
        source.path, source.index.open_line);
  });
  add([](const Source& source) {
    return source.index.has_line_breaks ? fmt::format(
                                              "{}: quotes join several lines into one row. If that is not "
                                              "intended, look for a quote that is not closed.",
                                              source.path)
                                        : "";
  });
  return remarks;
}

}  // namespace wearcast::io
