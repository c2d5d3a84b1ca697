#pragma once

#include <cstddef>

#include "wearcast/numeric/fourier.hpp"

namespace wearcast::numeric {

/// One step of Stockham's transform. It splits `stride` interleaved sequences of `radix * count` terms each
/// into `radix` times as many, of `count` terms.
struct FourierPass {
  /// From 2 to 5.
  std::size_t radix = 0;
  std::size_t count = 0;
  /// A multiple of 4. Or it is 1, with a radix of 4 and a count that is a multiple of 4.
  std::size_t stride = 0;
  /// At (k - 1) * count + p, the factor of output k of butterfly p.
  ComplexArray twiddles;
};

void run_pass(const FourierPass& pass, const ComplexArray& in, ComplexArray& out);

/// A first pass in place, on the terms from `first` on. It leaves its four sequences one after the other.
void split_in_four(const FourierPass& pass, ComplexArray& terms, std::size_t first);
/// The inverse of that, times 4.
void join_four(const FourierPass& pass, ComplexArray& terms, std::size_t first);

}  // namespace wearcast::numeric
