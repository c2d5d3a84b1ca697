#include "wearcast/explore/findings.hpp"

#include <algorithm>

#include "advice/sections.hpp"
#include "advice/wording.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kEnoughTools = 10;
constexpr std::int64_t kEnoughFailures = 5;
constexpr std::int64_t kEnoughRowsOfSeries = 100;

void add_tool_count(const Exploration& found, std::vector<Finding>& findings) {
  const std::string tools = counted(found.tools, found.tool_noun());
  if (found.tools < 2) {
    findings.push_back(
        {"few_tools", true, "All rows seem to be from one tool",
         message(
             "A model cannot then be tested on a tool that it has not seen, so its scores may be too good. "
             "If there are several tools, name their column with [[group]].")});
  } else if (found.tools < kEnoughTools) {
    findings.push_back(
        {"few_tools", true, fmt::format("There are only {}", tools),
         "That is too few to set some aside for a final test, and the measured error will be only a "
         "rough estimate. Data from more tools would help more than more rows from these."});
  }
  if (found.failed_tools && *found.failed_tools < std::min(kEnoughFailures, found.tools)) {
    findings.push_back(
        {"few_failures", true, "Too few tools failed",
         fmt::format(
             "Only {} of the {} failed. The true life of the others is unknown, so the measured error "
             "will be only a rough estimate.",
             *found.failed_tools, tools)});
  }
  if (!found.has_timeline) {
    findings.push_back({"no_timeline", true, "Some rows have no tool or no time",
                        "The tool column or the time column has empty cells, or the times are text. Features "
                        "from earlier rows, such as moving averages, need a tool and a time in every row."});
  }
}

void add_unsorted_rows(const Exploration& found, std::vector<Finding>& findings) {
  const auto& [tools, column, is_label] = found.unsorted;
  if (tools.empty()) return;
  const std::string noun = found.tool_noun();
  const std::string place = found.tools > 1 ? fmt::format(" within {}{} {}", noun,
                                                          plural(tools.size(), "", "s"), in_words(tools, 6))
                                            : "";
  Finding finding{
      "out_of_order", is_label,
      "Rows are out of order" + (found.tools > 1 ? " in " + counted(std::ssize(tools), noun) : "")};
  finding.columns = {column};
  finding.text =
      is_label
          ? message(
                "{} nearly always moves in one direction, but jumps far back{}. Either those rows are not in "
                "the order of time, or several tools share a name. Moving averages would mix up their "
                "history. Name the time column with [[order]], or sort the file, or correct [[group]].",
                in_quotes(column), place)
          : message(
                "{} goes back{}. That does no harm, since wearcast sorts each tool's rows by it. But if it "
                "starts again because a new tool was fitted, add the column that names the tool to "
                "[[group]].",
                in_quotes(column), place);
  findings.push_back(finding);
}

void add_repeated_times(const Exploration& found, std::vector<Finding>& findings) {
  const std::optional<Sampling>& sampling = found.timing.sampling;
  if (!sampling || sampling->steps.median != 0) return;
  const std::string& order = found.problem.roles.order;
  findings.push_back(
      {"repeated_times",
       false,
       "Many rows share the same time",
       message("In {} of the rows, {} has the same value as in the row before. If these are raw samples of "
               "one cut or recording, first reduce each to one row with wearcast extract. If they are from "
               "different tools, name the tools' column with [[group]].",
               percent(sampling->repeated_share), in_quotes(order)),
       {order}});
}

}  // namespace

std::vector<Finding> findings_of(const Exploration& found) {
  std::vector<Finding> findings;
  if (found.label) add_leak_findings(found, *found.label, findings);
  if (!found.series) {
    add_tool_count(found, findings);
  } else if (found.rows < kEnoughRowsOfSeries) {
    findings.push_back(
        {"few_rows", true, "Too few rows",
         fmt::format("With only {}, the advice is uncertain, and it may not be possible to fit a "
                     "model. Record at least a few hundred rows.",
                     counted(found.rows, "row"))});
  }
  add_unsorted_rows(found, findings);
  add_repeated_times(found, findings);
  add_odd_groups(found, findings);
  add_column_findings(found, findings);
  return findings;
}

}  // namespace wearcast
