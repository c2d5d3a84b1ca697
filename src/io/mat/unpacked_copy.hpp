#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "mat/outline.hpp"

namespace wearcast::io {

/// A MATLAB file in memory that holds one variable of another, unpacked. libmatio reads this in its place,
/// since it does not compare a packed variable's checksum, and would unpack a struct twice.
class UnpackedCopy {
 public:
  /// Throws an input error if the variable is damaged.
  UnpackedCopy(const std::string& path, const PackedVariable& variable);

  /// It can be opened under this name while the object lives.
  std::string path() const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  std::unique_ptr<std::FILE, Close> memory_;
};

}  // namespace wearcast::io
