#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "wearcast/core/error.hpp"

namespace wearcast::cli {

/// Lines for standard output or error, written when there are many or on `flush`.
class LineWriter {
 public:
  explicit LineWriter(std::FILE* file) : file_(file) {}

  void add(std::string_view line) {
    (lines_ += line) += '\n';
    if (lines_.size() >= kFullBytes) flush();
  }

  void flush() {
    if (std::fwrite(lines_.data(), 1, lines_.size(), file_) != lines_.size() || std::fflush(file_) != 0)
      throw run_error("Cannot write to standard {}: {}.", file_ == stdout ? "output" : "error",
                      std::strerror(errno));
    lines_.clear();
  }

 private:
  static constexpr std::size_t kFullBytes = 1 << 16;

  std::FILE* file_;
  std::string lines_;
};

}  // namespace wearcast::cli
