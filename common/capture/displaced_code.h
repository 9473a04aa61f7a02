// Finds the binary behind a mapping that is not itself an ELF file.
#pragma once

#include <memory>
#include <optional>

#include "capture/records.h"

namespace profgrind {

// Programs move their code to anonymous memory, at the same address, to get huge pages. `next` is the mapping
// of a file that follows, and `file` is that file. Returns the offset of the code that the memory is a copy
// of.
std::optional<FileOffset> find_copied_code(uint32_t tid, const MappingRecord& memory,
                                           const MappingRecord& next, const ElfFile& file);

// A library can be mapped straight out of an archive that stores it uncompressed, at the start of a page. If
// so, sets the mapping's `file`, and makes its `path` and `offset` refer to the library.
void open_archive_member(const FileDescriptor& archive, MappingRecord& mapping);

}  // namespace profgrind
