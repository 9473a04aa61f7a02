#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/output.h"
#include "capture/jit/jit_file.h"
#include "capture/kernel/kernel_symbols.h"
#include "formats/detection.h"
#include "formats/pgdata/pgdata_chunks.h"
#include "formats/pgdata/pgdata_layout.h"
#include "formats/read_profile.h"
#include "model/jit_names.h"
#include "pgconvert/stages.h"
#include "pgconvert/symbolize/symbolize.h"
#include "tests/support/replay.h"

namespace profgrind::testing {
namespace {

FileDescriptor file_with(std::string_view bytes) {
  FileDescriptor file(memfd_create("input", MFD_CLOEXEC));
  write_all(file.get(), bytes, "input");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::string path_of(const FileDescriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

// Goes through all of pgconvert's stages. Among the options, `@` is the input.
void convert(std::string_view bytes, std::vector<std::string> words) {
  const FileDescriptor file = file_with(bytes);
  std::ranges::replace(words, std::string("@"), path_of(file));
  words.insert(words.end(), {path_of(file), "/dev/null"});

  const Console console("fuzz", true);
  read_overview(path_of(file), console);
  const ConvertOptions options = parse_convert_options(Arguments(pgconvert_program(), words));
  FileSearch search(options.symbolize.search, console);
  Profile profile = load(options, search, console);
  symbolize(profile, options.symbolize, search, console);
  const ReportHeader header = prepare(profile, options, console);
  write_report(std::move(profile), header, options, search, console);
}

// With options that depend on the size of the input.
void convert_somehow(std::string_view bytes, bool names_real_binaries) {
  static const std::vector<std::vector<std::string>> choices{
      {"-f", "callgrind"},
      {"-f", "pprof"},
      {"--all-values"},
      {"-f", "text", "--hide", "a"},
      {"-f", "dot", "--focus", "e"},
      {"-f", "html"},
      {"-f", "firefox"},
      {"-f", "svg", "--base", "@"},
      {"--waits"},
      {"--list", "."},
      {"-d", "object", "-m", "callgraph"},
      {"--by", "thread", "--names", "short"},
      {"--files", "--cum"},
      {"--tree", "--collapse-recursion"},
      {"--inverted", "--show", "a"},
      {"--callers", "."},
      {"--base", "@", "--base", "@", "--fail-above", "1", "-f", "json"},
      {"--time", "0.1:2", "-f", "pprof"},
      {"--base", "@", "--normalize"},
      {"--base", "@", "--drop-negative", "-f", "html"},
      {"--add", "@", "-f", "pprof"}};
  std::vector<std::string> words = choices[bytes.size() % choices.size()];
  // Reading libc's debug information would take nearly all of the time.
  if (names_real_binaries && bytes.size() % 61 != 0) words.insert(words.begin(), {"-d", "symbol"});
  convert(bytes, words);
}

template <InputFormat... formats>
void convert_if(std::string_view bytes) {
  const InputFormat found = detect_format(bytes.substr(0, detection_size));
  if (((found == formats) || ...)) convert_somehow(bytes, is_recording(found));
}

// The input is what lies behind the checksums and the compression.
void convert_sections(std::string_view bytes) {
  pgdata::ChunkWriter writer;
  writer.add(bytes);
  convert_somehow(pgdata::file_header() + writer.finish_chunk(), true);
}

// The input is a binary, which is sampled all over its code, and then symbolized.
void convert_binary(std::string_view bytes) {
  const FileDescriptor file = file_with(bytes);
  const std::unique_ptr<ElfFile> binary = ElfFile::open(path_of(file));
  if (!binary || binary->code_segments().empty()) return;
  std::vector<ElfAddress> addresses;
  for (const ElfSection& section : binary->sections()) {
    if ((section.header.sh_flags & SHF_EXECINSTR) == 0 || addresses.size() > 64) continue;
    for (uint64_t step = 0; step < 12; ++step) {
      addresses.push_back(section.range().start + section.header.sh_size / 12 * step);
    }
  }
  addresses.push_back(binary->entry());
  fuzz_machine_code(*binary, addresses);
  const std::array<std::vector<std::string>, 4> choices{
      {{"-i"}, {"--disasm", "."}, {"-f", "html"}, {"-f", "pprof"}}};
  convert(sample_addresses(path_of(file), addresses).to_pgdata(),
          choices[static_cast<uint8_t>(bytes[EI_PAD]) % choices.size()]);
}

template <JitFile::Format format>
void read_jit_file(std::string_view bytes) {
  FileDescriptor file = file_with(bytes.substr(0, bytes.size() / 2));
  const FileDescriptor writer(dup(file.get()));
  JitFile reader(std::move(file), format, 1000);
  Recording recording;
  std::vector<Sample> samples;
  recording.jit_functions = reader.read_more(1, false);
  write_all(writer.get(), bytes, "input");
  for (JitFunction& function : reader.read_more(2, true)) {
    recording.jit_functions.push_back(std::move(function));
  }

  Module module;
  module.kind = ModuleKind::anonymous;
  const SymbolId symbol = recording.code.symbols.add({recording.code.modules.add(module), {}, {}, ""});
  for (const JitFunction& function : recording.jit_functions) {
    if (samples.size() < 64) {
      samples.push_back({function.loaded_after, 1, 0,
                         recording.code.stacks.add(
                             {no_id<StackId>, recording.code.locations.add({symbol, function.start})})});
    }
  }
  name_generated_code(recording, samples);
}

void read_kernel_symbols(std::string_view bytes) {
  KernelSymbols symbols{std::string(bytes)};
  const uint64_t start = symbols.address_of("_text").value_or(0);
  symbols.find(start + bytes.size());
  symbols.relocate("_text", start * 2);
  symbols.find(start * 2 + bytes.size());
}

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

constexpr std::array<FuzzTarget, 12> targets{{
    {"pgdata", convert_sections},
    {"perf_data", convert_if<InputFormat::perf_data>},
    {"perfgrind", convert_if<InputFormat::perfgrind>},
    {"pprof", convert_if<InputFormat::pprof>},
    {"gperftools", convert_if<InputFormat::gperftools_cpu, InputFormat::gperftools_text,
                              InputFormat::gperftools_symbolized>},
    {"folded", convert_if<InputFormat::text>},
    {"perf_script", convert_if<InputFormat::text>},
    {"jitdump", read_jit_file<JitFile::Format::jitdump>},
    {"perf_map", read_jit_file<JitFile::Format::perf_map>},
    {"kallsyms", read_kernel_symbols},
    {"binary", convert_binary},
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
