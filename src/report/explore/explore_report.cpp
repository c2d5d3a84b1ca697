#include "wearcast/report/explore_report.hpp"

#include "wearcast/core/message.hpp"

#include <algorithm>
#include <filesystem>

#include "explore/data_figures.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

using namespace report;

std::vector<Card> overview(const Exploration& found, const Quantities& quantities,
                           std::span<const Finding> findings) {
  const std::span<const ColumnSummary> columns = std::span(found.columns).first(found.data_columns);
  std::int64_t gaps = 0;
  for (const ColumnSummary& column : columns) gaps += column.missing;
  const auto texts = std::ranges::count_if(columns, &ColumnSummary::is_text);
  std::vector<Card> cards{
      {"Rows", count_text(found.rows),
       found.filtered_rows > 0 ? count_text(found.filtered_rows) + " more are filtered out"
                               : "from " + counted(static_cast<std::int64_t>(found.files), "file")},
      {"Columns", count_text(std::ssize(columns)),
       texts > 0 ? count_text(texts) + " of them text" : "none of them text"},
      {"Missing values",
       chart::percent_text(static_cast<double>(gaps) / static_cast<double>(found.rows * std::ssize(columns))),
       counted(gaps, "empty cell")}};
  if (!found.problem.roles.group.empty()) {
    cards.push_back({"Tools", count_text(found.tools),
                     found.failed_tools && found.problem.has_events()
                         ? count_text(*found.failed_tools) + " of them failed"
                         : "typically " + counted(found.timing.median_rows, "row") + " each"});
  }
  if (const auto& sampling = found.timing.sampling; sampling && sampling->steps.median > 0) {
    const auto order = std::ranges::find(columns, found.problem.roles.order, &ColumnSummary::name);
    const Quantity step = order != columns.end() && order->time
                              ? Quantity{"", "s"}
                              : quantities.column(found.problem.roles.order);
    cards.push_back(
        {"Sampling",
         (found.series ? found.series->is_regular : sampling->is_regular()) ? "regular" : "irregular",
         "typical step " + step.amount(chart::number_text(sampling->steps.median))});
  }
  const auto warnings = std::ranges::count_if(findings, &Finding::is_serious);
  cards.push_back(
      {"Warnings", count_text(warnings), warnings > 0 ? "read them under Findings" : "about the data"});
  return cards;
}

std::string title_of(const Provenance& provenance) {
  const std::filesystem::path first = provenance.files.front().path;
  if (provenance.files.size() == 1) return first.filename();
  const bool in_one_folder = std::ranges::all_of(provenance.files, [&](const SourceFile& file) {
    return std::filesystem::path(file.path).parent_path() == first.parent_path();
  });
  const std::string folder = first.parent_path().filename();
  return in_one_folder && folder.size() > 2
             ? folder
             : fmt::format("{} and {} more", first.filename().string(), provenance.files.size() - 1);
}

}  // namespace

Report explore_report(const Exploration& found, std::span<const Finding> findings,
                      std::span<const Advice> advice, std::string_view suggestion,
                      const Provenance& provenance, const DisplayNames& display_names) {
  const Quantities quantities(found.problem, display_names);
  const bool is_guess = std::ranges::count(found.guesses.made, "label", &Guess::role) > 0;
  Page page(
      "explore", "A look at " + title_of(provenance),
      found.series   ? found.problem.formula
      : !found.label ? message("No label (the column to predict) is known. To name one, give [[formula]].")
      : is_guess
          ? message("The label (what to predict) is guessed to be {}. To name another, give [[formula]].",
                    found.problem.terms.label.title())
          : found.problem.formula,
      found.series || (found.label && !is_guess));
  page.cards(overview(found, quantities, findings));
  if (!found.series) add_leading_signals(found, quantities, findings, page);
  page.section("Findings");
  std::vector<Note> notes;
  for (const Finding& finding : findings)
    notes.push_back(
        {finding.is_serious ? "Warning" : "Note", finding.headline, finding.text, finding.is_serious});
  page.notes(notes);
  if (notes.empty())
    page.paragraph(
        "Nothing stands out: there are no missing values or outliers, and no column is constant or repeats "
        "others.");

  page.section("Advice");
  notes.clear();
  for (const Advice& item : advice) notes.push_back({item.topic, item.verdict, item.reason});
  page.notes(notes);
  page.paragraph("To follow this advice:");
  page.code(suggestion);

  const auto add_columns = [&] {
    page.section("Columns");
    add_column_tables(found, quantities, page);
  };
  // A long table would push the figures out of sight.
  const bool is_long = found.data_columns > 30;
  if (!is_long) add_columns();
  page.section("The label");
  add_label_figure(found, quantities, page);
  page.section("Correlations");
  add_correlations(found, quantities, page);
  page.section("Box plots");
  if (const std::size_t drawn =
          found.drawn.size() - static_cast<std::size_t>(std::ranges::count(found.drawn, found.label));
      drawn < found.signals.size()) {
    page.paragraph(
        message("In the box plots and the figures over time, {} of the {} signals are drawn: {}. To draw "
                "others, name them in [[formula]].",
                drawn, found.signals.size(),
                drawn < found.drawn.size()
                    ? "those that follow the label most closely, leaving out near copies of each other"
                    : "the first ones, leaving out near copies of each other"));
  }
  add_box_plots(found, quantities, page);
  page.section("Over time");
  add_time_figures(found, quantities, page);
  page.section("Principal components");
  add_components(found, quantities, page);
  if (is_long) add_columns();
  return page.finish(provenance);
}

}  // namespace wearcast
