#include "page.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>

#include "style.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace report {
namespace {

using chart::escaped;

/// Safe as a file's name and as an identifier.
std::string slug_of(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string slug;
  for (const char letter : lower_case(text.substr(0, kLongest))) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (is_plain || !slug.ends_with('-')) slug += is_plain ? letter : '-';
  }
  if (slug.ends_with('-')) slug.pop_back();
  return slug;
}

/// Users' names and lists can be of any length, and a page cannot.
std::string clipped(std::string_view text, double letters) {
  return escaped(chart::shortened(text, letters / 2, 1));
}

std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string document(std::string_view title, std::string_view body) {
  // The policy keeps a browser from fetching anything, and the icon from asking for favicon.ico.
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n<meta "
      "http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'; img-src "
      "data:\">\n<meta name='viewport' content='width=device-width, initial-scale=1'>\n<link rel='icon' "
      "href='data:,'>\n<title>{}</title>\n<style>{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
      clipped(title, 150), kStyle, body);
}

PageTable files_of(const Provenance& provenance) {
  constexpr std::size_t kMostFiles = 20;
  PageTable table{{"File", "Rows"}, "wr"};
  for (std::size_t i = 0; i < std::min(provenance.files.size(), kMostFiles + 1); ++i) {
    const bool is_rest = i == kMostFiles && provenance.files.size() > i + 1;
    const std::int64_t end =
        is_rest || i + 1 == provenance.files.size() ? provenance.rows : provenance.files[i + 1].first_row;
    table.rows.push_back(
        {is_rest ? fmt::format("and {} more", provenance.files.size() - i) : provenance.files[i].path,
         count_text(end - provenance.files[i].first_row)});
  }
  return table;
}

}  // namespace

Page::Page(std::string command, std::string title, std::string_view subtitle, bool is_formula)
    : command_(std::move(command)),
      title_(std::move(title)),
      subtitle_(fmt::format("<p{}>{}</p>", is_formula ? " class='formula'" : "", clipped(subtitle, 400))) {}

std::string& Page::body(bool is_figure) {
  if (among_figures_ && (!is_figure || !next_section_.empty())) body_ += "</div>\n", among_figures_ = false;
  if (!next_section_.empty()) {
    body_ += fmt::format("<h2 id='{}'>{}</h2>\n", slug_of(next_section_), escaped(next_section_));
    links_ += fmt::format("<a href='#{}'>{}</a>\n", slug_of(next_section_), escaped(next_section_));
    next_section_.clear();
  }
  if (is_figure && !among_figures_) body_ += "<div class='figures'>\n", among_figures_ = true;
  return body_;
}

void Page::section(std::string title) { next_section_ = std::move(title); }

void Page::paragraph(std::string_view text, bool leads) {
  body() += fmt::format("<p{}>{}</p>\n", leads ? " class='lead'" : "", clipped(text, 2000));
}

void Page::cards(std::span<const Card> cards) {
  body() += "<div class='cards'>\n";
  for (const Card& card : cards) {
    body_ +=
        fmt::format("<div><span>{}</span><b>{}</b><span>{}</span></div>\n",
                    clipped(capitalized(card.title), 80), clipped(card.value, 40), clipped(card.remark, 120));
  }
  body_ += "</div>\n";
}

void Page::notes(std::span<const Note> notes) {
  if (notes.empty()) return;
  body() += "<ul class='notes'>\n";
  for (const Note& note : notes) {
    body_ += fmt::format("<li><i{}>{}</i><div><b>{}</b><span>{}</span></div></li>\n",
                         note.is_warning ? " class='warning'" : "", escaped(note.tag),
                         clipped(note.headline, 400), clipped(note.text, 2000));
  }
  body_ += "</ul>\n";
}

void Page::table(const PageTable& table) {
  if (table.rows.empty()) return;
  const auto add_cells = [&](const std::vector<std::string>& cells, const char* tag) {
    for (std::size_t j = 0; j < table.heading.size(); ++j) {
      const char kind = table.alignment[j];
      body_ += fmt::format("<{0}{1}>{2}</{0}>", tag, kind == 'l' ? "" : fmt::format(" class='{}'", kind),
                           j < cells.size() ? clipped(cells[j], kind == 'w' ? 300 : 44) : "");
    }
    body_ += "</tr>\n";
  };
  body() += "<div class='scroll'><table>\n<thead><tr>";
  std::vector<std::string> heading = table.heading;
  std::ranges::transform(heading, heading.begin(), capitalized);
  add_cells(heading, "th");
  body_ += "</thead>\n<tbody>\n";
  for (const std::vector<std::string>& row : table.rows) {
    body_ += table.has_winner && &row == &table.rows.front() ? "<tr class='winner'>" : "<tr>";
    add_cells(row, "td");
  }
  body_ += "</tbody></table></div>\n";
}

void Page::code(std::string_view text) { body() += fmt::format("<pre>{}</pre>\n", clipped(text, 100000)); }

void Page::figure(const Figure& figure) {
  std::string name = slug_of(figure.name) + ".svg";
  for (int copy = 2; !names_.insert(name).second; ++copy)
    name = fmt::format("{}-{}.svg", slug_of(figure.name), copy);
  const std::string& svg =
      report_.figures.emplace_back(name, figure.drawing.svg(chart::shortened(figure.title, 900))).second;
  const double width = figure.drawing.width;
  body(true) += fmt::format(
      "<figure class='{}'>\n<h3>{}</h3>\n{}<figcaption>{}{}{}</figcaption>\n</figure>\n",
      width <= kThird  ? "third"
      : width <= kHalf ? "half"
                       : "whole",
      clipped(figure.title, 90), svg, clipped(figure.caption, 800), figure.caption.empty() ? "" : " ",
      has_figure_files_ ? "<code>figures/" + name + "</code>" : "");
}

Report Page::finish(const Provenance& provenance) {
  section("Repeat this run");
  paragraph(
      fmt::format("wearcast {} made this page{}. The same command, from the same folder, gives the same "
                  "results on any number of ranks.",
                  provenance.version, provenance.seed.empty() ? "" : ", with seed " + provenance.seed));
  code(provenance.command);
  if (!provenance.configuration.empty()) {
    paragraph("repeat.ini holds these lines:");
    code(provenance.configuration);
  }
  table(files_of(provenance));
  report_.page = document(
      title_, fmt::format("<header>\n<div class='command'>wearcast "
                          "{}</div>\n<h1>{}</h1>\n{}\n<nav>\n{}</nav>\n</header>\n<main>\n{}</main>\n",
                          command_, clipped(title_, 150), subtitle_, links_, body_));
  return std::move(report_);
}

}  // namespace report

Report failed_report(std::string_view reason) {
  return {report::document("No report",
                           fmt::format("<main>\n<h2>This report could not be drawn</h2>\n<p>{}</p>\n<p>The "
                                       "results are complete, and in results.json.</p>\n</main>\n",
                                       chart::escaped(reason)))};
}

}  // namespace wearcast
