#include "pgconvert/dwarf/debug_file.h"

#include <algorithm>
#include <array>
#include <future>

#include "base/byte_reader.h"

namespace profgrind {
namespace {

bool is_needed(std::string_view name) {
  constexpr std::array<std::string_view, 7> unneeded{".debug_loc", ".debug_mac",     ".debug_frame",
                                                     ".debug_pub", ".debug_gnu_pub", ".debug_names",
                                                     ".debug_gdb"};
  return std::ranges::none_of(unneeded, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

const ElfSection* debug_section(const ElfFile& file, std::string_view name) {
  const ElfSection* section = file.section(fmt::format(".debug_{}", name));
  return section != nullptr ? section : file.section(fmt::format(".zdebug_{}", name));
}

// DWARF 5's form of the link: a version, a flag, a path and a checksum.
std::optional<SupplementLink> read_debug_sup(const ElfFile& file, bool is_supplement) {
  const ElfSection* section = file.section(".debug_sup");
  if (section == nullptr) return std::nullopt;
  ByteReader in(section->bytes());
  in.skip(2);
  if ((in.byte() != 0) != is_supplement) return std::nullopt;
  return SupplementLink{std::string(in.c_string()), std::string(in.counted_bytes())};
}

}  // namespace

bool has_dwarf(const ElfFile& file) {
  return debug_section(file, "info") != nullptr;
}

std::optional<SupplementLink> supplement_link(const ElfFile& file) {
  const ElfSection* section = file.section(".gnu_debugaltlink");
  if (section == nullptr) return read_debug_sup(file, false);
  ByteReader in(section->bytes());
  return SupplementLink{std::string(in.c_string()), std::string(in.rest())};
}

std::string supplement_id(const ElfFile& file) {
  const std::optional<SupplementLink> own = read_debug_sup(file, true);
  return own ? own->id : file.build_id();
}

void check_libdw(bool succeeded) {
  if (!succeeded) throw Error("{}", dwarf_errmsg(-1));
}

DebugFile::DebugFile(const ElfFile& file) : file_(file) {
  if (!file.is_little_endian()) throw Error("big-endian files are not supported");
  // .debug_info takes longer to decompress than all other sections together, so it gets its own thread.
  std::vector<std::pair<const ElfSection*, std::future<std::unique_ptr<InflatedSection>>>> jobs;
  for (const ElfSection& section : file.sections()) {
    if ((section.header.sh_flags & SHF_COMPRESSED) == 0 || !section.name.starts_with(".debug_")) continue;
    if (!is_needed(section.name)) {
      replace_contents(section, nullptr);
      continue;
    }
    const bool is_long = section.name == ".debug_info" && section.header.sh_size > 256 << 10;
    auto job = std::async(is_long ? std::launch::async | std::launch::deferred : std::launch::deferred,
                          [&file, packed = CompressedSection(file, section)] {
                            return std::make_unique<InflatedSection>(file, packed);
                          });
    jobs.emplace(is_long ? jobs.begin() : jobs.end(), &section, std::move(job));
  }
  for (; !jobs.empty(); jobs.pop_back()) {
    replace_contents(*jobs.back().first, inflated_.emplace_back(jobs.back().second.get()).get());
  }
  dwarf_.reset(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
  check_libdw(dwarf_ != nullptr);
}

// libdw would decompress every section with zlib, and supports zstd only from 0.189. So it is given sections
// that are decompressed already. A null `plain` hides a section that no lookup needs.
void DebugFile::replace_contents(const ElfSection& section, const InflatedSection* plain) {
  GElf_Shdr header = section.header;
  header.sh_flags &= ~GElf_Xword{SHF_COMPRESSED};
  if (plain != nullptr) {
    for (Elf_Data* data : {section.data(), elf_rawdata(section.handle, nullptr)}) {
      data->d_buf = plain->data();
      data->d_size = header.sh_size = plain->size();
      data->d_type = ELF_T_BYTE;
    }
  } else {
    header.sh_type = SHT_NOBITS;
  }
  gelf_update_shdr(section.handle, &header);
}

void DebugFile::release_pages() const {
  file_.release_pages();
  for (const auto& section : inflated_) section->release_pages();
}

std::string_view DebugFile::section(std::string_view name) const {
  const ElfSection* found = debug_section(file_, name);
  return found != nullptr ? found->bytes() : std::string_view();
}

}  // namespace profgrind
