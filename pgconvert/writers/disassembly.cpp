// Writes the instructions of chosen functions, with the cost of each. An inlined function is shown within
// the functions that it was inlined into.
#include <fmt/core.h>

#include <map>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/flat_map.h"
#include "base/text.h"
#include "binary/function_finder.h"
#include "pgconvert/analysis/instruction_text.h"
#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

enum class InstructionId : uint32_t {};

struct Binary {
  explicit Binary(std::shared_ptr<const ElfFile> opened)
      : file(std::move(opened)), functions(*file), text(file->instruction_set()) {}

  std::shared_ptr<const ElfFile> file;
  FunctionFinder functions;
  InstructionText text;
};

class Disassembler {
 public:
  Disassembler(const Report& report, std::span<const FunctionId> functions)
      : report_(report), profile_(report.profile), text_(ValueText::for_code(report)) {
    for (const FunctionId id : functions) addresses_.try_emplace(id);
    Table<FrameId, InstructionId> instruction_of(profile_.frames.size(), no_id<InstructionId>);
    for (const LocationId id : profile_.code.locations.ids()) {
      const Frames& frames = profile_.frames_at(id);
      const ElfAddress address = profile_.frames[frames.front()].instruction;
      if (address.value == 0) continue;
      const ModuleId module = profile_.functions[profile_.frames[frames.back()].function].module;
      const InstructionId instruction =
          find_or_make(instructions_, {module, address.value}, [&] { return locations_.add(id); });
      for (const FrameId frame : frames) {
        instruction_of[frame] = instruction;
        const auto listed = addresses_.find(profile_.frames[frame].function);
        if (listed != addresses_.end()) listed->second.emplace(module, address);
      }
    }
    for (const FrameId id : instruction_of.ids()) {
      if (instruction_of[id] == no_id<InstructionId>) {
        self_without_address_[profile_.frames[id].function] +=
            report.tree().frame_self[id][report.settings.value];
      }
    }
    costs_ = report.tree().costs_by(instruction_of, locations_.size(), report.settings.value);
  }

  std::vector<TextLine> run(std::span<const FunctionId> functions) {
    for (const FunctionId id : functions) {
      const bool has_none = addresses_[id].empty();
      if (has_none || self_without_address_[id] != 0) {
        const Cost cost = has_none ? report_.tree().cost_of(id, report_.settings.value)
                                   : Cost{self_without_address_[id], 0};
        out_.emplace_back();
        out_.push_back(
            text_.line(cost, fmt::format("{} (no instructions: its binary is missing{})", report_.names[id],
                                         profile_.is_sum ? ", or the builds differ" : "")));
      }
      for (const auto& [module, address] : addresses_[id]) write_around(module, address);
    }
    return std::move(out_);
  }

 private:
  const SymbolizedLocation* location_at(ModuleId module, ElfAddress address) const {
    const auto instruction = instructions_.find({module, address.value});
    return instruction == instructions_.end() ? nullptr
                                              : &profile_.symbolized[locations_[instruction->second]];
  }

  // Writes the whole function, or piece of a function, that holds the address.
  void write_around(ModuleId module, ElfAddress address) {
    if (!binaries_.contains(module)) {
      std::shared_ptr<const ElfFile> file = report_.settings.open_binary(profile_.code.modules[module]);
      if (!file) throw Error("{}: cannot read its code", profile_.code.modules[module].path);
      binaries_.try_emplace(module, std::move(file));
    }
    Binary& binary = binaries_.at(module);
    const ElfAddress start = binary.functions.find(address).start;
    if (!written_.emplace(module, start).second) return;
    const FunctionId host = profile_.frames[location_at(module, address)->frames.back()].function;
    out_.emplace_back();
    out_.push_back({text_.headings(),
                    report_.names[host] + " in " + printable(base_name(profile_.code.modules[module].path)),
                    Emphasis::heading});
    for (ElfAddress at = start; at <= address || binary.functions.find(at).start == start;) {
      const std::string code = binary.file->read_code(at, max_instruction_size);
      if (code.empty()) break;
      size_t size = std::max<size_t>(instruction_size(code, binary.file->instruction_set()), 1);
      // Data within the code can mislead the decoder. A sampled address is always the start of an
      // instruction.
      for (size_t inner = size; inner-- > 1;) {
        if (location_at(module, at + inner) != nullptr) size = inner;
      }
      write_instruction(module, binary, at, code.substr(0, size));
      at = at + size;
    }
  }

  void write_instruction(ModuleId module, Binary& binary, ElfAddress address, std::string_view code) {
    std::string text = binary.text.of(code, address.value);
    if (text.empty()) text = "(bytes " + to_hex(code) + ")";
    const std::optional<Instruction> decoded =
        decode_instruction(code, address.value, binary.file->instruction_set());
    if (decoded && decoded->target) {
      const CodeSymbol target = binary.functions.find({*decoded->target});
      if (target.start.value == *decoded->target && !target.name.empty()) {
        text += fmt::format(" <{}>", printable(report_.settings.demangle(target.name)));
      }
    }
    Cost cost;
    if (const SymbolizedLocation* location = location_at(module, address)) {
      cost = costs_[instructions_.at({module, address.value})];
      const Frame& frame = profile_.frames[location->frames.front()];
      if (frame.line != 0 && frame.file != no_id<SourceFileId>) {
        text = fmt::format("{:<40}  ; {}:{}", text,
                           printable(base_name(profile_.source_files[frame.file].path)), frame.line);
      }
    }
    out_.push_back(text_.line(cost, fmt::format("{:>8x}  {}", address.value, text)));
  }

  const Report& report_;
  const Profile& profile_;
  ValueText text_;
  FlatMap<std::pair<ModuleId, uint64_t>, InstructionId> instructions_;
  Table<InstructionId, LocationId> locations_;
  Table<InstructionId, Cost> costs_;
  std::map<FunctionId, std::set<std::pair<ModuleId, ElfAddress>>> addresses_;
  std::map<FunctionId, int64_t> self_without_address_;
  std::map<ModuleId, Binary> binaries_;
  std::set<std::pair<ModuleId, ElfAddress>> written_;
  std::vector<TextLine> out_;
};

}  // namespace

std::vector<TextLine> instruction_lines(const Report& report, std::span<const FunctionId> functions) {
  return Disassembler(report, functions).run(functions);
}

std::string write_disassembly(const Report& report) {
  return print_report(report, instruction_lines(report, listed_functions(report)));
}

}  // namespace profgrind
