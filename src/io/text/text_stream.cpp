#include "text/text_stream.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "wearcast/core/error.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::io {
namespace {

constexpr std::size_t kStep = std::size_t{64} << 10;

Error read_failure(const std::string& path, int code = errno) {
  return input_error("Cannot read {}: {}.", path, std::strerror(code));
}

class PlainStream : public TextStream {
 public:
  PlainStream(std::string path, std::int64_t offset)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw read_failure(path_);
    if (offset == 0 || lseek(descriptor_, offset, SEEK_SET) >= 0) return;
    const int code = errno;
    close(descriptor_);
    throw read_failure(path_, code);
  }
  ~PlainStream() override { close(descriptor_); }

  std::size_t read(std::span<char> room) override {
    std::size_t filled = 0;
    while (filled < room.size()) {
      const ssize_t got = ::read(descriptor_, &room[filled], room.size() - filled);
      if (got == 0) break;
      if (got < 0 && errno != EINTR) throw read_failure(path_);
      if (got > 0) filled += static_cast<std::size_t>(got);
    }
    return filled;
  }

 private:
  std::string path_;
  int descriptor_;
};

class GzipStream : public TextStream {
 public:
  explicit GzipStream(std::string path)
      : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
    if (!file_) throw read_failure(path_);
    gzbuffer(file_.get(), kStep);
  }

  std::size_t read(std::span<char> room) override {
    const std::size_t got = gzfread(room.data(), 1, room.size(), file_.get());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    // Newer versions of zlib pass on a file with a bad header as it is.
    if (status != Z_OK || gzdirect(file_.get()) != 0) {
      throw input_error("{} is {}, so gzip cannot unpack it. Copy or pack it again.", path_,
                        status == Z_BUF_ERROR ? "cut off" : "damaged");
    }
    return got;
  }

 private:
  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

class RecodedStream : public TextStream {
 public:
  RecodedStream(std::unique_ptr<TextStream> bytes, std::string path, const std::string& encoding)
      : bytes_(std::move(bytes)), path_(std::move(path)), encoding_(encoding), recoder_(encoding) {}

  std::size_t read(std::span<char> room) override {
    while (text_.size() < room.size() && convert_more()) continue;
    const std::size_t got = text_.copy(room.data(), room.size());
    text_.erase(0, got);
    return got;
  }

 private:
  bool convert_more() {
    const std::size_t kept = raw_.size();
    raw_.resize(kept + kStep);
    const std::size_t got = bytes_->read({&raw_[kept], kStep});
    std::string_view rest(raw_.data(), kept + got);
    const std::size_t before = text_.size();
    const bool valid = recoder_.convert(rest, text_);
    line_ += std::ranges::count(std::string_view(text_).substr(before), '\n');
    if (!valid || (got == 0 && kept > 0)) {
      throw input_error("{}, line {}: the text is {} {}. Give the file's own encoding with [[encoding]].",
                        path_, line_, valid ? "cut off in a character of" : "not valid", encoding_);
    }
    raw_ = std::string(rest);
    return got > 0;
  }

  std::unique_ptr<TextStream> bytes_;
  std::string path_;
  std::string encoding_;
  Recoder recoder_;
  /// The start of a character whose end has not been read.
  std::string raw_;
  std::string text_;
  std::int64_t line_ = 1;
};

}  // namespace

std::unique_ptr<TextStream> open_text(const std::string& path, const Coding& coding, std::int64_t offset) {
  if (coding.is_plain()) return std::make_unique<PlainStream>(path, offset);
  std::unique_ptr<TextStream> stream = coding.gzip ? std::make_unique<GzipStream>(path) : open_text(path, {});
  if (!coding.encoding.empty())
    stream = std::make_unique<RecodedStream>(std::move(stream), path, coding.encoding);
  std::vector<char> passed(kStep);
  for (auto left = static_cast<std::size_t>(offset); left > 0;) {
    const std::size_t got = stream->read({passed.data(), std::min(left, kStep)});
    left = got == 0 ? 0 : left - got;
  }
  return stream;
}

std::string first_bytes(const std::string& path, const Coding& coding) {
  std::string bytes(8192, '\0');
  bytes.resize(open_text(path, coding)->read(bytes));
  return bytes;
}

}  // namespace wearcast::io
