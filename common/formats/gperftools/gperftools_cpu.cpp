// Reads gperftools' CPU profiles.
#include "base/byte_reader.h"
#include "base/text.h"
#include "formats/gperftools/gperftools_reader.h"
#include "formats/gperftools/gperftools_stacks.h"
#include "model/limits.h"

namespace profgrind {
namespace {

class WordReader {
 public:
  // The second word is 3, which shows the size of words and their byte order.
  explicit WordReader(std::string_view bytes)
      : in_(bytes), size_(bytes.find('\3') < 8 ? 4 : 8), is_reversed_(bytes.find('\3') != size_) {}

  uint64_t next() {
    const uint64_t word = in_.little_endian(size_);
    return is_reversed_ ? __builtin_bswap64(word) >> (64 - 8 * size_) : word;
  }
  std::string_view rest() const { return in_.rest(); }

 private:
  ByteReader in_;
  size_t size_;
  bool is_reversed_;
};

// Returns false at the trailer that ends the samples.
bool read_sample(WordReader& in, const Profile& profile, std::vector<uint64_t>& addresses,
                 AddressStacks& stacks) {
  const uint64_t count = in.next();
  addresses.clear();
  uint64_t depth = in.next();
  check_depth(depth);
  for (; depth > 0; --depth) addresses.push_back(in.next());
  if (count == 0 && addresses.size() == 1 && addresses.front() == 0) return false;
  // Some unwinders repeat the interrupted address.
  if (addresses.size() > 1 && addresses[0] == addresses[1]) addresses.erase(addresses.begin());
  int64_t time = 0;
  if (count > INT64_MAX || __builtin_mul_overflow(count, profile.imported.header.period, &time)) {
    throw Error("a count is out of range");
  }
  const std::array values{static_cast<int64_t>(count), time};
  stacks.add(addresses, true, std::span(values).first(profile.value_types.size()));
  return true;
}

}  // namespace

ProfileContents read_gperftools_cpu(std::string_view bytes, uint64_t modified, AddressNames names) {
  ProfileContents contents;
  Profile& profile = contents.profile;
  profile.info.format = FileFormat::gperftools;
  profile.value_types = {value_type_of(ValueRole::sample_count), value_type_of(ValueRole::cpu_time)};
  profile.default_value = 1;
  profile.imported.header.period_type = profile.value_types.back();

  WordReader in(bytes);
  std::array<uint64_t, 5> header{};
  for (uint64_t& word : header) word = in.next();
  if (header[4] != 0) {
    throw Unsupported("it is one of Java's legacy profiles, which are not read; 'pprof -proto' converts it");
  }
  if (__builtin_mul_overflow(header[3], 1000, &profile.imported.header.period)) {
    throw Error("the period is out of range");
  }

  // From a local file, `google-pprof --raw` writes a made-up period of 1, and no mark at the end.
  const bool is_rewritten = !names.empty() && header[3] == 1;
  if (is_rewritten) {
    profile.value_types.pop_back();
    profile.default_value = 0;
    profile.imported.header = {};
  }

  AddressStacks stacks(std::move(names));
  std::vector<uint64_t> addresses;
  std::string damage;
  size_t position = 0;
  try {
    do {
      position = bytes.size() - in.rest().size();
    } while (!(is_rewritten && in.rest().empty()) && read_sample(in, profile, addresses, stacks));
    for (std::string_view map = in.rest(); !map.empty();) stacks.add_map_line(take_until(map, '\n'));
  } catch (const Error& error) {
    damage = describe_damage(position, error);
  }
  stacks.build(profile, modified);
  if (!damage.empty()) keep_up_to_damage(contents, damage);
  return contents;
}

}  // namespace profgrind
