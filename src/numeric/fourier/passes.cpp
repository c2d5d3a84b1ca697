// Vectors run across independent butterflies, so their width does not change any result.
#include "fourier/passes.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fourier/passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::numeric::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 4>;

/// A complex number in each lane.
struct Terms {
  hn::Vec<Tag> real;
  hn::Vec<Tag> imaginary;
};

HWY_INLINE Terms operator+(Terms a, Terms b) {
  return {hn::Add(a.real, b.real), hn::Add(a.imaginary, b.imaginary)};
}
HWY_INLINE Terms operator-(Terms a, Terms b) {
  return {hn::Sub(a.real, b.real), hn::Sub(a.imaginary, b.imaginary)};
}
HWY_INLINE Terms operator*(double factor, Terms a) {
  return {hn::Mul(hn::Set(Tag(), factor), a.real), hn::Mul(hn::Set(Tag(), factor), a.imaginary)};
}
HWY_INLINE Terms operator*(Terms a, Terms b) {
  return {hn::Sub(hn::Mul(a.real, b.real), hn::Mul(a.imaginary, b.imaginary)),
          hn::Add(hn::Mul(a.real, b.imaginary), hn::Mul(a.imaginary, b.real))};
}
/// a + i b and a - i b.
HWY_INLINE Terms plus_i(Terms a, Terms b) {
  return {hn::Sub(a.real, b.imaginary), hn::Add(a.imaginary, b.real)};
}
HWY_INLINE Terms minus_i(Terms a, Terms b) {
  return {hn::Add(a.real, b.imaginary), hn::Sub(a.imaginary, b.real)};
}

HWY_INLINE std::array<Terms, 2> butterfly(const std::array<Terms, 2>& a) {
  return {a[0] + a[1], a[0] - a[1]};
}

HWY_INLINE std::array<Terms, 3> butterfly(const std::array<Terms, 3>& a) {
  constexpr double kSine60 = 0.86602540378443865;
  const Terms sum = a[1] + a[2];
  const Terms middle = a[0] - 0.5 * sum;
  const Terms side = kSine60 * (a[1] - a[2]);
  return {a[0] + sum, minus_i(middle, side), plus_i(middle, side)};
}

HWY_INLINE std::array<Terms, 4> butterfly(const std::array<Terms, 4>& a) {
  const auto [even_sum, even_difference] = butterfly(std::array{a[0], a[2]});
  const auto [odd_sum, odd_difference] = butterfly(std::array{a[1], a[3]});
  return {even_sum + odd_sum, minus_i(even_difference, odd_difference), even_sum - odd_sum,
          plus_i(even_difference, odd_difference)};
}

HWY_INLINE std::array<Terms, 5> butterfly(const std::array<Terms, 5>& a) {
  constexpr double kCosine72 = 0.30901699437494742;
  constexpr double kCosine144 = -0.80901699437494742;
  constexpr double kSine72 = 0.95105651629515357;
  constexpr double kSine144 = 0.58778525229247313;
  const auto [outer_sum, outer_difference] = butterfly(std::array{a[1], a[4]});
  const auto [inner_sum, inner_difference] = butterfly(std::array{a[2], a[3]});
  const Terms first = a[0] + kCosine72 * outer_sum + kCosine144 * inner_sum;
  const Terms second = a[0] + kCosine144 * outer_sum + kCosine72 * inner_sum;
  const Terms first_side = kSine72 * outer_difference + kSine144 * inner_difference;
  const Terms second_side = kSine144 * outer_difference - kSine72 * inner_difference;
  return {a[0] + outer_sum + inner_sum, minus_i(first, first_side), minus_i(second, second_side),
          plus_i(second, second_side), plus_i(first, first_side)};
}

/// The addresses are copied, since the compiler cannot tell that stores leave an array's own pointers alone.
struct Input {
  const double* real;
  const double* imaginary;

  Input(const double* real_parts, const double* imaginary_parts)
      : real(real_parts), imaginary(imaginary_parts) {}
  explicit Input(const ComplexArray& array) : real(array.real.data()), imaginary(array.imaginary.data()) {}
  HWY_INLINE Terms load(std::size_t at) const {
    return {hn::Load(Tag(), real + at), hn::Load(Tag(), imaginary + at)};
  }
  HWY_INLINE Terms repeat(std::size_t at) const {
    return {hn::Set(Tag(), real[at]), hn::Set(Tag(), imaginary[at])};
  }

  template <std::size_t Radix>
  HWY_INLINE std::array<Terms, Radix> transform(std::size_t first, std::size_t step) const {
    std::array<Terms, Radix> terms;
    HWY_UNROLL(5)
    for (std::size_t j = 0; j < Radix; ++j) terms[j] = load(first + j * step);
    return butterfly(terms);
  }
};

/// There is only one sequence, so the lanes take neighbouring butterflies.
void run_first_pass(const FourierPass& pass, const Input in, double* real, double* imaginary) {
  const Input twiddles(pass.twiddles);
  const std::size_t count = pass.count;
  for (std::size_t p = 0; p < count; p += hn::Lanes(Tag())) {
    std::array<Terms, 4> out = in.transform<4>(p, count);
    HWY_UNROLL(3)
    for (std::size_t k = 1; k < 4; ++k) out[k] = out[k] * twiddles.load((k - 1) * count + p);
    hn::StoreInterleaved4(out[0].real, out[1].real, out[2].real, out[3].real, Tag(), real + 4 * p);
    hn::StoreInterleaved4(out[0].imaginary, out[1].imaginary, out[2].imaginary, out[3].imaginary, Tag(),
                          imaginary + 4 * p);
  }
}

template <std::size_t Radix>
void run_later_pass(const FourierPass& pass, const Input in, double* real, double* imaginary) {
  const Input twiddles(pass.twiddles);
  const std::size_t count = pass.count;
  const std::size_t stride = pass.stride;
  for (std::size_t p = 0; p < count; ++p) {
    for (std::size_t q = 0; q < stride; q += hn::Lanes(Tag())) {
      const std::array<Terms, Radix> out = in.transform<Radix>(q + stride * p, stride * count);
      HWY_UNROLL(5)
      for (std::size_t k = 0; k < Radix; ++k) {
        const Terms term = k == 0 ? out[0] : out[k] * twiddles.repeat((k - 1) * count + p);
        hn::Store(term.real, Tag(), real + q + stride * (Radix * p + k));
        hn::Store(term.imaginary, Tag(), imaginary + q + stride * (Radix * p + k));
      }
    }
  }
}

template <bool TwiddlesFirst>
void run_in_place(const FourierPass& pass, double* real, double* imaginary) {
  const Input in(real, imaginary);
  const Input twiddles(pass.twiddles);
  const std::size_t count = pass.count;
  for (std::size_t p = 0; p < count; p += hn::Lanes(Tag())) {
    std::array terms{in.load(p), in.load(p + count), in.load(p + 2 * count), in.load(p + 3 * count)};
    if constexpr (!TwiddlesFirst) terms = butterfly(terms);
    HWY_UNROLL(3)
    for (std::size_t k = 1; k < 4; ++k) terms[k] = terms[k] * twiddles.load((k - 1) * count + p);
    if constexpr (TwiddlesFirst) terms = butterfly(terms);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < 4; ++k) {
      hn::Store(terms[k].real, Tag(), real + p + k * count);
      hn::Store(terms[k].imaginary, Tag(), imaginary + p + k * count);
    }
  }
}

void run_split(const FourierPass& pass, double* real, double* imaginary) {
  run_in_place<false>(pass, real, imaginary);
}
/// Exchanging the real and imaginary parts turns a transform into its inverse.
void run_join(const FourierPass& pass, double* first_parts, double* second_parts) {
  run_in_place<true>(pass, second_parts, first_parts);
}

void run_any_pass(const FourierPass& pass, const ComplexArray& in, ComplexArray& out) {
  constexpr std::array kByRadix{run_later_pass<2>, run_later_pass<3>, run_later_pass<4>, run_later_pass<5>};
  (pass.stride == 1 ? run_first_pass : kByRadix[pass.radix - 2])(pass, Input(in), out.real.data(),
                                                                 out.imaginary.data());
}

}  // namespace
}  // namespace wearcast::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::numeric {

HWY_EXPORT(run_any_pass);
HWY_EXPORT(run_split);
HWY_EXPORT(run_join);

void split_in_four(const FourierPass& pass, ComplexArray& terms, std::size_t first) {
  HWY_DYNAMIC_DISPATCH(run_split)(pass, &terms.real[first], &terms.imaginary[first]);
}

void join_four(const FourierPass& pass, ComplexArray& terms, std::size_t first) {
  HWY_DYNAMIC_DISPATCH(run_join)(pass, &terms.real[first], &terms.imaginary[first]);
}

void run_pass(const FourierPass& pass, const ComplexArray& in, ComplexArray& out) {
  HWY_DYNAMIC_DISPATCH(run_any_pass)(pass, in, out);
}

}  // namespace wearcast::numeric
#endif
