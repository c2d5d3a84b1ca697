#pragma once

#include "wearcast/explore/advice.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// The options of the advised study, without its data.
NamedValues suggested_settings(const Arguments& arguments, std::span<const Advice> advice);

/// A configuration file: the advice, and how `arguments` read the data.
std::string suggested_config(const Arguments& arguments, std::span<const Advice> advice, bool with_reasons);

/// The findings and the advice, for a terminal.
std::string advice_summary(std::span<const Finding> findings, std::span<const Advice> advice);

}  // namespace wearcast::frontend
