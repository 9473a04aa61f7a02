// Writes the report page: one file, with the code in pgconvert/page and a profile's data.
#include <fmt/core.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "base/gzip.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/page_data.h"

namespace profgrind {
namespace {

// Defines a string with the contents of some files.
#define EMBED(name, files)                                                                       \
  asm(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n.irp file, " files \
      "\n.incbin \"pgconvert/page/\\file\"\n.endr\n.byte 0\n.popsection");                       \
  extern "C" __attribute__((visibility("hidden"))) const char name[]  // NOLINT(bugprone-macro-parentheses)

std::string to_base64(std::string_view bytes) {
  using Digits = boost::archive::iterators::base64_from_binary<
      boost::archive::iterators::transform_width<const char*, 6, 8>>;
  return {Digits(bytes.data()), Digits(bytes.data() + bytes.size())};
}

}  // namespace

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script,
      "memoized.js, elements.js, stack_tree.js, samples.js, names.js, profile.js, format.js, state.js, "
      "changes.js, costs.js, canvas.js, "
      "flame_tree.js, flame_graph.js, activity.js, track_rows.js, timeline.js, time_boxes.js, time_chart.js, "
      "function_table.js, details.js, header.js, controls.js, main.js");

std::string write_page(const Report& report) {
  // Within a script element, only `<` can end the text.
  std::string description;
  for (const char character : describe_for_page(report)) {
    if (character == '<') {
      description += "\\u003c";
    } else {
      description += character;
    }
  }
  return fmt::format(fmt::runtime(page_markup), fmt::arg("style", page_style),
                     fmt::arg("script", page_script), fmt::arg("description", description),
                     fmt::arg("stacks", to_base64(gzip(encode_for_page(report)))));
}

bool is_page_output(const ExistingFile& file) {
  return file.head.starts_with("<!DOCTYPE html>\n") &&
         file.head.find("\n<title>profgrind</title>\n") != std::string_view::npos;
}

}  // namespace profgrind
