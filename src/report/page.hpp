#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "wearcast/chart/plot.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/report/report.hpp"

namespace wearcast::report {

// The widths at which figures are drawn, and shown in a wide window.
inline constexpr double kThird = 330;
inline constexpr double kHalf = 500;
inline constexpr double kWhole = 1020;
/// The width at which a plot is drawn again for phones.
inline constexpr double kPhone = 345;

inline std::string count_text(std::int64_t count) { return with_thousands(std::to_string(count)); }

std::string capitalized(std::string text);
/// "a, b and c"
std::string in_prose(std::span<const std::string> names);

struct Picture {
  chart::Drawing drawing;
  /// Without one, a wide drawing scrolls sideways on a phone.
  std::optional<chart::Drawing> for_phones;
};

/// A height of 0 follows from the y axis's categories.
Picture picture(const chart::Plot& plot, double width, double height = 0);

struct Figure {
  /// Gives the file's name.
  std::string name;
  std::string title;
  std::string caption;
  Picture picture;
};

struct Card {
  std::string title;
  std::string value;
  std::string remark;
};

/// One without a text is left out.
struct Answer {
  std::string question;
  std::string text;
};

struct Note {
  std::string tag;
  std::string headline;
  std::string text;
  bool is_warning = false;
};

struct PageTable {
  std::vector<std::string> heading;
  /// An l or an r for each column, or a w for one that may wrap.
  std::string alignment;
  std::vector<std::vector<std::string>> rows;
  /// The row that stands out.
  std::optional<std::size_t> marked;
};

/// Builds a page from top to bottom. All strings are plain text, whoever wrote them.
class Page {
 public:
  /// The subtitle is set as code if it `is_formula`.
  Page(std::string command, std::string title, std::string_view subtitle, bool is_formula = true);

  /// Starts a section, which is left out if nothing follows.
  void section(std::string title);
  void paragraph(std::string_view text, bool leads = false);
  void cards(std::span<const Card> cards);
  void answers(const std::vector<Answer>& answers);
  /// Adds a line on what a term means, unless the page has one.
  void define(const std::string& term, std::string_view meaning);
  void notes(std::span<const Note> notes);
  void table(const PageTable& table);
  void code(std::string_view text);
  /// Neighbouring figures stand side by side where they fit.
  void figure(const Figure& figure);
  /// For a page that is saved alone, so that captions link to no files.
  void omit_figure_files() { has_figure_files_ = false; }

  /// Ends the page with how to repeat the run.
  Report finish(const Provenance& provenance);

 private:
  /// Where the next element goes.
  std::string& body(bool is_figure = false);

  std::string command_;
  std::string title_;
  /// As HTML.
  std::string subtitle_;
  std::string body_;
  std::string links_;
  std::string next_section_;
  bool among_figures_ = false;
  bool has_figure_files_ = true;
  std::set<std::string> names_;
  std::set<std::string> defined_;
  Report report_;
};

}  // namespace wearcast::report
