// The options that choose models and their parameters.
#pragma once

#include "wearcast/api/train.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

/// One option for each parameter that any family has.
OptionGroup parameter_options();
/// "linear (linear regression), tree (...), ..."
std::string family_summaries();

std::vector<const Family*> named_families(const Arguments& arguments);

/// When the command line chooses the models, the configuration's parameters of other models are skipped.
ParameterValues parameters_wanted(const Context& context, const Arguments& arguments);
/// The configuration's parameters need have no effect, once the command line has set any.
std::set<std::string> may_be_unused(const Arguments& arguments, const ParameterValues& parameters);

/// Whether the command line has an option that outranks the configuration's `configured`.
bool overrides(const Arguments& arguments, const std::string& option, const std::string& configured);

}  // namespace wearcast::frontend
