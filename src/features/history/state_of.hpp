#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {

/// Makes a `RowState` of a struct whose `next(value)` or `next(value, time)` gives a row's result. All that
/// changes must be in its `head`, of fixed size, or its vector `tail`. Both hold only doubles, which saved
/// streams contain. Anything else must follow from those two, by the struct's `rebuild()`.
template <class Term>
class StateOf final : public RowState {
 public:
  explicit StateOf(Term term) : term_(std::move(term)) {}

  void take(std::span<double> values) override {
    if constexpr (kTakesTimes) {
      throw std::logic_error("a timing term needs times");
    } else {
      for (double& value : values) value = term_.next(value);
    }
  }
  void take_at(std::span<double> values, [[maybe_unused]] std::span<const double> times) override {
    if constexpr (kTakesTimes) {
      for (std::size_t row = 0; row < values.size(); ++row) values[row] = term_.next(values[row], times[row]);
    } else {
      take(values);
    }
  }

  std::vector<double> save() const override {
    std::vector<double> saved(kHead + term_.tail.size() * kEntry);
    std::memcpy(saved.data(), &term_.head, sizeof term_.head);
    if (saved.size() > kHead)
      std::memcpy(&saved[kHead], term_.tail.data(), (saved.size() - kHead) * sizeof(double));
    return saved;
  }

  void restore(std::span<const double> saved) override {
    read(saved);
    if constexpr (requires { term_.rebuild(); }) term_.rebuild();
  }

 private:
  void read(std::span<const double> saved) {
    term_.head = {};
    term_.tail.clear();
    if (saved.empty()) return;
    if (saved.size() < kHead || (saved.size() - kHead) % kEntry != 0) throw mismatch();
    std::memcpy(static_cast<void*>(&term_.head), saved.data(), sizeof term_.head);
    term_.tail.resize((saved.size() - kHead) / kEntry);
    if (saved.size() > kHead)
      std::memcpy(static_cast<void*>(term_.tail.data()), &saved[kHead],
                  (saved.size() - kHead) * sizeof(double));
    if constexpr (requires { term_.head.place; }) {
      const auto last = static_cast<double>(std::min(term_.tail.size(), term_.length - 1));
      if (term_.tail.size() > term_.length || !(term_.head.place >= 0 && term_.head.place <= last))
        throw mismatch();
    }
  }

  static Error mismatch() { return run_error("A saved window does not suit its term."); }

  static constexpr bool kTakesTimes = requires(Term term) { term.next(0.0, 0.0); };
  static constexpr std::size_t kHead = sizeof(Term::head) / sizeof(double);
  static constexpr std::size_t kEntryBytes = sizeof(typename decltype(Term::tail)::value_type);
  static constexpr std::size_t kEntry = kEntryBytes / sizeof(double);
  static_assert(sizeof(Term::head) % sizeof(double) == 0 && kEntryBytes % sizeof(double) == 0,
                "A term's head and tail hold only doubles.");

  Term term_;
};

template <class Term>
std::unique_ptr<RowState> state_of(Term term) {
  return std::make_unique<StateOf<Term>>(std::move(term));
}

}  // namespace wearcast
