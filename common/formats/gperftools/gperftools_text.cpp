// Reads gperftools' heap, growth and contention profiles, and jemalloc's heap dumps.
#include <cmath>

#include "base/text.h"
#include "formats/gperftools/gperftools_reader.h"
#include "formats/gperftools/gperftools_stacks.h"
#include "model/limits.h"

namespace profgrind {
namespace {

// The frames that pprof drops from heap profiles.
constexpr const char* allocator_frames =
    R"((tc_|__libc_)?([cmv]alloc|c?free|realloc|memalign|pvalloc|posix_memalign|aligned_alloc)|tc_(new|delete)\w*|)"
    R"(operator (new|delete)(\[\])?|tcmalloc::.*|(\(anonymous namespace\)::)?(do_malloc\w*|do_memalign\w*|cpp_alloc|)"
    R"(DoSampledAllocation)|MallocHook::.*)";
// jemalloc's entry points, with the prefixes that builds give them. Some jump on to functions of their own,
// which have no names in a stripped library.
constexpr const char* jemalloc_frames =
    R"(_?(_rjem_)?(je_)*([cmv]alloc|realloc|memalign|pvalloc|posix_memalign|aligned_alloc|[mrx]allocx|malloc_default|)"
    R"(imalloc\w*|do_rallocx|prof_backtrace\w*|prof_alloc_prep|prof_tctx_create)|operator new(\[\])?|(fallback_?[iI]mpl|)"
    R"((fallback|aligned)?[nN]ewImpl)|\[?libjemalloc\.so.*)";
constexpr const char* lock_frames =
    R"((base::)?(RecordLockProfileData|Submit\w+ProfileData|SpinLock::\w*Unlock\w*|Mutex::Unlock\w*))";

// The numbers before the `@` of a row, whatever brackets and colons lie between them.
template <size_t count>
std::array<int64_t, count> take_numbers(std::string_view& line) {
  std::string_view text = take_until(line, '@');
  std::array<int64_t, count> numbers{};
  for (int64_t& number : numbers) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t:[]"), text.size()));
    const std::string_view digits = text.substr(0, text.find_first_of(" \t:[]"));
    const std::optional<int64_t> parsed = parse_integer(digits);
    if (!parsed) throw Error("it should have {} numbers before its '@'", count);
    number = *parsed;
    text.remove_prefix(digits.size());
  }
  return numbers;
}

int64_t truncate(double value) {
  if (!(std::abs(value) < 9e18)) throw Error("a value is out of range");
  return static_cast<int64_t>(value);
}

class TextReader {
 public:
  TextReader(Profile& profile, AddressNames names) : profile_(profile), stacks_(std::move(names)) {}

  void read_line(std::string_view line) {
    if (profile_.value_types.empty()) return start(line);
    if (line.starts_with("MAPPED_LIBRARIES") || line.starts_with("--- Memory map")) in_map_ = true;
    if (in_map_) return stacks_.add_map_line(line);
    if (line.starts_with('#')) return;
    if (is_jemalloc()) return read_jemalloc_line(line);
    if (is_heap_) return read_heap_row(line);
    return line.find('=') != std::string_view::npos ? read_setting(line) : read_contention_row(line);
  }

  void finish(uint64_t modified) { stacks_.build(profile_, modified); }

  // A heap profile's header states the totals of its rows, which reveals a truncated file.
  std::optional<std::string> describe_missing_rows() const {
    if (is_jemalloc() && !in_map_) return "cut short: it ends before its list of mapped libraries";
    for (size_t i = 0; i < stated_bytes_.size(); ++i) {
      if (read_bytes_[i] >= stated_bytes_[i]) continue;
      return fmt::format("cut short: its rows add up to {:.0f} of the {:.0f} bytes that its header states",
                         read_bytes_[i], stated_bytes_[i]);
    }
    return std::nullopt;
  }

 private:
  bool is_jemalloc() const { return profile_.info.format == FileFormat::jemalloc; }

  void start(std::string_view line) {
    if (line.starts_with("heap_v2/")) return start_jemalloc(line);
    if (line.starts_with("heap")) return start_heap(line);
    if (!line.starts_with("---")) throw Error("it should start a heap or contention profile");
    start_contention();
  }

  void start_jemalloc(std::string_view line) {
    take_until(line, '/');
    const std::optional<int64_t> rate = parse_integer(line);
    if (!rate || *rate < 0) throw Error("the sampling interval should follow 'heap_v2/'");
    profile_.info.format = FileFormat::jemalloc;
    profile_.imported.header.period = *rate;
    set_heap_values(false, jemalloc_frames);
  }

  // A line with a stack is followed by one for all threads, `t*: 2: 64 [3: 96]`, and then one for each
  // thread. The totals come before the first stack. The numbers in brackets are 0 without `prof_accum`.
  void read_jemalloc_line(std::string_view line) {
    if (line.starts_with('@')) {
      stack_ = addresses_of(line.substr(1));
      has_stacks_ = true;
    } else if (line.starts_with("t*:")) {
      line.remove_prefix(3);
      const std::array<int64_t, 4> numbers = take_numbers<4>(line);
      if (!has_stacks_) return set_heap_values(numbers[2] != 0, jemalloc_frames);
      add_heap_row(numbers, std::exchange(stack_, {}));
    } else if (!line.starts_with('t') && !line.starts_with("f:")) {
      throw Error("it should start with '@' or a thread");
    }
  }

  void start_heap(std::string_view line) {
    take_until(line, ':');
    const auto [objects, bytes, all_objects, all_bytes] = take_numbers<4>(line);
    line = trim(line);
    const std::string_view tag = take_until(line, '/');
    const int64_t rate = parse_integer(line).value_or(0);
    if (tag == "heap_v2" || tag == "heapz_v2" || tag == "heap") {
      profile_.imported.header.period = tag == "heap" ? rate / 2 : rate;
    } else if (tag == "heapprofile" || tag.starts_with("growth") || tag.starts_with("fragmentation")) {
      profile_.imported.header.period = 1;
    } else {
      throw Unsupported("heap profiles of the kind '{}' are not supported", tag);
    }
    is_heap_ = true;
    stated_bytes_ = {static_cast<double>(bytes), static_cast<double>(all_bytes)};
    set_heap_values((all_objects != objects && all_objects != 0) || (all_bytes != bytes && all_bytes != 0),
                    allocator_frames);
  }

  void set_heap_values(bool has_cumulative, const char* dropped_frames) {
    has_cumulative_ = has_cumulative;
    profile_.value_types = {{"objects", "count"}, {"space", "bytes"}};
    if (has_cumulative_) {
      profile_.value_types = {{"alloc_objects", "count"},
                              {"alloc_space", "bytes"},
                              {"inuse_objects", "count"},
                              {"inuse_space", "bytes"}};
    }
    profile_.imported.header.period_type = {"space", "bytes"};
    profile_.imported.header.drop_frames = dropped_frames;
  }

  void read_heap_row(std::string_view line) {
    const std::array<int64_t, 4> numbers = take_numbers<4>(line);
    add_heap_row(numbers, addresses_of(line));
  }

  void add_heap_row(const std::array<int64_t, 4>& numbers, const std::vector<uint64_t>& addresses) {
    const auto [objects, bytes, all_objects, all_bytes] = numbers;
    read_bytes_[0] += static_cast<double>(bytes);
    read_bytes_[1] += static_cast<double>(all_bytes);
    std::vector<int64_t> values;
    int64_t block_size = 0;
    const auto add_pair = [&](int64_t count, int64_t size) {
      if (count < 0 || size < 0) throw Error("a count is negative");
      if (count != 0) block_size = size / count;
      // A block was sampled with a chance that grows with its size.
      const auto rate = static_cast<double>(profile_.imported.header.period);
      const bool is_sampled = rate > 1 && count != 0 && size != 0;
      const double scale =
          is_sampled ? 1 / (1 - std::exp(-static_cast<double>(size) / static_cast<double>(count) / rate)) : 1;
      for (const int64_t value : {count, size}) {
        values.push_back(is_sampled ? truncate(static_cast<double>(value) * scale) : value);
      }
    };
    if (has_cumulative_) add_pair(all_objects, all_bytes);
    add_pair(objects, bytes);
    stacks_.add(addresses, false, values, block_size);
  }

  void start_contention() {
    profile_.value_types = {{"contentions", "count"}, {"delay", "nanoseconds"}};
    profile_.imported.header.period_type = profile_.value_types.front();
    profile_.imported.header.period = 1;
    profile_.imported.header.drop_frames = lock_frames;
  }

  void read_setting(std::string_view line) {
    const std::string_view key = trim(take_until(line, '='));
    const std::optional<int64_t> value = parse_integer(trim(line));
    if (!value || *value < 0) throw Unsupported("the setting '{} = {}' is not supported", key, trim(line));
    if (key == "cycles/second") cycles_per_second_ = *value;
    if (key == "sampling period") profile_.imported.header.period = *value;
    if (key == "ms since reset") profile_.stats.duration = static_cast<uint64_t>(*value) * 1'000'000;
    if (key == "discarded samples") profile_.stats.lost_samples = static_cast<uint64_t>(*value);
  }

  void read_contention_row(std::string_view line) {
    const auto [cycles, count] = take_numbers<2>(line);
    if (cycles_per_second_ == 0) throw Error("'cycles/second' must come first, or the delays have no unit");
    const auto period = static_cast<double>(std::max<int64_t>(profile_.imported.header.period, 1));
    const double delay =
        static_cast<double>(cycles) * period / (static_cast<double>(cycles_per_second_) / 1e9);
    stacks_.add(addresses_of(line), false,
                std::array{truncate(static_cast<double>(count) * period), truncate(delay)});
  }

  static std::vector<uint64_t> addresses_of(std::string_view text) {
    std::vector<uint64_t> addresses;
    for (std::string_view word; !(word = take_word(text)).empty();) {
      const std::optional<uint64_t> address = parse_number(word, 16);
      if (!address) throw Error("'{}' is no address", word.substr(0, 40));
      addresses.push_back(*address);
      check_depth(addresses.size());
    }
    return addresses;
  }

  Profile& profile_;
  AddressStacks stacks_;
  // Both hold the bytes in use and the bytes ever allocated.
  std::array<double, 2> stated_bytes_{};
  std::array<double, 2> read_bytes_{};
  std::vector<uint64_t> stack_;  // of the jemalloc lines that come next
  bool has_stacks_ = false;
  bool is_heap_ = false;
  bool has_cumulative_ = false;
  bool in_map_ = false;
  int64_t cycles_per_second_ = 0;
};

}  // namespace

ProfileContents read_gperftools_text(Input& input, AddressNames names) {
  ProfileContents contents;
  contents.profile.info.format = FileFormat::gperftools;
  TextReader reader(contents.profile, std::move(names));
  for_each_line(input, [&](std::string_view line) { reader.read_line(line); });
  if (contents.profile.value_types.empty()) throw Error("cut short: it has no header");
  reader.finish(input.modified());
  if (const std::optional<std::string> missing = reader.describe_missing_rows()) {
    contents.warnings.push_back(*missing);
  }
  contents.profile.default_value = contents.profile.value_types.size() - 1;
  return contents;
}

}  // namespace profgrind
