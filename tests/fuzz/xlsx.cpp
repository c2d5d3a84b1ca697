#include <zlib.h>

#include <array>

#include "fuzzing.hpp"
#include "wearcast/core/bytes.hpp"

namespace {

/// Stores the pieces between form feeds as the parts of a workbook. A changed archive would only fail its
/// checksums.
std::string archive_of(std::string_view pieces) {
  using Short = std::uint16_t;
  using Word = std::uint32_t;
  constexpr std::array<std::string_view, 5> kParts{"xl/sheet.xml", "xl/sharedStrings.xml", "xl/styles.xml",
                                                   "xl/workbook.xml", "xl/_rels/workbook.xml.rels"};
  std::string archive;
  std::string directory;
  for (const std::string_view name : kParts) {
    const std::string_view part = pieces.substr(0, pieces.find('\f'));
    pieces.remove_prefix(std::min(pieces.size(), part.size() + 1));
    const auto size = static_cast<Word>(part.size());
    const auto checksum = static_cast<Word>(crc32(0, reinterpret_cast<const Bytef*>(part.data()), size));
    std::string entry;
    wearcast::ByteWriter{entry}(Short{20}, Word{0}, Word{0}, checksum, size, size,
                                static_cast<Word>(name.size()));
    directory.append("PK\1\2\24\3").append(entry).append(10, '\0');
    wearcast::ByteWriter{directory}(static_cast<Word>(archive.size()));
    directory.append(name);
    archive.append("PK\3\4").append(entry).append(name).append(part);
  }
  std::string end = "PK\5\6";
  wearcast::ByteWriter{end}(Word{0}, Short{kParts.size()}, Short{kParts.size()},
                            static_cast<Word>(directory.size()), static_cast<Word>(archive.size()), Short{0});
  return archive + directory + end;
}

}  // namespace

void wearcast::fuzz::try_input(std::string_view bytes) {
  read_bytes(archive_of(bytes), {}, bytes.ends_with(' ') ? ColumnKind::text : ColumnKind::inferred);
}
