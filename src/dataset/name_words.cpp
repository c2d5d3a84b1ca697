#include "wearcast/dataset/name_words.hpp"

#include <algorithm>

#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find(wanted, word) != wanted.end();
}

}  // namespace

NameWords::NameWords(std::string_view name) {
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  char previous = ' ';
  for (const char letter : name.substr(0, name.find_first_of("[("))) {
    if (is_lower(lower_letter(letter))) {
      if (!is_lower(lower_letter(previous)) || (is_lower(previous) && !is_lower(letter)))
        words_.emplace_back();
      words_.back() += lower_letter(letter);
    }
    previous = letter;
  }
}

bool NameWords::has(std::initializer_list<std::string_view> wanted) const {
  return std::ranges::any_of(words_, [&](const std::string& word) { return is_among(word, wanted); });
}

bool NameWords::is(std::initializer_list<std::string_view> wanted) const {
  return has(wanted) && std::ranges::all_of(words_, [&](const std::string& word) {
           return is_among(word, wanted) ||
                  is_among(word, {"id", "index", "number", "no", "nr", "tag", "name"});
         });
}

bool NameWords::suggests_age() const {
  return has({"age",      "t",        "time",   "timestamp", "hours",  "minutes",   "seconds",
              "duration", "cut",      "cuts",   "pass",      "passes", "hole",      "holes",
              "part",     "parts",    "cycle",  "cycles",    "run",    "count",     "counter",
              "index",    "distance", "length", "volume",    "energy", "cumulative"});
}

std::vector<std::string> NameWords::stem() const {
  std::vector<std::string> stem;
  for (std::string word : words_) {
    for (const std::string_view statistic : {"max", "min", "mean", "avg", "average", "median"}) {
      if (word.ends_with(statistic)) word.resize(word.size() - statistic.size());
    }
    const bool says_nothing =
        is_among(word, {"left", "right", "mm", "um", "sensor", "signal", "channel", "ch", "column", "col",
                        "feature", "feat", "field", "value", "var", "variable", "unnamed"});
    if (word.size() > 1 && !says_nothing) stem.push_back(std::move(word));
  }
  return stem;
}

}  // namespace wearcast
