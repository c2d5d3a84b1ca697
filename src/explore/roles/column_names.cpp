#include "roles/column_names.hpp"

#include <algorithm>

#include "wearcast/core/names.hpp"
#include "wearcast/explore/guesses.hpp"

namespace wearcast {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find(wanted, word) != wanted.end();
}

}  // namespace

bool has_role(const Roles& roles, const std::string& column) {
  return find_name(roles.group, column) || column == roles.order || column == roles.event ||
         column == roles.weight || (roles.has_failure_times && column == kNextFailure);
}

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

Outcome outcome_named(std::string_view name) {
  const NameWords words(name);
  if (words.has({"rul", "remaining", "ttf", "life", "lifetime"}) ||
      (words.has({"to"}) && words.has({"failure"})))
    return Outcome::life;
  if (words.is({"label", "target"})) return Outcome::target;
  if (words.has({"failure", "failed"}) || words.is({"event"})) return Outcome::failure;
  return words.has({"wear", "usurage", "vb"}) ? Outcome::wear : Outcome::none;
}

}  // namespace wearcast
