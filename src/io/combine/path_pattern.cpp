#include "combine/path_pattern.hpp"

#include <algorithm>
#include <span>

#include "formats.hpp"
#include "listing.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {

/// Matches one name of a path, in a time that is polynomial in its length.
class PathPattern::NameMatcher {
 public:
  /// `values` has those of the fields in the names before, which must be the same here.
  NameMatcher(std::span<const Piece> pieces, std::string_view name, std::vector<std::string>& values)
      : pieces_(pieces),
        name_(name),
        lower_(lower_case(name)),
        values_(values),
        tried_(pieces.size() * (name.size() + 1)) {}

  bool matches(std::size_t piece = 0, std::size_t start = 0) {
    if (piece == pieces_.size()) return start == name_.size();
    if (std::exchange(tried_[piece * (name_.size() + 1) + start], 1) != 0) return false;
    const Piece& own = pieces_[piece];
    const bool is_field = own.kind == Piece::Kind::field;
    if (own.kind == Piece::Kind::text || (is_field && !values_[own.field].empty())) {
      const std::string text = is_field ? lower_case(values_[own.field]) : own.text;
      return std::string_view(lower_).substr(start).starts_with(text) &&
             matches(piece + 1, start + text.size());
    }
    const std::size_t least = is_field ? 1 : 0;
    const std::size_t most = name_.size() - start;
    for (std::size_t step = 0; least + step <= most; ++step) {
      const std::size_t length = own.is_greedy ? most - step : least + step;
      if (!matches(piece + 1, start + length)) continue;
      if (is_field) values_[own.field] = name_.substr(start, length);
      return true;
    }
    return false;
  }

 private:
  std::span<const Piece> pieces_;
  std::string_view name_;
  std::string lower_;
  std::vector<std::string>& values_;
  std::vector<std::uint8_t> tried_;
};

PathPattern::PathPattern(std::string text) : text_(std::move(text)) {
  constexpr std::size_t kMostBytes = 1000;
  if (text_.size() > kMostBytes)
    throw input_error("[[path]] is longer than the limit of {}.", counted(kMostBytes, "byte"));
  std::string_view rest = text_;
  if (rest.starts_with("./")) rest.remove_prefix(2);
  any_depth_ = rest.starts_with("**/");
  if (any_depth_) rest.remove_prefix(3);
  for (std::size_t end = 0; end != std::string_view::npos; rest.remove_prefix(end + 1)) {
    end = rest.find('/');
    names_.push_back(parse_name(rest.substr(0, end)));
  }
  any_depth_ = any_depth_ || names_.size() == 1;
}

std::vector<PathPattern::Piece> PathPattern::parse_name(std::string_view name) {
  using enum Piece::Kind;
  const auto refuse = [&](std::string_view cause) {
    return input_error("[[path]]: {} {}. A pattern looks like '{{tool}}/cut_{{cut}}.csv'.", in_quotes(text_),
                       cause);
  };
  if (name.empty()) throw refuse("must lead from the data's folder to a file");
  std::vector<Piece> pieces;
  while (!name.empty()) {
    Piece piece{name[0] == '*' ? star : name[0] == '{' ? field : Piece::Kind::text};
    std::size_t length = piece.kind == star ? 1 : std::min(name.find_first_of("{}*"), name.size());
    if (piece.kind == field) {
      length = name.find_first_of("{}", 1);
      if (length == std::string_view::npos || name[length] != '}') throw refuse("has a { without its }");
      const std::string title(trim(name.substr(1, length++ - 1)));
      if (title.empty() || !is_valid_text(title)) throw refuse("has a field without a name");
      piece.field = find_name(fields_, title).value_or(fields_.size());
      if (piece.field == fields_.size()) fields_.push_back(title);
    } else if (piece.kind != star) {
      if (length == 0) throw refuse("has a } without its {");
      piece.text = lower_case(name.substr(0, length));
    }
    for (Piece& earlier : pieces) {
      if (piece.kind == field && earlier.kind == field && earlier.field == piece.field)
        throw refuse("has a field twice in one name");
      // In {tool}_*.csv, the star stands for all that follows the tool.
      if (piece.kind == star && earlier.kind == field) earlier.is_greedy = false;
    }
    if (piece.kind != Piece::Kind::text && !pieces.empty() && pieces.back().kind != Piece::Kind::text)
      throw refuse("needs some text between two fields or stars, to tell where one ends");
    pieces.push_back(std::move(piece));
    name.remove_prefix(length);
  }
  return pieces;
}

std::optional<std::vector<std::string>> PathPattern::match(const std::filesystem::path& path) const {
  const std::vector<std::filesystem::path> names(path.begin(), path.end());
  if (names.size() < depth() + (path.is_absolute() ? 1 : 0)) return std::nullopt;
  std::vector<std::string> values(fields_.size());
  const auto matches = [&](std::size_t level, const std::filesystem::path& name) {
    return NameMatcher(names_[level], name.native(), values).matches();
  };
  for (std::size_t level = 0; level + 1 < depth(); ++level) {
    if (!matches(level, names[names.size() - depth() + level])) return std::nullopt;
  }
  // An extension is no part of a field, and a pattern that ends in .csv takes .csv.gz too.
  const std::filesystem::path& name = names.back();
  const std::filesystem::path unpacked = extension_of(name) == ".gz" ? name.stem() : name;
  const std::size_t last = depth() - 1;
  if ((is_data_file(name) && names_[last].back().kind == Piece::Kind::field &&
       matches(last, unpacked.stem())) ||
      matches(last, name) || (unpacked != name && matches(last, unpacked)))
    return values;
  return std::nullopt;
}

}  // namespace wearcast::io
