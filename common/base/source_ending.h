// Recognises source files by their names.
#pragma once

#include <filesystem>
#include <string_view>

namespace profgrind {

inline bool has_source_ending(const std::filesystem::path& path) {
  constexpr std::string_view endings =
      " .c .h .cc .hh .cpp .hpp .cxx .hxx .c++ .h++ .C .H .cppm .ixx .tcc .ipp .tpp .inl .inc .def .i .ii "
      ".cu .cuh .m .mm .rs .go .zig "
      ".d .swift .nim .pyx .pxd .py .js .ts .java .kt .hs .ml .adb .ads .pas .f .f90 .F .F90 .s .S .asm .y "
      ".yy .l .ll .rl .re ";
  return endings.find(" " + path.extension().native() + " ") != std::string_view::npos;
}

}  // namespace profgrind
