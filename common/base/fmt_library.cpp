// fmt's compiled part, built once here. Its shared library would load the shared libstdc++ at every start,
// distributions ship no static one, and using it header-only everywhere doubles the build time.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace profgrind {

[[gnu::used]] std::string (*const emit_vformat)(fmt::string_view, fmt::format_args) = fmt::vformat;

}  // namespace profgrind
