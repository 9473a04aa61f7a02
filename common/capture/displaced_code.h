// Finds the binary behind a mapping that is not itself an ELF file.
#pragma once

#include <memory>
#include <optional>

#include "capture/records.h"

namespace profgrind {

// Some programs copy their code to anonymous memory at the same address, to get huge pages. `next` is the
// file mapping that follows `memory`, and `file` is its file. Returns the file offset of the code that was
// copied.
std::optional<FileOffset> find_copied_code(uint32_t tid, const MappingRecord& memory,
                                           const MappingRecord& next, const ElfFile& file);

// A library can be mapped straight out of an archive that stores it uncompressed, at the start of a page. In
// that case, this sets the mapping's `file`, and makes its `path` and `offset` refer to the library.
void open_archive_member(const FileDescriptor& archive, MappingRecord& mapping);

}  // namespace profgrind
