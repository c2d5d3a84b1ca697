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

/// Sets each option such as --group as code, which a line does not break after its dashes.
std::string prose(std::string_view text) {
  const std::string plain = clipped(text, 2000);
  std::string html;
  std::size_t done = 0;
  for (std::size_t start = plain.find(" --"); start != std::string::npos; start = plain.find(" --", done)) {
    const std::size_t end =
        std::min(plain.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", start + 1), plain.size());
    html += fmt::format("{} <code>{}</code>", plain.substr(done, start - done),
                        plain.substr(start + 1, end - start - 1));
    done = end;
  }
  return html + plain.substr(done);
}

/// On a phone, what is inside keeps at least this width and scrolls sideways, under a hint that says so.
std::string scrolling(std::string_view html, bool with_hint, double least_width = 0) {
  return fmt::format("{}<div class='scroll'{}>{}</div>\n",
                     with_hint ? "<p class='hint'>Scroll sideways for more.</p>" : "",
                     least_width > 0 ? fmt::format(" style='--least: {:.0f}px'", least_width) : "", html);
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
  PageTable table{{"Input file", "Rows"}, "wr"};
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

std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string in_prose(std::span<const std::string> names) {
  if (names.size() < 2) return list_names(names);
  return list_names(names.first(names.size() - 1), names.size()) + " and " + names.back();
}

Picture picture(const chart::Plot& plot, double width, double height) {
  constexpr double kTallestOnPhones = 360;
  Picture both{chart::draw(plot, width, height)};
  // The legend takes more lines there.
  if (width > kPhone)
    both.for_phones = chart::draw(plot, kPhone, height > 0 ? std::min(height + 30, kTallestOnPhones) : 0);
  return both;
}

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
  body() += fmt::format("<p{}>{}</p>\n", leads ? " class='lead'" : "", prose(text));
}

void Page::cards(std::span<const Card> cards) {
  body() += "<div class='cards'>\n";
  for (const Card& card : cards) {
    body_ += fmt::format("<div><span>{}</span><b{}>{}</b><span>{}</span></div>\n",
                         clipped(capitalized(card.title), 80), card.value.size() > 13 ? " class='long'" : "",
                         clipped(card.value, 40), clipped(card.remark, 120));
  }
  body_ += "</div>\n";
}

void Page::answers(const std::vector<Answer>& answers) {
  body() += "<dl class='answers'>\n";
  for (const auto& [question, text] : answers) {
    if (!text.empty())
      body_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", escaped(question), prose(text));
  }
  body_ += "</dl>\n";
}

void Page::define(const std::string& term, std::string_view meaning) {
  if (defined_.insert(term).second)
    body() +=
        fmt::format("<p class='term'><dfn>{}</dfn>: {}</p>\n",
                    escaped(term.size() > 1 && term[1] != ' ' ? capitalized(term) : term), escaped(meaning));
}

void Page::notes(std::span<const Note> notes) {
  if (notes.empty()) return;
  body() += "<ul class='notes'>\n";
  for (const Note& note : notes) {
    body_ += fmt::format("<li><i{}>{}</i><div><b>{}</b><span>{}</span></div></li>\n",
                         note.is_warning ? " class='warning'" : "", escaped(note.tag),
                         clipped(note.headline, 400), prose(note.text));
  }
  body_ += "</ul>\n";
}

void Page::table(const PageTable& table) {
  if (table.rows.empty()) return;
  std::string html = "<table>\n<thead><tr>";
  const auto add_cells = [&](const std::vector<std::string>& cells, const char* tag) {
    for (std::size_t j = 0; j < table.heading.size(); ++j) {
      const char kind = table.alignment[j];
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, kind == 'l' ? "" : fmt::format(" class='{}'", kind),
                          j < cells.size() ? clipped(cells[j], kind == 'w' ? 300 : 52) : "");
    }
    html += "</tr>\n";
  };
  std::vector<std::string> heading = table.heading;
  std::ranges::transform(heading, heading.begin(), capitalized);
  add_cells(heading, "th");
  html += "</thead>\n<tbody>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    html += i == table.marked ? "<tr class='marked'>" : "<tr>";
    add_cells(table.rows[i], "td");
  }
  body() += scrolling(html + "</tbody></table>", heading.size() > 4);
}

void Page::code(std::string_view text) { body() += fmt::format("<pre>{}</pre>\n", clipped(text, 100000)); }

void Page::figure(const Figure& figure) {
  std::string name = slug_of(figure.name) + ".svg";
  for (int copy = 2; !names_.insert(name).second; ++copy)
    name = fmt::format("{}-{}.svg", slug_of(figure.name), copy);
  const std::string title = chart::shortened(figure.title, 900);
  const auto& [drawing, for_phones] = figure.picture;
  std::string html = report_.figures.emplace_back(name, drawing.svg(title)).second;
  if (for_phones) {
    html =
        fmt::format("<div class='desk'>{}</div><div class='phone'>{}</div>\n", html, for_phones->svg(title));
  } else if (drawing.width > kHalf) {
    html = scrolling(html, true, 0.8 * drawing.width);
  }
  body(true) += fmt::format(
      "<figure class='{}'>\n<h3>{}</h3>\n{}<figcaption>{}{}{}</figcaption>\n</figure>\n",
      drawing.width <= kThird  ? "third"
      : drawing.width <= kHalf ? "half"
                               : "whole",
      clipped(figure.title, 90), html, clipped(figure.caption, 800), figure.caption.empty() ? "" : " ",
      has_figure_files_ ? fmt::format("<a href='figures/{0}'>figures/{0}</a>", name) : "");
}

Report Page::finish(const Provenance& provenance) {
  section("Repeat this run");
  paragraph(
      fmt::format("wearcast {} made this page{}. Run the same command from the same folder to get the same "
                  "results, on any number of cores.",
                  provenance.version, provenance.seed.empty() ? "" : ", with seed " + provenance.seed));
  if (!provenance.command.empty()) code(provenance.command);
  if (!provenance.configuration.empty()) {
    paragraph("First save these lines as repeat.ini:");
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
                                       "run itself finished, and its results were saved.</p>\n</main>\n",
                                       chart::escaped(reason)))};
}

}  // namespace wearcast
