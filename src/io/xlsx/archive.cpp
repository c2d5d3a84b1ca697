#include "xlsx/archive.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "source.hpp"
#include "text/line_reader.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

constexpr std::uint64_t kMegabyte = 1 << 20;
constexpr unsigned kXmlOptions = pugi::parse_escapes | pugi::parse_cdata | pugi::parse_eol |
                                 pugi::parse_ws_pcdata_single | pugi::parse_embed_pcdata |
                                 pugi::parse_fragment;

/// Much quicker than `find` where the first letter is common, as < is.
std::size_t find_text(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? std::string::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

bool ends_name(std::string_view text, std::size_t at) {
  return at < text.size() && std::string_view(" \t\r\n/>").find(text[at]) != std::string_view::npos;
}

/// The start of the first tag that opens an element of that name, up to the end of the name.
std::string_view find_start_tag(std::string_view text, std::string_view name) {
  constexpr std::size_t kLongestPrefix = 32;
  for (std::size_t at = 0; (at = find_text(text, name, at)) != std::string::npos; ++at) {
    const std::string_view before = text.substr(0, at).substr(at - std::min(at, kLongestPrefix));
    const std::size_t open = before.find_last_of("</> \"");
    if (open != std::string::npos && before[open] == '<' &&
        (before.ends_with('<') || before.ends_with(':')) && ends_name(text, at + name.size()))
      return {&before[open], before.size() - open + name.size()};
  }
  return {};
}

}  // namespace

Error damaged_workbook_error(const std::string& path) { return damaged_file_error(path, "a workbook"); }

Archive::Archive(std::string path)
    : path_(std::move(path)), zip_(zip_open(path_.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!zip_) throw damaged_workbook_error(path_);
}

bool Archive::has(const std::string& part) const {
  return zip_name_locate(zip_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
}

pugi::xml_document Archive::document(const std::string& part) const {
  pugi::xml_document document;
  if (!has(part)) return document;
  std::string text;
  for (PartReader reader(*this, part, 64 * kMegabyte); reader.append_to(text);) continue;
  if (!document.load_buffer(text.data(), text.size(), kXmlOptions)) throw damaged_workbook_error(path_);
  return document;
}

PartReader::PartReader(const Archive& archive, const std::string& part, std::uint64_t most_bytes)
    : path_(archive.path()), file_(zip_fopen(archive.zip_.get(), part.c_str(), ZIP_FL_NOCASE), zip_fclose) {
  zip_stat_t sizes{};
  if (!file_ || zip_stat(archive.zip_.get(), part.c_str(), ZIP_FL_NOCASE, &sizes) != 0)
    throw damaged_workbook_error(path_);
  bytes_left_ = sizes.size;
  if (sizes.size > most_bytes) {
    throw input_error("{}: its part {} unpacks to more than the limit of {} MB. Save the table as CSV.",
                      path_, in_quotes(part), with_thousands(std::to_string(most_bytes / kMegabyte)));
  }
  // Real sheets shrink to a tenth or so.
  constexpr std::uint64_t kMostGrowth = 200;
  const auto packed = std::min(sizes.comp_size, static_cast<std::uint64_t>(stamp_of(path_).bytes));
  if (sizes.size > std::max(16 * kMegabyte, kMostGrowth * packed)) {
    throw input_error(
        "{}: its part {} unpacks to more than the limit of {} times its size. Save the table as CSV.", path_,
        in_quotes(part), kMostGrowth);
  }
}

bool PartReader::append_to(std::string& text) {
  // Small enough that the tree of a piece stays in the cache. The byte past the stated size shows a lie.
  const std::size_t step = std::min<std::uint64_t>(64 << 10, bytes_left_ + 1);
  const std::size_t before = text.size();
  text.resize(before + step);
  const zip_int64_t got = zip_fread(file_.get(), &text[before], step);
  if (got < 0 || std::cmp_greater(got, bytes_left_)) throw damaged_workbook_error(path_);
  bytes_left_ -= static_cast<std::uint64_t>(got);
  text.resize(before + static_cast<std::size_t>(got));
  return got > 0;
}

ElementReader::ElementReader(const Archive& archive, const std::string& part)
    : path_(archive.path()), part_(archive, part, 2048 * kMegabyte) {}

bool ElementReader::enter(std::string_view list, std::string_view item) {
  std::string_view tag;
  while ((tag = find_start_tag(text_, list)).empty()) {
    // A tag may lie across two pieces.
    constexpr std::size_t kKept = 64;
    text_.erase(0, text_.size() - std::min(text_.size(), kKept));
    if (!part_.append_to(text_)) return false;
  }
  const std::string_view prefix = tag.substr(1, tag.size() - 1 - list.size());
  item_start_ = fmt::format("<{}{}", prefix, item);
  list_end_ = fmt::format("</{}{}", prefix, list);
  text_.erase(0, static_cast<std::size_t>(tag.data() - text_.data()));
  while (text_.find('>') == std::string::npos) read_more();
  const std::size_t close = text_.find('>');
  if (text_[close - 1] == '/') list_end_.clear();
  text_.erase(0, close + 1);
  return true;
}

pugi::xml_node ElementReader::next() {
  for (item_ = item_.next_sibling(); !item_ || item_.name() != std::string_view(item_start_).substr(1);) {
    if (item_) {
      item_ = item_.next_sibling();
    } else if (list_end_.empty()) {
      break;
    } else {
      parse_batch();
    }
  }
  return item_;
}

void ElementReader::finish() {
  for (text_.clear(); part_.append_to(text_);) text_.clear();
}

void ElementReader::read_more() {
  if (text_.size() > kLongestLine) {
    throw input_error(
        "{}: a row or a text is longer than the limit of {} MB. Check that the sheet is a table.", path_,
        kLongestLine >> 20);
  }
  if (!part_.append_to(text_)) throw damaged_workbook_error(path_);
}

/// Parses up to the end of the list, or else up to the last item, which may not be whole yet.
void ElementReader::parse_batch() {
  std::size_t end = 0;
  for (std::size_t searched = 0;; read_more()) {
    end = find_text(text_, list_end_, searched);
    if (end != std::string::npos) {
      list_end_.clear();
      break;
    }
    const std::size_t last = std::string_view(text_).substr(searched).rfind(item_start_);
    end = last == std::string::npos ? 0 : searched + last;
    if (end > 0 && ends_name(text_, end + item_start_.size())) break;
    searched = text_.size() - std::min(text_.size(), list_end_.size());
  }
  if (!batch_.load_buffer(text_.data(), end, kXmlOptions, pugi::encoding_utf8))
    throw damaged_workbook_error(path_);
  text_.erase(0, end);
  item_ = batch_.first_child();
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

}  // namespace wearcast::io
