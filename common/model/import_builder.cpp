#include "model/import_builder.h"

#include "base/text.h"
#include "model/limits.h"

namespace profgrind {

ImportBuilder::ImportBuilder(Profile& profile, uint64_t made_before)
    : profile_(profile),
      made_before_(made_before),
      stacks_(profile.code.stacks),
      threads_(profile.processes, profile.threads) {
  const ModuleId pseudo_module = profile.code.modules.add({.kind = ModuleKind::pseudo});
  unknown_ = profile.code.symbols.add(
      {pseudo_module, {1}, {1}, std::string(name_of(PseudoFrame::unknown)), false, PseudoFrame::unknown});
  by_labels_[{}].thread = thread_of({});
  profile.info.has_times = false;
}

ImportedMappingId ImportBuilder::add_mapping(ImportedMapping mapping, uint64_t inode) {
  const auto [found, is_new] = by_file_.try_emplace({mapping.file, mapping.build_id}, unknown_);
  if (is_new && !(mapping.file.empty() && mapping.build_id.empty())) {
    Module module;
    module.path = checked_name(mapping.file);
    module.identity.build_id = from_hex(mapping.build_id).value_or("");
    if (module.identity.build_id.empty()) {
      module.identity.hints = {mapping.offset + mapping.limit - mapping.start, inode, made_before_};
    }
    found->second = profile_.code.symbols.add({profile_.code.modules.add(std::move(module)), {}, {}, ""});
  }
  symbols_.add(found->second);
  return profile_.imported.mappings.add(std::move(mapping));
}

LocationId ImportBuilder::add_location(ImportedLocation imported, bool is_call) {
  Location location{unknown_, {imported.address}, is_call};
  if (imported.mapping != no_id<ImportedMappingId>) {
    const ImportedMapping& mapping = profile_.imported.mappings[imported.mapping];
    location.symbol = symbols_[imported.mapping];
    location.offset = {imported.address - mapping.start + mapping.offset};
  }
  const LocationId id = profile_.code.locations.add(location);
  profile_.imported.add(id, std::move(imported));
  has_truncation_mark_ |= profile_.pseudo_frame_at(id) == PseudoFrame::truncated;
  return id;
}

ImportBuilder::Labels ImportBuilder::add_labels(const std::vector<Label>& labels) {
  const auto [found, is_new] = by_labels_.try_emplace(labels);
  if (is_new) {
    found->second = {profile_.imported.label_sets.add(labels), thread_of(labels),
                     std::ranges::count(labels, base_label, &Label::key) != 0};
  }
  return found->second;
}

void ImportBuilder::add_sample(StackId stack, std::span<const int64_t> values, Labels labels) {
  if (stack == no_id<StackId>) {
    if (empty_stack_ == no_id<LocationId>) empty_stack_ = add_location({.is_empty_stack = true});
    stack = push(stack, empty_stack_);
  }
  check_limit(profile_.rows.size() + 1, most_rows, "samples");
  check_limit(profile_.code.stacks.size(), most_frames, "frames");
  profile_.rows.push_back({.stack = stack,
                           .thread = labels.thread,
                           .end = end_of(stack),
                           .is_base = labels.is_base,
                           .labels = labels.set});
  profile_.values.insert(profile_.values.end(), values.begin(), values.end());
}

ThreadId ImportBuilder::thread_of(const std::vector<Label>& labels) {
  Process process;
  Thread thread;
  for (const Label& label : labels) {
    const auto number = static_cast<uint32_t>(parse_integer(label.text).value_or(label.number));
    if (label.key == "pid") process.pid = number;
    if (label.key == "tid") thread.tid = number;
    if (label.key == "thread" || label.key == "thread_comm") thread.name = label.text;
    if (label.key == "process" || label.key == "comm") process.name = label.text;
  }
  return threads_.add(process, thread);
}

StackEnd ImportBuilder::end_of(StackId stack) {
  if (!has_truncation_mark_) return StackEnd::entry_point;
  while (ends_.size() <= index_of(stack)) {
    const StackNode& node = profile_.code.stacks[StackId{ends_.size()}];
    if (node.parent != no_id<StackId>) {
      ends_.add(StackEnd{ends_[node.parent]});
      continue;
    }
    const bool is_truncated = profile_.pseudo_frame_at(node.location) == PseudoFrame::truncated;
    ends_.add(is_truncated ? StackEnd::unstated : StackEnd::entry_point);
  }
  return ends_[stack];
}

}  // namespace profgrind
