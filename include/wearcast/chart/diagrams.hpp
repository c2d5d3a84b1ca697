#pragma once

#include <string>
#include <vector>

#include "wearcast/chart/drawing.hpp"

namespace wearcast::chart {

struct HeatMap {
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  /// By row, then column. From -1 to 1 if `is_signed`, else from 0. A missing one is grey.
  std::vector<std::vector<double>> values;
  /// Shown in the cells, if there is room.
  std::vector<std::vector<std::string>> texts;
  bool is_signed = true;
  std::string row_title;
  std::string column_title;
  std::string scale_title;
};

/// `width` is a maximum. Where cells are too small for a name each, only some are named.
Drawing draw(const HeatMap& map, double width);

struct TreeBox {
  std::vector<std::string> lines;
  /// The depth of its colour, from 0 to 1.
  double tint = 0;
  /// None, or the "yes" branch and the "no" branch.
  std::vector<TreeBox> children;
};

/// Draws the root at the left.
Drawing draw(const TreeBox& root, double width);

}  // namespace wearcast::chart
