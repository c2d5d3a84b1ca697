#include "wearcast/frontend/file_options.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "wearcast/io/gaps.hpp"

namespace wearcast::frontend {
namespace {

const Parameter& skip_parameter() {
  static const Parameter parameter{.name = "skip",
                                   .default_value = std::int64_t{0},
                                   .help = "lines to skip at the start of each text file"};
  return parameter;
}

template <class Value>
using Words = std::initializer_list<std::pair<std::string_view, Value>>;

template <class Value>
std::optional<Value> meaning_of(const std::string& text, Words<Value> words) {
  const auto word = std::ranges::find(words, lower_case(text), &Words<Value>::value_type::first);
  return word == words.end() ? std::nullopt : std::optional(word->second);
}

template <class Value>
std::optional<Value> choice(const Arguments& arguments, const char* name, const char* allowed,
                            Words<Value> words) {
  const auto text = arguments.text(name);
  if (!text) return std::nullopt;
  if (const auto value = meaning_of(*text, words)) return value;
  throw input_error("{} takes {}, and not \"{}\".", spell_option(name), allowed, *text);
}

std::optional<char> separator_of(const Arguments& arguments) {
  const std::string text = arguments.text("separator").value_or("");
  const bool is_mark = text.size() == 1 && std::ispunct(static_cast<unsigned char>(text[0])) != 0;
  if (is_mark && text.find_first_of("\".-+") == std::string::npos) return text[0];
  return choice<char>(arguments, "separator",
                      "comma, semicolon, tab, space, or one mark that no number has, such as |",
                      {{"comma", ','},
                       {"semicolon", ';'},
                       {"tab", '\t'},
                       {"\\t", '\t'},
                       {"\t", '\t'},
                       {"space", ' '},
                       {"spaces", ' '},
                       {"whitespace", ' '},
                       {" ", ' '}});
}

std::vector<std::string> gap_marks(const Arguments& arguments) {
  for (const std::string& given : arguments.all("missing")) {
    const std::vector<std::string> pieces = split_list(given);
    if (pieces.size() != 2) continue;
    const std::string first = parse_gap_mark(pieces[0]).mark;
    if (first.empty() || pieces[1].empty() || first.find_first_not_of("-0123456789") != std::string::npos ||
        pieces[1].find_first_not_of("0123456789") != std::string::npos)
      continue;
    throw input_error(
        "[[missing]]: {0} could be one number or two. Write {1}.{2} for one, whatever the file's "
        "decimal mark, "
        "or give the option twice.",
        given, pieces[0], pieces[1]);
  }
  return arguments.list("missing");
}

std::vector<Join> joins_of(const Arguments& arguments) {
  const std::vector<std::string> files = arguments.all("join");
  const std::vector<std::string> keys = arguments.all("on");
  if (!keys.empty() && keys.size() != files.size())
    throw input_error("Each [[on]] must follow its own [[join]]. Give several keys as in [[on tool,cut]].");
  std::vector<Join> joins;
  joins.reserve(files.size());
  for (std::size_t i = 0; i < files.size(); ++i)
    joins.push_back({files[i], keys.empty() || keys[i] == kSharedKeys ? std::vector<std::string>()
                                                                      : split_list(keys[i])});
  return joins;
}

}  // namespace

OptionGroup file_options() {
  return {
      "Input",
      {{"path", "PATTERN",
        "read the files in subfolders that match this pattern, and add its fields as columns, as in "
        "'{tool}/cut_{cut}.csv'"},
       {"join", "FILE", "add a small table's columns to the rows with the same keys", true},
       {"on", "A[,B]",
        "the key columns of the preceding --join. If a key has different names, write DATA=TABLE, as in "
        "run=No [the shared names]",
        true},
       {"failures", "FILE", "a table of failure times, with the same group and order columns as the data"},
       {"pivot", "NAME,VALUE",
        "for a log with one reading per line: its columns of names and of values. Each name becomes a column "
        "that holds its latest value"},
       {"file-column", "NAME", "add a column with each row's file name, for one file per tool"},
       {"missing", "A[,B]",
        "further words or numbers that mark a missing value, as in ERR,-999, or temp=999 for one column",
        true},
       {"not-missing", "X[,Y]",
        "numbers such as -999 that look like marks for a missing value, but are real readings", true},
       {"text", "A[,B]", "columns to read as text, even if they hold numbers", true},
       {"separator", "WORD", "comma, semicolon, tab, space or a character such as | [detected]"},
       {"decimal", "WORD", "the decimal mark: point or comma [detected]"},
       {"header", "WORD",
        "whether files have a header: yes, no, or units for names above a row of units [detected]"},
       {"names", "A,B,C", "column names for files without a header [V1, V2, ...]", true},
       option_of(skip_parameter()),
       {"date-order", "WORD", "dmy, mdy or ymd, for dates such as 01/02/2024 [detected]"},
       {"time-zone", "NAME",
        "the zone of timestamps that do not state one, as in Europe/Berlin [they are not converted]"},
       {"encoding", "NAME",
        "the encoding of text files without a byte-order mark, as in windows-1252 [utf-8]"},
       {"sheet", "NAME", "the sheet to read in a workbook [the only one with numbers]"},
       {"dataset", "A[,B]",
        "the table in an HDF5 or MATLAB file. Several are set side by side [the only one]", true}}};
}

ReadOptions read_options(const Arguments& arguments) {
  using enum Header;
  return {
      .skip = arguments.text("skip")
                  ? std::optional(std::get<std::int64_t>(arguments.value(skip_parameter())))
                  : std::nullopt,
      .separator = separator_of(arguments),
      .decimal_mark = choice<char>(arguments, "decimal", "point or comma",
                                   {{"point", '.'}, {"dot", '.'}, {".", '.'}, {"comma", ','}, {",", ','}}),
      .header = choice<Header>(arguments, "header", "yes, no or units",
                               {{"yes", names},
                                {"true", names},
                                {"no", absent},
                                {"false", absent},
                                {"none", absent},
                                {"units", names_and_units}}),
      .encoding = arguments.text("encoding").value_or(""),
      .missing = gap_marks(arguments),
      .date_order =
          choice<DateOrder>(arguments, "date-order", "dmy, mdy or ymd",
                            {{"dmy", DateOrder::dmy}, {"mdy", DateOrder::mdy}, {"ymd", DateOrder::ymd}}),
      .time_zone = arguments.text("time-zone").value_or(""),
      .text = arguments.list("text"),
      .datasets = arguments.list("dataset"),
      .sheet = arguments.text("sheet").value_or(""),
      .names = arguments.list("names"),
      .file_column = arguments.text("file-column").value_or(""),
      .path = arguments.word("path"),
      .pivot = arguments.text("pivot") ? split_list(arguments.word("pivot")) : std::vector<std::string>(),
      .joins = joins_of(arguments),
      .failures = arguments.word("failures")};
}

}  // namespace wearcast::frontend
