// The entry for libFuzzer. FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  profgrind::testing::run_fuzz_target(name != nullptr ? name : "",
                                      {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
