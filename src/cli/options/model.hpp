// The options that choose models and their parameters, and what they imply about the task.
#pragma once

#include "command.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::cli {

/// One option for each parameter that any family has.
OptionGroup parameter_options();
/// "linear (linear regression), tree (...), ..."
std::string family_summaries();

/// When the command line chooses the models, the configuration's parameters of other models are named and
/// skipped.
FixedParameters fixed_parameters(const Communicator& world, const Arguments& arguments,
                                 std::span<const Family* const> chosen);

/// Whether the command line has an option that outranks the configuration's `configured`.
bool overrides(const Arguments& arguments, const std::string& option, const std::string& configured);

/// What `--task`, `--metric`, the `named` models and the parameters ask for. Throws an input error if two of
/// them disagree.
TaskChoice choose_task(const Arguments& arguments, std::span<const Family* const> named,
                       const FixedParameters& fixed, std::span<const std::string> axes);

/// The parameters that must have an effect. The configuration's need not, once the command line has set any.
std::vector<std::string> insisted_on(const Arguments& arguments, const FixedParameters& fixed,
                                     std::span<const std::string> axes);

}  // namespace wearcast::cli
