// A workbook is a zip archive of XML files, which are called its parts.
#pragma once

#include <zip.h>

#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "wearcast/core/error.hpp"

namespace wearcast::io {

Error damaged_workbook_error(const std::string& path);

class Archive {
 public:
  explicit Archive(std::string path);

  const std::string& path() const { return path_; }
  bool has(const std::string& part) const;
  /// For the small parts. One that is absent gives an empty document.
  pugi::xml_document document(const std::string& part) const;

 private:
  friend class PartReader;

  std::string path_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
};

/// Unpacks a part piece by piece.
class PartReader {
 public:
  /// Throws an input error if the part is absent, or says that it unpacks to more than `most_bytes`.
  PartReader(const Archive& archive, const std::string& part, std::uint64_t most_bytes);

  /// Returns false at the end, where the checksum has been compared.
  bool append_to(std::string& text);

 private:
  const std::string& path_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::uint64_t bytes_left_ = 0;
};

/// Gives the elements of a long list in a part. They are parsed in batches, since the tree of a whole sheet
/// would take eight times the memory of its text.
class ElementReader {
 public:
  ElementReader(const Archive& archive, const std::string& part);

  /// Goes on to the next element called `list`, whose children are called `item`. Returns whether there is
  /// one.
  bool enter(std::string_view list, std::string_view item);
  /// The next child, valid until the next call. Empty after the last, or if there is no such list.
  pugi::xml_node next();
  /// Unpacks the rest of the part, so that its checksum is compared.
  void finish();

 private:
  void read_more();
  void parse_batch();

  const std::string& path_;
  PartReader part_;
  /// What has been unpacked and not parsed.
  std::string text_;
  /// As in <x:row and </x:sheetData. The latter is empty once the list has ended.
  std::string item_start_;
  std::string list_end_;
  pugi::xml_document batch_;
  pugi::xml_node item_;
};

/// Some programs put a namespace's prefix before every name.
inline std::string_view local_name(const char* name) {
  const std::string_view whole = name;
  return whole.size() < 3 ? whole : whole.substr(whole.find(':') + 1);
}
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);

}  // namespace wearcast::io
