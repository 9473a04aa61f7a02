// Opens the file behind a mapping as early as possible, because the file may soon be deleted or its container
// may exit. A file is accepted only if it has the build id or inode that the kernel reported.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "capture/records.h"

namespace profgrind {

// Used by the thread that reads the sample source. libelf is not thread-safe, so this class calls it on a
// file only before handing that file out. A file stays open only as long as someone else holds it.
class MappedFiles {
 public:
  MappedFiles();

  // Sets the mapping's `file`, and cleans its `path`. `tid` is a thread of the process that mapped it.
  // A copy of a binary's code in anonymous memory becomes a mapping of that binary.
  void open(uint32_t tid, MappingRecord& mapping);
  // Whether enough files have been opened, since this last returned true, that unused ones should be closed.
  bool needs_closing();
  // The number of files that could not be read because no file descriptor was left.
  size_t unreadable_count() const { return unreadable_.size(); }

 private:
  using File = std::shared_ptr<const ElfFile>;
  struct Known {
    std::weak_ptr<const ElfFile> file;
    std::string build_id;
    size_t copied_size = 0;  // 0 if the file is read through a descriptor
  };

  void open_file(uint32_t tid, MappingRecord& mapping);
  void open_copied_code(uint32_t tid, MappingRecord& mapping);
  File find(uint32_t tid, const MappingRecord& mapping);
  File try_path(const std::string& path, const MappingRecord& mapping);
  File read_file(FileDescriptor descriptor, const std::string& path, Known& known);
  File find_vdso(uint32_t tid, const MappingRecord& mapping);

  size_t most_descriptors_;
  std::map<std::pair<std::string, std::string>, std::weak_ptr<const ElfFile>> by_build_id_;  // path, build id
  std::map<std::tuple<dev_t, ino_t, off_t, uint64_t>, Known> by_stamp_;  // device, inode, size, time
  // Each thread's file mappings, read from /proc. A JIT compiler maps memory very often, so the list is
  // cached until a binary is mapped.
  std::map<uint32_t, std::vector<MappingRecord>> file_mappings_;
  size_t newly_opened_ = 0;
  std::set<std::string> unreadable_;
  std::map<bool, File> vdsos_;  // the key is true for the 32-bit vdso
};

}  // namespace profgrind
