#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wearcast::chart {

inline constexpr double kFontSize = 12;

/// Escapes text or an attribute for XML and HTML. Control characters and bytes that are not UTF-8 are
/// spelled out, as in \x07. Line feeds stay.
std::string escaped(std::string_view text);

/// Whether the text is one line of printable UTF-8.
bool is_legible(std::string_view text);

/// In pixels, by the widths that Arial, Helvetica and Liberation Sans share.
double text_width(std::string_view text, double size = kFontSize);

/// Fits the text into the width with an ellipsis in its middle, since names often differ only at their ends.
std::string shortened(std::string_view text, double width, double size = kFontSize);

/// One line if the text fits the width, and else two, broken at a space. What still does not fit is
/// shortened.
std::vector<std::string> in_two_lines(std::string_view text, double width);

/// Rounds to significant digits, keeping all before the point: "0.01235", "12,346", "1.2e15". A missing
/// value is a dash.
std::string number_text(double value, int digits = 4, bool keeps_zeros = false);
/// "12,345.60"
std::string fixed_text(double value, int decimals);
/// "12%", or "0.034%"
std::string percent_text(double share);

}  // namespace wearcast::chart
