// A unique_ptr for the handles of C libraries: Owner<Elf, elf_end>.
#pragma once

#include <memory>

namespace profgrind {

template <auto release>
struct Releaser {
  template <class Handle>
  void operator()(Handle* handle) const {
    release(handle);
  }
};

template <class Handle, auto release>
using Owner = std::unique_ptr<Handle, Releaser<release>>;

}  // namespace profgrind
