#include "wearcast/numeric/fourier.hpp"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "fourier/passes.hpp"
#include "fourier/unit_roots.hpp"

namespace wearcast::numeric {
namespace {

Complex term_of(const ComplexArray& array, std::size_t at) { return {array.real[at], array.imaginary[at]}; }

void set_term(ComplexArray& array, std::size_t at, Complex term) {
  array.real[at] = term.real;
  array.imaginary[at] = term.imaginary;
}

void clear_from(ComplexArray& array, std::size_t first) {
  std::ranges::fill(std::span(array.real).subspan(first), 0.0);
  std::ranges::fill(std::span(array.imaginary).subspan(first), 0.0);
}

/// The least multiple of 16 from `length` up that has no prime factors but 2, 3 and 5.
std::size_t fast_length(std::size_t length) {
  std::size_t best = SIZE_MAX;
  for (std::size_t fives = 16; fives < best; fives *= 5) {
    for (std::size_t threes = fives; threes < best; threes *= 3) {
      std::size_t candidate = threes;
      while (candidate < length) candidate *= 2;
      best = std::min(best, candidate);
    }
  }
  return best;
}

FourierPass make_pass(const UnitRoots& roots, std::size_t radix, std::size_t count, std::size_t stride) {
  FourierPass pass{radix, count, stride};
  pass.twiddles.resize((radix - 1) * count);
  for (std::size_t k = 1; k < radix; ++k) {
    for (std::size_t p = 0; p < count; ++p)
      set_term(pass.twiddles, (k - 1) * count + p, roots[k * p * stride]);
  }
  return pass;
}

}  // namespace

/// The transform of a `fast_length`.
class FastFourier {
 public:
  explicit FastFourier(std::size_t length) {
    const UnitRoots roots(length);
    std::size_t stride = 1;
    for (const std::size_t radix : {4U, 2U, 3U, 5U}) {
      for (; length / stride % radix == 0; stride *= radix) {
        passes_.push_back(make_pass(roots, radix, length / stride / radix, stride));
      }
    }
    other_.resize(length);
  }

  std::size_t length() const { return other_.size(); }

  void forward(ComplexArray& terms) {
    for (const FourierPass& pass : passes_) {
      run_pass(pass, terms, other_);
      std::swap(terms, other_);
    }
  }
  /// The inverse, times the length.
  void backward(ComplexArray& terms) {
    std::swap(terms.real, terms.imaginary);
    forward(terms);
    std::swap(terms.real, terms.imaginary);
  }

 private:
  std::vector<FourierPass> passes_;
  ComplexArray other_;
};

/// Circular convolution with one filter. A long sequence is split in four, again and again, until the parts
/// fit the cache. Each is then transformed, multiplied and transformed back at once, since the order of the
/// spectrum does not matter.
class Convolution {
 public:
  explicit Convolution(std::size_t least_length)
      : fast_(fast_length((least_length - 1) / parts_of(least_length) + 1)) {
    part_.resize(fast_.length());
    filter_.resize(parts_of(least_length) * fast_.length());
    const UnitRoots roots(length());
    for (std::size_t count = length() / 4; count >= fast_.length(); count /= 4)
      splits_.push_back(make_pass(roots, 4, count, length() / (4 * count)));
  }

  std::size_t length() const { return filter_.size(); }

  /// `write` sets the filter's terms, which start as 0. Results are times the length.
  void set_filter(auto write) {
    clear_from(filter_, 0);
    write(filter_);
    transform(filter_, 0, 0, false);
  }
  void apply(ComplexArray& terms) { transform(terms, 0, 0, true); }

 private:
  static std::size_t parts_of(std::size_t length) {
    constexpr std::size_t kLongestPart = 4096;
    std::size_t parts = 1;
    while (length > parts * kLongestPart) parts *= 4;
    return parts;
  }

  void transform(ComplexArray& terms, std::size_t first, std::size_t depth, bool filters) {
    if (depth < splits_.size()) {
      split_in_four(splits_[depth], terms, first);
      for (std::size_t k = 0; k < 4; ++k)
        transform(terms, first + k * splits_[depth].count, depth + 1, filters);
      if (filters) join_four(splits_[depth], terms, first);
      return;
    }
    std::copy_n(&terms.real[first], part_.size(), part_.real.data());
    std::copy_n(&terms.imaginary[first], part_.size(), part_.imaginary.data());
    fast_.forward(part_);
    if (filters) {
      for (std::size_t k = 0; k < part_.size(); ++k)
        set_term(part_, k, term_of(part_, k) * term_of(filter_, first + k));
      fast_.backward(part_);
    }
    std::ranges::copy(part_.real, &terms.real[first]);
    std::ranges::copy(part_.imaginary, &terms.imaginary[first]);
  }

  FastFourier fast_;
  std::vector<FourierPass> splits_;
  ComplexArray part_;
  ComplexArray filter_;
};

/// The first `outputs` terms of a transform of any length. Unless that is a fast one, they come from a
/// convolution with a chirp (Bluestein 1970).
class ComplexFourier {
 public:
  ComplexFourier(std::size_t length, std::size_t outputs)
      : length_(length),
        outputs_(outputs),
        method_(fast_length(length) == length ? Method(FastFourier(length))
                                              : Method(Convolution(length + outputs - 1))) {
    terms_.resize(std::visit([](const auto& method) { return method.length(); }, method_));
    if (auto* convolution = std::get_if<Convolution>(&method_))
      convolution->set_filter([&](ComplexArray& filter) { make_chirp(filter); });
  }

  /// `input` gives each term. The result lasts until the next call.
  template <class Input>
  const ComplexArray& forward(Input input) {
    if (auto* fast = std::get_if<FastFourier>(&method_)) {
      for (std::size_t j = 0; j < length_; ++j) set_term(terms_, j, input(j));
      fast->forward(terms_);
      return terms_;
    }
    for (std::size_t j = 0; j < length_; ++j) set_term(terms_, j, input(j) * term_of(chirp_, j));
    clear_from(terms_, length_);
    std::get<Convolution>(method_).apply(terms_);
    for (std::size_t k = 0; k < outputs_; ++k) set_term(terms_, k, term_of(terms_, k) * term_of(chirp_, k));
    return terms_;
  }

 private:
  using Method = std::variant<FastFourier, Convolution>;

  void make_chirp(ComplexArray& filter) {
    const double scale = 1 / static_cast<double>(filter.size());
    const UnitRoots roots(2 * length_);
    chirp_.resize(length_);
    // `square` is j * j, modulo twice the length.
    for (std::size_t j = 0, square = 0; j < length_; ++j) {
      const Complex term = roots[square];
      set_term(chirp_, j, term);
      const Complex conjugate{term.real * scale, -term.imaginary * scale};
      if (j < outputs_) set_term(filter, j, conjugate);
      if (j > 0) set_term(filter, filter.size() - j, conjugate);
      square += 2 * j + 1;
      if (square >= 2 * length_) square -= 2 * length_;
    }
  }

  std::size_t length_;
  std::size_t outputs_;
  Method method_;
  ComplexArray terms_;
  ComplexArray chirp_;
};

/// An even number of values is transformed as half as many complex ones.
struct RealFourier::Plan {
  explicit Plan(std::size_t values)
      : length(values), half(values / 2), complex(is_even() ? half : values, is_even() ? half : half + 1) {
    if (!is_even()) return;
    const UnitRoots roots(length);
    twiddles.resize(half);
    for (std::size_t k = 0; k < half; ++k) set_term(twiddles, k, roots[k]);
  }
  bool is_even() const { return length % 2 == 0; }

  std::size_t length;
  std::size_t half;
  ComplexFourier complex;
  ComplexArray twiddles;
};

RealFourier::RealFourier(std::size_t length) : plan_(std::make_unique<Plan>(length)) {}
RealFourier::RealFourier(RealFourier&&) noexcept = default;
RealFourier& RealFourier::operator=(RealFourier&&) noexcept = default;
RealFourier::~RealFourier() = default;

std::size_t RealFourier::length() const { return plan_->length; }

void RealFourier::forward(std::span<const double> values, ComplexArray& spectrum) {
  const std::size_t half = plan_->half;
  spectrum.resize(half + 1);
  if (!plan_->is_even()) {
    const ComplexArray& terms = plan_->complex.forward([&](std::size_t j) { return Complex{values[j], 0}; });
    for (std::size_t k = 0; k <= half; ++k) set_term(spectrum, k, term_of(terms, k));
    return;
  }
  const ComplexArray& pairs = plan_->complex.forward([&](std::size_t j) {
    return Complex{values[2 * j], values[2 * j + 1]};
  });
  set_term(spectrum, 0, {pairs.real[0] + pairs.imaginary[0], 0});
  set_term(spectrum, half, {pairs.real[0] - pairs.imaginary[0], 0});
  for (std::size_t k = 1; k < half; ++k) {
    // Symmetry separates the spectra of the values in even and in odd places.
    const Complex own = term_of(pairs, k);
    const Complex mirrored = term_of(pairs, half - k);
    const Complex odd =
        Complex{own.imaginary + mirrored.imaginary, mirrored.real - own.real} * term_of(plan_->twiddles, k);
    set_term(spectrum, k,
             {0.5 * (own.real + mirrored.real + odd.real),
              0.5 * (own.imaginary - mirrored.imaginary + odd.imaginary)});
  }
}

// Hartley's transform is the real part of Fourier's less the imaginary one, and is its own inverse.
void RealFourier::inverse(ComplexArray& spectrum, std::span<double> values) {
  const std::size_t length = plan_->length;
  const auto write_hartley = [&](double scale) {
    values[0] = spectrum.real[0] * scale;
    if (plan_->is_even()) values[length / 2] = spectrum.real[length / 2] * scale;
    for (std::size_t k = 1; 2 * k < length; ++k) {
      values[k] = (spectrum.real[k] - spectrum.imaginary[k]) * scale;
      values[length - k] = (spectrum.real[k] + spectrum.imaginary[k]) * scale;
    }
  };
  write_hartley(1);
  forward(values, spectrum);
  write_hartley(1 / static_cast<double>(length));
}

}  // namespace wearcast::numeric
