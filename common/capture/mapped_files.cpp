#include "capture/mapped_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.h"
#include "binary/vdso.h"
#include "capture/displaced_code.h"
#include "capture/jit/jit_watcher.h"
#include "capture/procfs/live_process.h"
#include "capture/procfs/maps_text.h"
#include "capture/procfs/memory_image.h"

namespace profgrind {

namespace {

constexpr uint64_t fresh_age = 60 * second;
constexpr size_t largest_fresh_copy = 1 << 20;
constexpr size_t fresh_copy_budget = 64 << 20;
constexpr size_t largest_copy = 64 << 20;

void drop_deleted_mark(std::string& path) {
  constexpr std::string_view mark = " (deleted)";
  if (path.ends_with(mark)) path.resize(path.size() - mark.size());
}

// Compares only the low 32 bits of the inode. overlayfs reports a device that differs from the mapping's, and
// may change an inode number's high bits.
bool has_inode_of(const struct stat& status, const MappingRecord& mapping) {
  return static_cast<uint32_t>(status.st_ino ^ mapping.inode) == 0;
}

}  // namespace

MappedFiles::MappedFiles() : most_descriptors_(raise_descriptor_limit() / 4) {}

void MappedFiles::open(uint32_t tid, MappingRecord& mapping) {
  drop_deleted_mark(mapping.path);
  if (JitWatcher::is_jitdump(mapping.path)) return;
  open_file(tid, mapping);
  if (mapping.file) return file_mappings_.clear();
  if (mapping.build_id.empty() && mapping.inode != 0 && mapping.offset.value != 0) {
    const FileDescriptor archive = open_regular_file(path_in_process(tid, mapping.path));
    if (has_inode_of(archive.status(), mapping)) open_archive_member(archive, mapping);
  }
  if (!mapping.file && mapping.build_id.empty()) open_copied_code(tid, mapping);
}

// Copied code lies in the middle of a binary, so what follows it is a later part of that binary.
void MappedFiles::open_copied_code(uint32_t tid, MappingRecord& mapping) {
  constexpr uint64_t most_padding = 8 << 20;  // between the segments of a binary
  constexpr size_t most_threads = 256;
  if (file_mappings_.size() == most_threads) file_mappings_.clear();
  const auto [listed, is_new] = file_mappings_.try_emplace(tid);
  if (is_new) {
    for (ListedMapping& other : parse_maps(try_read_file(fmt::format("/proc/{}/maps", tid)).value_or(""))) {
      if (other.mapping.inode != 0) listed->second.push_back(std::move(other.mapping));
    }
  }
  const auto found = std::ranges::upper_bound(listed->second, mapping.start, {}, &MappingRecord::start);
  if (found == listed->second.end() || found->offset.value == 0 ||
      found->start - mapping.start > found->offset.value + most_padding) {
    return;
  }
  MappingRecord next = *found;
  drop_deleted_mark(next.path);
  open_file(tid, next);
  if (const auto offset = next.file ? find_copied_code(tid, mapping, next, *next.file) : std::nullopt) {
    next.start = mapping.start;
    next.size = mapping.size;
    next.offset = *offset;
    mapping = std::move(next);
  }
}

void MappedFiles::open_file(uint32_t tid, MappingRecord& mapping) {
  if (mapping.path == vdso_name) {
    mapping.file = find_vdso(tid, mapping);
  } else if (mapping.build_id.empty()) {
    if (mapping.inode != 0) mapping.file = find(tid, mapping);
  } else {
    if (const auto known = by_build_id_.find({mapping.path, mapping.build_id}); known != by_build_id_.end()) {
      mapping.file = known->second.lock();
    }
    if (mapping.file && !mapping.file->has_changed()) return;
    mapping.file = find(tid, mapping);
    by_build_id_[{mapping.path, mapping.build_id}] = mapping.file;
  }
}

bool MappedFiles::needs_closing() {
  if (newly_opened_ < std::min<size_t>(most_descriptors_ / 4, 32)) return false;
  newly_opened_ = 0;
  return true;
}

MappedFiles::File MappedFiles::find(uint32_t tid, const MappingRecord& mapping) {
  // Opening /proc/PID/map_files needs privileges. /proc/PID/exe does not, and works even for a deleted
  // program.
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
  if (!descriptor && (errno == EMFILE || errno == ENFILE)) unreadable_.insert(mapping.path);
  if (!descriptor) return nullptr;
  const struct stat status = descriptor.status();
  if (mapping.build_id.empty() && !has_inode_of(status, mapping)) return nullptr;

  const std::tuple stamp{status.st_dev, status.st_ino, status.st_size, nanoseconds(status.st_mtim)};
  Known known = by_stamp_[stamp];
  File file = known.file.lock();
  if (!file) {
    file = read_file(std::move(descriptor), mapping.path, known);
    by_stamp_[stamp] = known;
  }
  return mapping.build_id.empty() || mapping.build_id == known.build_id ? file : nullptr;
}

// A file is copied into memory if descriptors are running short. So is a small program that was just built,
// as it may be overwritten before its samples are unwound.
MappedFiles::File MappedFiles::read_file(FileDescriptor descriptor, const std::string& path, Known& known) {
  std::erase_if(by_build_id_, [](const auto& entry) { return entry.second.expired(); });
  std::erase_if(by_stamp_, [](const auto& entry) { return entry.second.file.expired(); });
  size_t descriptor_count = 0;
  size_t copied_size = 0;
  for (const auto& [stamp, other] : by_stamp_) {
    descriptor_count += other.copied_size == 0 ? 1 : 0;
    copied_size += other.copied_size;
  }
  const struct stat status = descriptor.status();
  const auto size = static_cast<size_t>(status.st_size);
  const bool is_fresh = now(CLOCK_REALTIME) - nanoseconds(status.st_ctim) < fresh_age;
  const bool is_copied = (is_fresh && size <= largest_fresh_copy && copied_size < fresh_copy_budget) ||
                         (descriptor_count >= most_descriptors_ && size <= largest_copy);
  File file = is_copied ? ElfFile::from_image(descriptor.read_at(0, size), path)
                        : ElfFile::open(std::move(descriptor), path, ElfFile::Access::copied);
  known = {file, file ? file->build_id() : "", is_copied ? size : 0};
  ++newly_opened_;
  return file;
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
