#include <array>

#include "fuzzing.hpp"

/// A last byte below 32 chooses options.
void wearcast::fuzz::try_input(std::string_view bytes) {
  ReadOptions options;
  ColumnKind kind = ColumnKind::inferred;
  if (const std::size_t choice = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.back());
      choice > 10 && choice < 32) {
    bytes.remove_suffix(1);
    if (choice < 14) options.header = static_cast<Header>(choice - 11);
    if (choice >= 14 && choice < 18) options.separator = ",;\t "[choice - 14];
    if (choice >= 18 && choice < 20) options.decimal_mark = ".,"[choice - 18];
    if (choice >= 20 && choice < 25) kind = static_cast<ColumnKind>(choice - 20);
    if (choice == 25) options.skip = 1;
    if (choice == 26) options.encoding = "windows-1252";
    if (choice == 27) options.missing = {"", "-1", "x"};
    if (choice == 28) options.date_order = DateOrder::mdy;
    if (choice == 29) options.file_column = "file";
  }
  read_bytes(bytes, options, kind);
}
