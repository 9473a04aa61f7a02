#include "formats/perf_data/perf_data_header.h"

#include <algorithm>
#include <bitset>

#include "base/byte_reader.h"
#include "formats/reading.h"
#include "model/limits.h"

namespace profgrind {
namespace {

enum Feature {
  build_id_table = 2,
  host_name = 3,
  os_release = 4,
  architecture = 6,
  command_line = 11,
  event_names = 12,
  directory_version = 24,
  compression = 27
};
enum HeaderRecordType { attribute_record = 64, build_id_record = 67, event_update = 78, feature_record = 80 };

constexpr size_t most_attributes = 4096;
constexpr uint64_t largest_section = 256 << 20;

struct Section {
  uint64_t offset;
  uint64_t size;

  // Returns fewer bytes if the file ends first.
  std::string read(const FileDescriptor& file) const {
    if (size > largest_section) throw Error("a section of the header is too large");
    return file.read_at(offset, std::min(size, static_cast<uint64_t>(file.status().st_size)));
  }
};

struct FileHeader {
  uint64_t magic, size, attribute_size;
  Section attributes, data, unused;
};

std::string read_text(ByteReader& in) {
  const std::string_view padded = in.bytes(in.native<uint32_t>());
  return std::string(padded.substr(0, padded.find('\0')));
}

// perf_event_attr has grown from version to version, and stores its own size.
perf_event_attr read_attributes(ByteReader& in) {
  const uint32_t size = ByteReader(in).native<std::array<uint32_t, 2>>()[1];
  perf_event_attr attributes{};
  in.bytes(std::max<uint32_t>(size, PERF_ATTR_SIZE_VER0))
      .copy(reinterpret_cast<char*>(&attributes), sizeof attributes);
  return attributes;
}

std::vector<uint64_t> read_ids(ByteReader in) {
  std::vector<uint64_t> ids;
  while (in.size() >= 8) ids.push_back(in.native<uint64_t>());
  return ids;
}

}  // namespace

bool PerfDataHeader::is_pipe(std::string_view start) {
  if (start.starts_with("2ELIFREP")) {
    throw Unsupported("perf.data from a big-endian machine is not supported");
  }
  if (start.starts_with("PERFFILE")) throw Unsupported("perf.data from before Linux 3.4 is not supported");
  return ByteReader(start).native<std::array<uint64_t, 2>>()[1] == pipe_size;
}

void PerfDataHeader::read_file(const FileDescriptor& file) {
  const std::string start = file.read_at(0, sizeof(FileHeader) + sizeof(uint64_t));
  ByteReader in(start);
  const auto header = in.native<FileHeader>();
  const std::bitset<64> features(in.native<uint64_t>());
  if (header.attribute_size <= sizeof(Section) ||
      header.attributes.size / header.attribute_size > most_attributes) {
    throw Error("the table of events is damaged");
  }
  const std::string table = header.attributes.read(file);
  size_t id_count = 0;
  for (ByteReader entries(table); !entries.empty();) {
    ByteReader entry(entries.bytes(header.attribute_size - sizeof(Section)));
    events.push_back(
        {read_attributes(entry), read_ids(ByteReader(entries.native<Section>().read(file))), ""});
    if ((id_count += events.back().ids.size()) > largest_section / 8) {
      throw Error("the table of events is damaged");
    }
  }
  data_start = header.data.offset;
  // If perf was killed, it has neither filled in the data size nor written the feature sections.
  is_unfinished = header.data.size == 0;
  is_directory = features[directory_version];
  if (is_unfinished) return;
  data_size = header.data.size;

  const std::string places = file.read_at(data_start + data_size, features.count() * sizeof(Section));
  ByteReader sections(places);
  for (size_t number = 0; number < features.size() && sections.size() >= sizeof(Section); ++number) {
    if (!features[number]) continue;
    const auto section = sections.native<Section>();
    if (number > event_names && number != compression) continue;
    const std::string bytes = section.read(file);
    if (bytes.size() == section.size) read_feature(number, bytes);
  }
}

void PerfDataHeader::read_record(std::string_view bytes) {
  ByteReader in(bytes);
  const uint32_t type = in.native<perf_event_header>().type;
  if (type == attribute_record) {
    if (events.size() == most_attributes) throw Error("there are too many events");
    events.push_back({read_attributes(in), read_ids(in), ""});
  } else if (type == build_id_record) {
    read_build_id(bytes);
  } else if (type == feature_record) {
    const auto number = in.native<uint64_t>();
    read_feature(number, in.rest());
  } else if (type == event_update) {
    constexpr uint64_t new_name = 2;
    const auto [kind, id] = in.native<std::array<uint64_t, 2>>();
    for (Event& event : events) {
      if (kind == new_name && std::ranges::count(event.ids, id) != 0) event.name = ByteReader(in).c_string();
    }
  }
}

void PerfDataHeader::read_feature(uint64_t number, std::string_view bytes) {
  ByteReader in(bytes);
  if (in.empty()) return;
  if (number == host_name) host = read_text(in);
  if (number == os_release) release = read_text(in);
  if (number == architecture) machine = read_text(in);
  if (number == command_line) {
    command.resize(checked_word_count(in.native<uint32_t>()));
    for (std::string& word : command) word = read_text(in);
  } else if (number == build_id_table) {
    while (!in.empty()) read_build_id(in.bytes(ByteReader(in).native<perf_event_header>().size));
  } else if (number == event_names) {
    const auto [count, attribute_size] = in.native<std::array<uint32_t, 2>>();
    for (size_t i = 0; i < std::min<size_t>(count, events.size()); ++i) {
      in.skip(attribute_size);
      const auto id_count = in.native<uint32_t>();
      events[i].name = read_text(in);
      in.skip(uint64_t{8} * id_count);
    }
  } else if (number == compression) {
    const uint32_t method = in.native<std::array<uint32_t, 2>>()[1];
    if (method > 1) throw Unsupported("compression method {} is not supported, only zstd", method);
  }
}

void PerfDataHeader::read_build_id(std::string_view bytes) {
  constexpr uint16_t has_size = 0x8000;
  constexpr size_t longest = 20;
  ByteReader in(bytes);
  const auto header = in.native<perf_event_header>();
  in.skip(4);
  const std::string_view field = in.bytes(longest + 4);
  std::string_view id = field.substr(0, longest);
  if ((header.misc & has_size) != 0) {
    id = id.substr(0, static_cast<uint8_t>(field[longest]));
  } else {
    while (id.ends_with(std::string_view("\0\0\0\0", 4))) id.remove_suffix(4);
  }
  build_ids[std::string(in.c_string())] = id;
}

InstructionSet PerfDataHeader::kernel() const {
  // If the machine's name is missing, the register mask identifies the architecture, since perf always asks
  // for all registers.
  const auto is = [&](std::string_view name, uint64_t registers) {
    return machine.empty() ? std::ranges::any_of(events,
                                                 [&](const Event& event) {
                                                   return event.attributes.sample_regs_user == registers;
                                                 })
                           : machine.ends_with(name);
  };
  if (is("x86_64", 0xff0fff)) return InstructionSet::x86_64;
  if (is("aarch64", 0x1ffffffff) || is("arm64", 0x4001ffffffff)) return InstructionSet::aarch64;
  return is("86", 0xfff) ? InstructionSet::x86_32 : InstructionSet::other;
}

}  // namespace profgrind
