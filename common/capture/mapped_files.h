// Opens the file behind a mapping while that can still be done: it may soon be deleted, or its container
// be gone. A file counts only if it has the build id or inode that the kernel reported.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "capture/records.h"

namespace profgrind {

// For the ring reader's thread. It calls libelf on a file only before handing it out.
class MappedFiles {
 public:
  // Sets `file`, and cleans `path`, if the record is a mapping.
  void attach_file(Record& record);

 private:
  using File = std::shared_ptr<const ElfFile>;
  struct Known {
    File file;
    std::string build_id;
  };

  File find(uint32_t tid, const MappingRecord& mapping);
  File try_path(const std::string& path, const MappingRecord& mapping);
  File find_vdso(uint32_t tid, const MappingRecord& mapping);

  std::map<std::pair<std::string, std::string>, File> by_build_id_;      // path, build id
  std::map<std::tuple<dev_t, ino_t, off_t, uint64_t>, Known> by_stamp_;  // device, inode, size, time
  size_t copied_size_ = 0;
  std::map<bool, File> vdsos_;  // by whether it is the 32-bit one
};

}  // namespace profgrind
