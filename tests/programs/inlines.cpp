// Inlined calls on known lines. `stir` is local to this file, and exists both inlined and out of line.
#include "spin.h"

namespace shop {
namespace {

__attribute__((always_inline)) inline void stir(unsigned units) {
  SPIN(units);  // line: spin
}

}  // namespace

template <class Dish>
struct Cook {
  __attribute__((always_inline)) void prepare() {
    stir(3);  // line: prepare calls stir
  }
};

KEEP void kitchen() {
  Cook<int>().prepare();  // line: kitchen calls prepare
  void (*volatile out_of_line)(unsigned) = stir;
  out_of_line(3);  // line: kitchen calls stir
}

}  // namespace shop

KEEP int main() {
  shop::kitchen();  // line: main calls kitchen
  return 0;
}
