// Text for SVG images. An image cannot measure its text, so the font has a fixed width.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profgrind {

// The attributes that choose the font which the functions below assume.
inline constexpr std::string_view svg_font =
    R"(font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12")";

// The text must be printable.
std::string escape_xml(std::string_view text);

// A function's name and a figure, in so many pixels. The name first loses its template arguments and
// parameters, then the figure, then its outer scopes, and then its end. Empty if there is too little room.
std::string fit_label(std::string_view name, std::string_view figure, double width);

// Breaks a text into at most three lines of so many pixels.
std::vector<std::string> wrap_to_width(std::string_view text, double width);

}  // namespace profgrind
