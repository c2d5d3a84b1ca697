#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wearcast::io {

/// A pattern such as {tool}/cut_{cut}.csv, for the ends of paths.
class PathPattern {
 public:
  /// Throws an input error for a malformed one.
  explicit PathPattern(std::string text);

  const std::string& text() const { return text_; }
  /// Each name once, in order.
  const std::vector<std::string>& fields() const { return fields_; }
  /// The number of names in a path that it describes: 1 for a file's alone.
  std::size_t depth() const { return names_.size(); }
  /// Whether files at all depths of a folder count alike.
  bool is_for_any_depth() const { return any_depth_; }
  /// Whether it leaves the extension open, so that it would match a README too.
  bool has_open_end() const { return names_.back().back().kind != Piece::Kind::text; }

  /// The fields' values, if the path ends in names that match.
  std::optional<std::vector<std::string>> match(const std::filesystem::path& path) const;

 private:
  struct Piece {
    enum class Kind { text, field, star };
    Kind kind = Kind::text;
    /// In lower case.
    std::string text;
    std::size_t field = 0;
    /// Whether it takes as many letters as it can, or as few.
    bool is_greedy = true;
  };
  class NameMatcher;

  std::vector<Piece> parse_name(std::string_view name);

  std::string text_;
  std::vector<std::string> fields_;
  std::vector<std::vector<Piece>> names_;
  bool any_depth_ = false;
};

}  // namespace wearcast::io
