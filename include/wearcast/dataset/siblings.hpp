#pragma once

// A sibling of the label is another measurement of the same thing, such as the wear of the next cutting edge.
// It is taken together with the label, so a machine in service does not have it.

#include <span>
#include <string>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

struct Sibling {
  std::string column;
  /// The column that it resembles.
  std::string of;
  /// A clause that starts with "it".
  std::string evidence;
};

/// Collective, from a sample of rows. Those of the `candidates` that are siblings of the column `measured`.
std::vector<Sibling> find_siblings(const Communicator& comm, const Table& table, const Roles& roles,
                                   const Column& measured, std::span<const std::string> candidates);

/// Collective. Takes the siblings of the label's columns out of `.`, and returns them. It keeps those that
/// are terms by name. There may be no feature left.
std::vector<Sibling> leave_out_siblings(const Communicator& comm, const Table& table, Problem& problem);

/// Says what was left out, why, and how to keep it.
std::string describe_siblings(std::span<const Sibling> siblings);

}  // namespace wearcast
