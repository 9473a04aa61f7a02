#include "capture/mapped_files.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/clock.h"
#include "binary/vdso.h"
#include "capture/jit/jit_watcher.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/memory_image.h"

namespace profgrind {

namespace {

constexpr uint64_t fresh_age = 60 * second;
constexpr size_t largest_copy = 1 << 20;
constexpr size_t copy_budget = 64 << 20;

}  // namespace

void MappedFiles::attach_file(Record& record) {
  auto* mapping = std::get_if<MappingRecord>(&record.body);
  if (mapping == nullptr) return;
  constexpr std::string_view deleted = " (deleted)";
  if (mapping->path.ends_with(deleted)) mapping->path.resize(mapping->path.size() - deleted.size());

  if (mapping->path == vdso_name) {
    mapping->file = find_vdso(record.tid, *mapping);
  } else if (mapping->build_id.empty()) {
    if (mapping->inode != 0 && !JitWatcher::is_jitdump(mapping->path)) {
      mapping->file = find(record.tid, *mapping);
    }
  } else {
    File& file = by_build_id_[{mapping->path, mapping->build_id}];
    if (!file || file->has_changed()) file = find(record.tid, *mapping);
    mapping->file = file;
  }
}

MappedFiles::File MappedFiles::find(uint32_t tid, const MappingRecord& mapping) {
  // map_files needs privileges; the program itself can be reached without, even when deleted.
  for (const std::string& path : {
           path_in_process(tid, mapping.path),
           mapping.path,
           fmt::format("/proc/{}/exe", tid),
           fmt::format("/proc/{}/map_files/{:x}-{:x}", tid, mapping.start.value,
                       mapping.start.value + mapping.size),
       }) {
    if (File file = try_path(path, mapping)) return file;
  }
  if (mapping.path.starts_with("/memfd:")) {
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/fd", tid), gone), end; entry != end;
         entry.increment(gone)) {
      if (!std::filesystem::read_symlink(*entry, gone).native().starts_with(mapping.path)) continue;
      if (File file = try_path(entry->path(), mapping)) return file;
    }
  }
  return read_memory_image(tid, mapping);
}

MappedFiles::File MappedFiles::try_path(const std::string& path, const MappingRecord& mapping) {
  FileDescriptor descriptor = open_regular_file(path);
  if (!descriptor) return nullptr;
  const struct stat status = descriptor.status();
  // overlayfs reports another device than the mapping has, and may use an inode's high bits.
  if (mapping.build_id.empty() && static_cast<uint32_t>(status.st_ino ^ mapping.inode) != 0) return nullptr;

  const auto [found, is_new] =
      by_stamp_.try_emplace({status.st_dev, status.st_ino, status.st_size, nanoseconds(status.st_mtim)});
  Known& known = found->second;
  if (is_new) {
    // A small program that was just built may be overwritten before its samples are unwound.
    const auto size = static_cast<size_t>(status.st_size);
    const bool is_fresh = now(CLOCK_REALTIME) - nanoseconds(status.st_ctim) < fresh_age;
    if (is_fresh && size <= largest_copy && copied_size_ < copy_budget) {
      copied_size_ += size;
      known.file = ElfFile::from_image(descriptor.read_at(0, size), mapping.path);
    } else {
      known.file = ElfFile::open(std::move(descriptor), mapping.path, ElfFile::Access::copied);
    }
    if (known.file) known.build_id = known.file->build_id();
  }
  return mapping.build_id.empty() || mapping.build_id == known.build_id ? known.file : nullptr;
}

MappedFiles::File MappedFiles::find_vdso(uint32_t tid, const MappingRecord& mapping) {
  const bool is_32_bit = mapping.start.value <= UINT32_MAX;
  File& vdso = vdsos_[is_32_bit];
  if (!vdso) {
    vdso = is_32_bit
               ? ElfFile::from_image(read_process_memory(tid, mapping.start, mapping.size), mapping.path)
               : open_own_vdso();
  }
  return vdso;
}

}  // namespace profgrind
