// A LabVIEW measurement file has a header, and then segments of rows, each of which may have a header too.
// A header's lines are a tag and its values, which stand in the columns of their channels.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "source.hpp"
#include "text/line_reader.hpp"

namespace wearcast::io {

inline constexpr std::string_view kLvmSignature = "LabVIEW Measurement";

/// All that is needed to read on from a line.
struct LvmPosition {
  std::int64_t byte = 0;
  /// The lines and rows before it.
  std::int64_t lines = 0;
  std::int64_t rows = 0;
  /// The segments that have begun.
  std::int64_t segments = 0;
  /// Those of the rows that are in the current segment.
  std::int64_t samples = 0;
  /// The segment's first X value, and the step from one to the next.
  double x0 = 0;
  double delta_x = kMissing;
};

/// The latest line with a tag.
struct LvmTag {
  std::int64_t line = 0;
  /// The first is the tag itself.
  std::vector<std::string> cells;
};

/// Gives the rows of all segments, and takes in the headers between them.
class LvmRows {
 public:
  /// If `source` has its `heading`, the segments that follow are checked against that.
  LvmRows(const Source& source, const LvmPosition& start);

  /// Valid until the next call. Nothing at the end of the file.
  std::optional<std::string_view> next();
  /// After the latest row.
  const LvmPosition& position() const { return position_; }
  /// Of the latest row, as its segment's header gives it.
  double x_value() const;
  bool lacked_line_ending() const { return lines_.lacked_line_ending(); }

  /// Has no cells if no header had the tag.
  const LvmTag& tag(std::string_view name) { return tags_[std::string(name)]; }
  /// The tag's first value, or an empty text.
  std::string value(std::string_view name);
  /// The names and units of the latest header, for comparing segments.
  std::vector<std::string> heading();

 private:
  void take_header_line(std::string_view line, std::string_view name);
  void start_segment();
  double number(std::string_view name, std::size_t column);

  const Source& source_;
  LineReader lines_;
  LvmPosition position_;
  std::map<std::string, LvmTag> tags_;
  bool in_header_ = false;
  bool in_special_block_ = false;
};

}  // namespace wearcast::io
