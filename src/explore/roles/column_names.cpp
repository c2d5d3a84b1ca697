#include "roles/column_names.hpp"

#include "wearcast/core/names.hpp"
#include "wearcast/explore/guesses.hpp"

namespace wearcast {

bool has_role(const Roles& roles, const std::string& column) {
  return find_name(roles.group, column) || column == roles.order || column == roles.event ||
         column == roles.weight || (roles.has_failure_times && column == kNextFailure);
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
