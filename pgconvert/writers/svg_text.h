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

// Fits a function's name and a figure into `width` pixels. To make room, it drops the template arguments and
// parameters, then the figure, then the outer scopes, and then the end of the name. Returns an empty string
// if there is too little room.
std::string fit_label(std::string_view name, std::string_view figure, double width);

// Breaks a text into at most three lines of `width` pixels.
std::vector<std::string> wrap_to_width(std::string_view text, double width);

}  // namespace profgrind
