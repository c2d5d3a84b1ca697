#pragma once

#include "wearcast/dataset/display_names.hpp"
#include "wearcast/explore/advice.hpp"
#include "wearcast/report/report.hpp"

namespace wearcast {

/// `suggestion` is the text of `suggested.ini`.
Report explore_report(const Exploration& found, std::span<const Finding> findings,
                      std::span<const Advice> advice, std::string_view suggestion,
                      const Provenance& provenance, const DisplayNames& display_names);

}  // namespace wearcast
