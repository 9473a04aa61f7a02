// The language runtimes that can name their generated or interpreted code for a profiler, if they are asked
// to.
#pragma once

#include <array>
#include <string_view>

namespace profgrind {

struct Runtime {
  std::string_view name;
  std::array<std::string_view, 2> file_prefixes;  // how the file name of its program or library starts
  std::string_view interpreter_loop;              // the function that runs scripts, if it is not generated
  std::string_view advice;
};

inline constexpr std::array<Runtime, 7> runtimes{{
    {"node", {"node", "libnode."}, "", "run node with --perf-basic-prof --interpreted-frames-native-stack"},
    {"java",
     {"libjvm."},
     "",
     "run java with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"},
    {"dotnet", {"libcoreclr."}, "", "set DOTNET_PerfMapEnabled=1"},
    {"erlang", {"beam."}, "", "run erl with +JPperf true"},
    {"julia", {"libjulia"}, "", "set ENABLE_JITPROFILING=1"},
    {"ruby", {"ruby", "libruby"}, "", "run ruby with --yjit-perf"},
    {"python",
     {"python", "libpython"},
     "_PyEval_EvalFrameDefault",
     "run Python 3.12 or later with -X perf to see them"},
}};

constexpr std::string_view advice_for_runtime(std::string_view name) {
  for (const Runtime& runtime : runtimes) {
    if (runtime.name == name) return runtime.advice;
  }
  return "have the runtime write a perf map or a jitdump file";
}

}  // namespace profgrind
