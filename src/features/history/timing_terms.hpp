#pragma once

#include "wearcast/features/history.hpp"

namespace wearcast {

std::unique_ptr<RowState> time_since_state(const Expression& call, MeanRounding means);
std::unique_ptr<RowState> report_count_state(const Expression& call, MeanRounding means);
std::unique_ptr<RowState> time_slope_state(const Expression& call, MeanRounding means);

}  // namespace wearcast
