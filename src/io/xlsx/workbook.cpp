#include "xlsx/workbook.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {
namespace {

/// The parts that a part refers to, by their identifiers and by the last word of their types.
struct Relations {
  Relations(const Archive& archive, const std::filesystem::path& part) {
    const std::filesystem::path folder = part.parent_path();
    const pugi::xml_document list = archive.document(folder / "_rels" / (part.filename().string() + ".rels"));
    for (const pugi::xml_node relation : list.document_element()) {
      const std::string target =
          (folder / relation.attribute("Target").value()).lexically_normal().relative_path();
      const std::string type = std::filesystem::path(relation.attribute("Type").value()).filename();
      if (type == "worksheet") sheets[relation.attribute("Id").value()] = target;
      by_type[type] = target;
    }
  }

  std::string part(const std::string& type, const char* usual) const {
    return by_type.contains(type) ? by_type.at(type) : usual;
  }

  std::map<std::string, std::string> sheets;
  std::map<std::string, std::string> by_type;
};

Error other_archive_error(const Archive& archive) {
  const std::string& path = archive.path();
  if (archive.has("xl/workbook.bin"))
    return input_error("{} is a binary Excel workbook. Save it as .xlsx.", path);
  if (archive.has("content.xml"))
    return input_error("{} is an OpenDocument file. Save it as .xlsx or CSV.", path);
  if (lower_case(path).ends_with(".npz"))
    return input_error("{} is an archive of NumPy arrays. Unzip it, and give the .npy file to read.", path);
  return input_error("{} is a zip archive, and not an Excel workbook. Unpack it.", path);
}

/// The formats that have a number and no code. From 27 to 36 and 50 to 58 they are East Asian.
Shown shown_by_number(unsigned format) {
  const auto is_in = [&](unsigned first, unsigned last) { return format >= first && format <= last; };
  if (is_in(18, 21) || is_in(45, 47) || is_in(32, 33)) return Shown::time;
  return is_in(14, 22) || is_in(27, 36) || is_in(50, 58) ? Shown::date : Shown::number;
}

/// For a code such as dd.mm.yyyy, [h]:mm or 0.00 "mm".
Shown shown_by_code(std::string_view given) {
  const std::string code = lower_case(given);
  std::string letters;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    if (code[at] == '"' || code[at] == '[') {
      const std::size_t end = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
      if (code[at] == '[' && end > at + 1 && code.find_first_not_of("hms", at + 1) == end) return Shown::time;
      at = end;
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else {
      letters += code[at];
    }
  }
  // A script may write a unit without quotes, as in 0.00 mm.
  const std::size_t first = letters.find_first_of("ymdhs0#?");
  if (first == std::string::npos || letters.find_first_of("0#?") == first ||
      letters.find("general") != std::string::npos)
    return Shown::number;
  const bool has_time = letters.find_first_of("hs") != std::string::npos;
  return letters.find_first_of("yd") != std::string::npos || !has_time ? Shown::date : Shown::time;
}

}  // namespace

Workbook::Workbook(const std::string& path) : archive_(path) {
  const std::string main_part = Relations(archive_, "").part("officeDocument", "xl/workbook.xml");
  if (!lower_case(main_part).ends_with(".xml")) throw other_archive_error(archive_);
  const pugi::xml_document document = archive_.document(main_part);
  const pugi::xml_node book = child_named(document, "workbook");
  if (!book) throw other_archive_error(archive_);
  counts_from_1904_ = child_named(book, "workbookPr").attribute("date1904").as_bool();
  asks_for_calculation_ = child_named(book, "calcPr").attribute("fullCalcOnLoad").as_bool();

  const Relations relations(archive_, main_part);
  for (const pugi::xml_node sheet : child_named(book, "sheets")) {
    const auto is_id = [](pugi::xml_attribute attribute) { return local_name(attribute.name()) == "id"; };
    const auto part = relations.sheets.find(sheet.find_attribute(is_id).value());
    if (part == relations.sheets.end()) continue;
    const std::string_view state = sheet.attribute("state").as_string("visible");
    sheets_.push_back({sheet.attribute("name").value(), part->second, state != "visible"});
  }
  constexpr std::size_t kMostSheets = 1000;
  if (sheets_.empty()) throw damaged_workbook_error(path);
  if (sheets_.size() > kMostSheets)
    throw input_error("{} has more than the limit of {}. Split it.", path, counted(kMostSheets, "sheet"));
  read_styles(relations.part("styles", "xl/styles.xml"));
  if (const std::string part = relations.part("sharedStrings", "xl/sharedStrings.xml"); archive_.has(part))
    string_reader_.emplace(archive_, part).enter("sst", "si");
}

void Workbook::read_styles(const std::string& part) {
  const pugi::xml_document document = archive_.document(part);
  std::map<unsigned, Shown> own_formats;
  for (const pugi::xml_node format : child_named(document.document_element(), "numFmts"))
    own_formats[format.attribute("numFmtId").as_uint()] =
        shown_by_code(format.attribute("formatCode").value());
  for (const pugi::xml_node style : child_named(document.document_element(), "cellXfs")) {
    const unsigned format = style.attribute("numFmtId").as_uint();
    styles_.push_back(own_formats.contains(format) ? own_formats[format] : shown_by_number(format));
  }
}

double Workbook::seconds_of_date(double days) const {
  // Excel counts a 29 February 1900, as its day 60.
  const double days_to_1970 = counts_from_1904_ ? 24107 : days < 60 ? 25568 : 25569;
  // It keeps times to the millisecond, and further digits are rounding errors.
  return seconds_of_microseconds(1000 * std::llround((days - days_to_1970) * 86'400'000));
}

const std::string& Workbook::shared_string(std::size_t index) {
  if (index >= kMostDistinctTexts) {
    throw input_error("{} has more than the limit of {}. Save the table as CSV.", archive_.path(),
                      counted(kMostDistinctTexts, "distinct text"));
  }
  while (strings_.size() <= index) {
    const pugi::xml_node string = string_reader_ ? string_reader_->next() : pugi::xml_node();
    if (!string) throw damaged_workbook_error(archive_.path());
    strings_.push_back(text_of(string));
  }
  return strings_[index];
}

void Workbook::finish_strings() {
  if (string_reader_) string_reader_->finish();
  string_reader_.reset();
}

std::string text_of(pugi::xml_node string) {
  std::string text;
  // Its other children say how Japanese is pronounced.
  for (const pugi::xml_node child : string) {
    const std::string_view name = local_name(child.name());
    if (name == "t" || name == "r") text += (name == "t" ? child : child_named(child, "t")).text().get();
  }
  // XML would drop a carriage return, so Excel spells it out.
  if (text.find("_x00") != std::string::npos)
    absl::StrReplaceAll({{"_x000D_\n", "\n"}, {"_x000D_", "\n"}, {"_x000A_", "\n"}, {"_x005F_", "_"}}, &text);
  return std::string(trim(text));
}

}  // namespace wearcast::io
