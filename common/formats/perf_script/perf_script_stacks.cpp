#include "formats/perf_script/perf_script_stacks.h"

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol_name.h"
#include "model/limits.h"

namespace profgrind {
namespace {

bool is_kernel_image(std::string_view object) {
  const std::string_view name = base_name(object);
  return name.starts_with("vmlinux") || name.ends_with("kernel.kallsyms]");
}

// Some releases of perf print offsets in place of addresses, so the object counts too.
bool is_in_kernel(const ScriptFrame& frame) {
  constexpr uint64_t first_kernel_address = 0xff00'0000'0000'0000;
  const std::string_view name = base_name(frame.object);
  return (frame.address >= first_kernel_address && name != "[vsyscall]") || is_kernel_image(name) ||
         name.ends_with(".ko") || name.find(".ko.") != std::string_view::npos;
}

bool has_symbol(const ScriptFrame& frame) {
  return !frame.symbol.empty() && frame.symbol != "[unknown]";
}

// The name without its symbol version, and without a suffix such as `.cold`.
std::string function_name(const ScriptFrame& frame) {
  std::string_view name = frame.symbol;
  if (name.empty() && frame.object.empty()) return fmt::format("{:#x}", frame.address);
  if (!has_symbol(frame)) {
    const std::string_view object = base_name(frame.object);
    return object.empty()            ? "[unknown]"
           : object.starts_with('[') ? checked_name(object)
                                     : "[" + checked_name(object) + "]";
  }
  if (frame.object.ends_with(".map")) return checked_name(name);  // a JIT compiler's names are free text
  for (const std::string_view suffix : {"@@", "@GLIBC", " [clone "}) name = name.substr(0, name.find(suffix));
  return checked_name(parse_symbol_name(name).function);
}

}  // namespace

void ScriptStacks::add_frame(const ScriptFrame& frame) {
  const bool is_kernel = (frames_.empty() || frames_.back().is_kernel) && is_in_kernel(frame);
  has_seen_kernel_ |= is_kernel;
  check_depth(frames_.size() + 1);
  PendingFrame pending{
      frame.address, function_name(frame), checked_name(frame.object), "", 0, frame.is_inlined, is_kernel};
  if (is_kernel && !has_symbol(frame)) {
    pending = {.name = std::string(name_of(PseudoFrame::unknown)), .is_kernel = true};
  } else if (is_kernel && (frame.object.empty() || is_kernel_image(frame.object))) {
    pending.object = "[vmlinux]";
  }
  frames_.push_back(std::move(pending));
}

// The kernel's functions appear under [kernel]. If perf could name none of them, only [kernel] remains.
void ScriptStacks::add_kernel_frame() {
  auto end = std::ranges::find(frames_, false, &PendingFrame::is_kernel);
  if (end == frames_.begin()) return;
  if (std::all_of(frames_.begin(), end, [](const PendingFrame& frame) { return frame.object.empty(); })) {
    end = frames_.erase(frames_.begin(), end);
  } else {
    end[-1].is_inlined = false;
  }
  frames_.insert(end, {.name = std::string(name_of(PseudoFrame::kernel))});
}

bool ScriptStacks::add_source_line(std::string_view text) {
  constexpr std::string_view inlined_mark = " (inlined)";
  const bool is_inlined = text.ends_with(inlined_mark);
  if (is_inlined) text.remove_suffix(inlined_mark.size());
  const size_t colon = text.rfind(':');
  const int64_t line =
      colon == std::string_view::npos ? -1 : parse_integer(text.substr(colon + 1)).value_or(-1);
  // Where perf knows no line, it prints "object[address]" or "symbol+offset".
  const bool is_fallback = text.ends_with(']') || (text.find('+') != std::string_view::npos &&
                                                   text.find(' ') == std::string_view::npos);
  if (frames_.empty() || (line < 0 && !is_fallback)) return false;
  PendingFrame& frame = frames_.back();
  frame.is_inlined |= is_inlined;
  if (line > 0 && !frame.name.starts_with('[')) {
    frame.file = checked_name(text.substr(0, colon));
    frame.line = line;
  }
  return true;
}

StackId ScriptStacks::take_stack() {
  add_kernel_frame();
  if (frames_.empty()) frames_.push_back({.name = std::string(name_of(PseudoFrame::unknown))});
  StackId stack = no_id<StackId>;
  for (size_t end = frames_.size(), start = 0; end > 0; end = start) {
    start = end - 1;
    while (start > 0 && frames_[start - 1].is_inlined &&
           frames_[start - 1].address == frames_[start].address) {
      --start;
    }
    stack = builder_.push(stack, location_of(std::span(frames_).subspan(start, end - start)));
  }
  check_limit(tables_.code.stacks.size(), most_frames, "frames");
  frames_.clear();
  return stack;
}

LocationId ScriptStacks::location_of(std::span<const PendingFrame> frames) {
  const std::string& object = frames.back().object;
  key_ = object;
  for (const PendingFrame& frame : frames) {
    key_.append("\n").append(frame.name);
    if (frame.line != 0) key_ += fmt::format("\r{}:{}", frame.file, frame.line);
  }
  return find_or_make(locations_, key_, [&] {
    check_limit(locations_.size() + 1, most_rows, "locations");
    ImportedLocation location;
    if (!object.empty()) {
      location.mapping = find_or_make(mappings_, object, [&] {
        check_limit(mappings_.size() + 1, most_mappings, "mappings");
        return builder_.add_mapping({0, 0, 0, object, "", {true, false, false, false}});
      });
    }
    for (const PendingFrame& frame : frames) {
      const ImportedFunctionId function = find_or_make(functions_, {frame.name, frame.file}, [&] {
        return tables_.imported.functions.add({frame.name, frame.name, frame.file});
      });
      location.lines.push_back({function, frame.line});
    }
    return builder_.add_location(std::move(location));
  });
}

}  // namespace profgrind
