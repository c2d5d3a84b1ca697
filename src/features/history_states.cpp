// Each history term as a state that takes one row at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "intervals.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// `Term` has `next(value)` and the members `head`, of doubles alone, and `tail`, a vector of such.
template <class Term>
class StateOf final : public RowState {
 public:
  explicit StateOf(Term term) : term_(std::move(term)) {}

  void take(std::span<double> values) override {
    for (double& value : values) value = term_.next(value);
  }

  std::vector<double> save() const override {
    std::vector<double> saved(kHead + term_.tail.size() * kEntry);
    std::memcpy(saved.data(), &term_.head, sizeof term_.head);
    if (saved.size() > kHead)
      std::memcpy(&saved[kHead], term_.tail.data(), (saved.size() - kHead) * sizeof(double));
    return saved;
  }

  void restore(std::span<const double> saved) override {
    term_.head = {};
    term_.tail.clear();
    if (saved.empty()) return;
    if (saved.size() < kHead || (saved.size() - kHead) % kEntry != 0) throw misfit();
    std::memcpy(static_cast<void*>(&term_.head), saved.data(), sizeof term_.head);
    term_.tail.resize((saved.size() - kHead) / kEntry);
    if (saved.size() > kHead)
      std::memcpy(static_cast<void*>(term_.tail.data()), &saved[kHead],
                  (saved.size() - kHead) * sizeof(double));
    if constexpr (requires { term_.head.place; }) {
      const auto last = static_cast<double>(std::min(term_.tail.size(), term_.length - 1));
      if (term_.tail.size() > term_.length || !(term_.head.place >= 0 && term_.head.place <= last))
        throw misfit();
    }
  }

 private:
  static Error misfit() { return run_error("A saved window does not suit its term."); }

  static constexpr std::size_t kHead = sizeof(Term::head) / sizeof(double);
  static constexpr std::size_t kEntryBytes = sizeof(typename decltype(Term::tail)::value_type);
  static constexpr std::size_t kEntry = kEntryBytes / sizeof(double);

  Term term_;
};

/// Rows come in blocks of the window's length, so a window is the end of one block and the start of the next
/// (van Herk 1992). Each takes a fixed number of joins, and no value is ever subtracted again, so an outlier
/// leaves no trace once it is out of the window.
template <class Summary>
struct Window {
  std::size_t length;
  struct {
    double place = 0;
    /// Of this block so far.
    Summary start;
  } head;
  /// Before the place, this block's rows; from it on, the last block's rows from each to its end.
  std::vector<Summary> tail;

  double next(double value) {
    const auto place = static_cast<std::size_t>(head.place);
    if (place == tail.size()) tail.emplace_back();
    tail[place] = Summary::of(value);
    head.start = place == 0 ? tail[0] : head.start.then(tail[place]);
    const double result = (place + 1 < tail.size() ? tail[place + 1].then(head.start) : head.start).value();
    head.place = place + 1 < length ? head.place + 1 : 0;
    for (std::size_t i = length - 1; head.place == 0 && i-- > 1;) tail[i] = tail[i].then(tail[i + 1]);
    return result;
  }
};

/// A sum divided by its count need not give equal values back, so those are kept apart.
template <bool kSquares, Means kMeans>
struct Mean {
  /// Negative while all values are equal. `sum` is then that value.
  double count = 0;
  double sum = 0;

  static Mean of(double value) {
    return is_missing(value)
               ? Mean()
               : Mean{kMeans == Means::exact_if_equal ? -1 : 1, kSquares ? value * value : value};
  }
  double total() const { return count < 0 ? -count * sum : sum; }
  Mean then(const Mean& later) const {
    if (count == 0 || later.count == 0) return count == 0 ? later : *this;
    if (sum == later.sum && count < 0 && later.count < 0) return {count + later.count, sum};
    return {std::abs(count) + std::abs(later.count), total() + later.total()};
  }
  double value() const {
    const double mean = count < 0 ? sum : sum / count;
    return kSquares ? std::sqrt(mean) : mean;
  }
};

template <bool kLargest>
struct Extreme {
  double extreme = kMissing;

  static Extreme of(double value) { return {value}; }
  Extreme then(const Extreme& later) const {
    return is_missing(extreme) || (kLargest ? later.extreme > extreme : later.extreme < extreme) ? later
                                                                                                 : *this;
  }
  double value() const { return extreme; }
};

/// Joined by Chan, Golub and LeVeque's rule, with values taken from the first of them and rows counted from
/// the first row. So neither a large level nor a long run costs digits.
template <bool kSlope>
struct Scatter {
  double rows = 0;
  double count = 0;
  double origin = 0;
  double mean = 0;
  /// The slope's are the mean row, its sum of squares, and that of its products with the values.
  std::array<double, kSlope ? 3 : 1> sums{};

  static Scatter of(double value) { return is_missing(value) ? Scatter{1} : Scatter{1, 1, value}; }

  Scatter then(const Scatter& later) const {
    Scatter both = count == 0 ? later : *this;
    both.rows = rows + later.rows;
    if (kSlope && count == 0) both.sums[0] += rows;
    if (count == 0 || later.count == 0) return both;
    both.count += later.count;
    const double share = later.count / both.count;
    const double step = (later.origin - origin) + (later.mean - mean);
    both.mean += step * share;
    if constexpr (kSlope) {
      const double distance = rows + later.sums[0] - sums[0];
      both.sums = {sums[0] + distance * share, sums[1] + later.sums[1] + distance * distance * count * share,
                   sums[2] + later.sums[2] + distance * step * count * share};
    } else {
      both.sums[0] += later.sums[0] + step * step * count * share;
    }
    return both;
  }

  double value() const {
    if (count < 2) return kMissing;
    return kSlope ? sums.back() / sums[sums.size() / 2] : std::sqrt(sums[0] / (count - 1));
  }
};

/// As pandas' `ewm(span).mean()`: the weights are those of the rows so far, and a gap ages the others.
struct Exponential {
  double decay;
  struct {
    double weight = 0;
    double mean = kMissing;
  } head;
  std::vector<double> tail;

  double next(double value) {
    head.weight *= decay;
    if (is_missing(value)) return head.mean;
    head.mean = ++head.weight == 1 ? value : head.mean + (value - head.mean) / head.weight;
    return head.mean;
  }
};

struct Lag {
  std::size_t length;
  bool subtracts;
  struct {
    double place = 0;
  } head;
  std::vector<double> tail;

  double next(double value) {
    const auto place = static_cast<std::size_t>(head.place);
    if (place == tail.size()) tail.push_back(kMissing);
    const double earlier = std::exchange(tail[place], value);
    head.place = place + 1 < length ? head.place + 1 : 0;
    return subtracts ? value - earlier : earlier;
  }
};

/// A sum that carries what rounding took from it (Neumaier 1974).
struct Total {
  double sum = 0;
  double error = 0;
  double count = 0;

  void add(double value) {
    const double next = sum + value;
    error += std::abs(sum) >= std::abs(value) ? (sum - next) + value : (value - next) + sum;
    sum = next;
    ++count;
  }

  /// The remainder of the division is exact, so the mean of equal values is that value.
  double mean(Means means) const {
    const double rough = (sum + error) / count;
    return means == Means::always_rounded ? rough : rough + (std::fma(-rough, count, sum) + error) / count;
  }
};

/// With a `baseline` of rows, each value less their mean, and otherwise the running sum.
struct Running {
  std::optional<double> baseline;
  Means means = Means::exact_if_equal;
  Total head;
  std::vector<double> tail;

  double next(double value) {
    if (is_missing(value)) return value;
    if (!baseline || head.count < *baseline) head.add(value);
    return baseline ? value - head.mean(means) : head.sum + head.error;
  }
};

template <class Term>
std::unique_ptr<RowState> state_of(Term term) {
  return std::make_unique<StateOf<Term>>(std::move(term));
}

template <bool kSquares>
std::unique_ptr<RowState> mean_state(std::size_t length, Means means) {
  if (means == Means::always_rounded) return state_of(Window<Mean<kSquares, Means::always_rounded>>{length});
  return state_of(Window<Mean<kSquares, Means::exact_if_equal>>{length});
}

}  // namespace

std::unique_ptr<RowState> history_state(const Expression& call, Means means) {
  const std::string& name = call.name;
  if (name == "cumsum") return state_of(Running{});
  if (name == "ewm") {
    const std::vector<double> span = constants_of(*call.argument("span"));
    if (span.size() != 1 || span[0] < 1)
      throw input_error("In {}, span must be a number from 1 up.", call.to_string());
    return state_of(Exponential{1 - 2 / (span[0] + 1)});
  }
  const std::size_t length = call.argument("n") == nullptr ? 1 : count_of(call, "n", kLongestWindow);
  if (name == "lag" || name == "diff") return state_of(Lag{length, name == "diff"});
  if (name == "drift") return state_of(Running{static_cast<double>(length), means});
  if (name == "roll_mean") return mean_state<false>(length, means);
  if (name == "roll_rms") return mean_state<true>(length, means);
  if (name == "roll_min") return state_of(Window<Extreme<false>>{length});
  if (name == "roll_max") return state_of(Window<Extreme<true>>{length});
  if (name == "roll_sd") return state_of(Window<Scatter<false>>{length});
  return state_of(Window<Scatter<true>>{length});
}

}  // namespace wearcast
