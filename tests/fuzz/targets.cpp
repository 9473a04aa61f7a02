#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/output.h"
#include "formats/detection.h"
#include "formats/pgdata_chunks.h"
#include "formats/pgdata_layout.h"
#include "formats/read_profile.h"
#include "perf/jit_file.h"
#include "pgconvert/stages.h"
#include "pgconvert/symbolize/jit_names.h"
#include "pgconvert/symbolize/symbolize.h"

namespace profgrind::testing {
namespace {

FileDescriptor file_with(std::string_view bytes) {
  FileDescriptor file(memfd_create("input", MFD_CLOEXEC));
  write_all(file.get(), bytes, "input");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

// Goes on through pgconvert's stages, with options that depend on the size of the input.
void convert(std::string_view bytes, bool names_real_binaries) {
  static const std::vector<std::vector<std::string>> choices{{"-f", "callgrind"},
                                                             {"-f", "pprof"},
                                                             {"--all-values"},
                                                             {"-f", "text", "--hide", "a"},
                                                             {"-f", "dot", "--focus", "e"},
                                                             {"-f", "html"},
                                                             {"--list", "."},
                                                             {"-d", "object", "-m", "callgraph"},
                                                             {"--by", "thread", "--names", "short"},
                                                             {"--files", "--cum"},
                                                             {"--time", "0.1:2", "-f", "pprof"},
                                                             {"--base", "@", "--normalize"},
                                                             {"--base", "@", "--drop-negative", "-f", "html"},
                                                             {"--add", "@", "-f", "pprof"}};
  const FileDescriptor file = file_with(bytes);
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  std::vector<std::string> words = choices[bytes.size() % choices.size()];
  std::ranges::replace(words, std::string("@"), path);
  words.insert(words.end(), {path, "/dev/null"});
  // Reading libc's debug information would take nearly all of the time.
  if (names_real_binaries && bytes.size() % 61 != 0) words.insert(words.begin(), {"-d", "symbol"});

  const Console console("fuzz", true);
  read_overview(path, console);
  const ConvertOptions options = parse_convert_options(Arguments(pgconvert_program(), words));
  FileSearch search(options.symbolize.search, console);
  Profile profile = load(options, search, console);
  symbolize(profile, options.symbolize, search, console);
  write_report(profile, transform(profile, options, console), options, search, console);
}

template <InputFormat... formats>
void convert_if(std::string_view bytes) {
  const InputFormat found = detect_format(bytes.substr(0, detection_size));
  if (((found == formats) || ...)) convert(bytes, is_recording(found));
}

// The input is what lies behind the checksums and the compression.
void convert_sections(std::string_view bytes) {
  pgdata::ChunkWriter writer;
  writer.add(bytes);
  convert(pgdata::file_header() + writer.finish_chunk(), true);
}

template <JitFile::Format format>
void read_jit_file(std::string_view bytes) {
  FileDescriptor file = file_with(bytes.substr(0, bytes.size() / 2));
  const FileDescriptor writer(dup(file.get()));
  JitFile reader(std::move(file), format, 1000);
  Profile profile;
  profile.jit_functions = reader.read_more(1, false);
  write_all(writer.get(), bytes, "input");
  for (JitFunction& function : reader.read_more(2, true)) {
    profile.jit_functions.push_back(std::move(function));
  }

  Module module;
  module.kind = ModuleKind::anonymous;
  const SymbolId symbol = profile.symbols.add({profile.modules.add(module), {}, {}, ""});
  for (const JitFunction& function : profile.jit_functions) {
    if (profile.samples.size() < 64) {
      profile.samples.push_back(
          {function.loaded_after,
           profile.stacks.add({no_id<StackId>, profile.locations.add({symbol, function.start})})});
    }
  }
  name_generated_code(profile);
}

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

constexpr std::array<FuzzTarget, 9> targets{{
    {"pgdata", convert_sections},
    {"perf_data", convert_if<InputFormat::perf_data>},
    {"perfgrind", convert_if<InputFormat::perfgrind>},
    {"pprof", convert_if<InputFormat::pprof>},
    {"gperftools", convert_if<InputFormat::gperftools_cpu, InputFormat::gperftools_text>},
    {"folded", convert_if<InputFormat::text>},
    {"jitdump", read_jit_file<JitFile::Format::jitdump>},
    {"perf_map", read_jit_file<JitFile::Format::perf_map>},
    {"unwinder", fuzz_unwinder},
}};

}  // namespace

void run_fuzz_target(std::string_view name, std::string_view bytes) {
  const auto target = std::ranges::find(targets, name, &FuzzTarget::name);
  if (target == targets.end()) throw std::invalid_argument("there is no such fuzz target");
  try {
    target->run(bytes);
  } catch (const Error&) {
    // A clear error is a good answer to bad input.
  }
}

}  // namespace profgrind::testing
