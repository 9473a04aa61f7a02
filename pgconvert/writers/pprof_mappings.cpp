#include "pgconvert/writers/pprof_mappings.h"

#include "base/text.h"

namespace profgrind {
namespace {

constexpr uint64_t page_size = 4096;

// The main program is the file, other than a library, in which most stacks start.
ModuleId main_module(const Profile& profile) {
  Table<ModuleId, size_t> counts(profile.code.modules.size());
  Table<StackId, ModuleId> first_files;
  for (const StackNode& node : profile.code.stacks) {
    const ModuleId above = node.parent == no_id<StackId> ? no_id<ModuleId> : first_files[node.parent];
    const ModuleId own = profile.code.module_of(node.location);
    const bool is_library = profile.code.modules[own].kind != ModuleKind::file ||
                            profile.code.modules[own].path.find(".so") != std::string::npos;
    first_files.add(above != no_id<ModuleId> || is_library ? above : own);
  }
  for (const Row& sample : profile.rows) {
    if (first_files[sample.stack] != no_id<ModuleId>) ++counts[first_files[sample.stack]];
  }
  return ModuleId{static_cast<uint32_t>(std::ranges::max_element(counts) - counts.begin())};
}

}  // namespace

bool has_imported_lines(const Report& report, LocationId location) {
  return report.settings.keeps_imported_lines &&
         report.profile.imported.lines_at(location).size() == report.profile.frames_at(location).size();
}

PprofMappings::PprofMappings(const Report& report)
    : profile_(report.profile),
      mappings_(profile_.imported.mappings),
      by_module_(profile_.code.modules.size(), no_id<ImportedMappingId>) {
  add_recorded_modules();
  // These flags keep pprof from looking for the binary and replacing the names.
  for (const LocationId id : profile_.code.locations.ids()) {
    const ImportedMappingId mapping = address_of(id).first;
    const Frame& frame = profile_.frames[profile_.frames_at(id).front()];
    if (mapping == no_id<ImportedMappingId> || has_imported_lines(report, id) ||
        profile_.functions[frame.function].is_placeholder) {
      continue;
    }
    ImportedMapping::Detail& has = mappings_[mapping].has;
    has = {true, has.file_names || frame.file != no_id<SourceFileId>, has.line_numbers || frame.line != 0,
           has.inlined_frames || profile_.frames_at(id).size() > 1};
  }
}

void PprofMappings::add_recorded_modules() {
  Table<ModuleId, std::pair<uint64_t, uint64_t>> spans(profile_.code.modules.size(), {UINT64_MAX, 0});
  for (const LocationId id : profile_.code.locations.ids()) {
    const Location& location = profile_.code.locations[id];
    if (profile_.imported.find(id) != nullptr) continue;
    auto& [first, end] = spans[profile_.code.module_of(id)];
    first = std::min(first, location.offset.value);
    end = std::max(end, location.offset.value + 1);
  }
  std::vector<ModuleId> modules;
  for (const ModuleId id : spans.ids()) {
    if (spans[id].second != 0 && profile_.code.modules[id].kind != ModuleKind::pseudo) modules.push_back(id);
  }
  if (modules.empty()) return;
  std::stable_partition(modules.begin(), modules.end(),
                        [main = main_module(profile_)](ModuleId id) { return id == main; });

  uint64_t free_address = 0x5500'0000'0000;
  for (const ModuleId id : modules) {
    const Module& module = profile_.code.modules[id];
    auto [first, end] = spans[id];
    for (const Segment& segment : module.segments) {
      first = std::min(first, segment.offset.value);
      end = std::max(end, segment.offset.value + segment.size);
    }
    first -= first % page_size;
    const uint64_t size = (end - first + page_size - 1) / page_size * page_size;
    // Generated code, and a program that is not position-independent, have their true addresses.
    const uint64_t bias = module.segments.empty()
                              ? 0
                              : module.segments.front().address.value - module.segments.front().offset.value;
    const bool is_fixed = module.kind == ModuleKind::anonymous || bias >= 0x400000;
    const uint64_t start =
        is_fixed ? first + bias : std::exchange(free_address, free_address + size + page_size);
    by_module_[id] =
        mappings_.add({start, start + size, first, module.path, to_hex(module.identity.build_id), {}});
  }
}

std::pair<ImportedMappingId, uint64_t> PprofMappings::address_of(LocationId id) const {
  const Location& location = profile_.code.locations[id];
  if (const ImportedLocation* imported = profile_.imported.find(id)) {
    return {imported->mapping, imported->address};
  }
  const ImportedMappingId mapping = by_module_[profile_.code.module_of(id)];
  if (mapping == no_id<ImportedMappingId>) return {mapping, 0};
  return {mapping, mappings_[mapping].start + location.offset.value - mappings_[mapping].offset};
}

}  // namespace profgrind
