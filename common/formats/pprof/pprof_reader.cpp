#include "formats/pprof/pprof_reader.h"

#include <protozero/pbf_reader.hpp>

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "formats/pprof/pprof_fields.h"
#include "model/import_builder.h"
#include "model/limits.h"

namespace profgrind {
namespace {

using namespace pprof;
using protozero::pbf_wire_type;

// Parses a protobuf message, and keeps its numeric fields. `on_bytes` is called for each other field, and
// `on_number` for each number.
template <class Field>
class Message {
 public:
  template <class OnBytes, class OnNumber>
  Message(std::string_view bytes, OnBytes on_bytes, OnNumber on_number) {
    for (protozero::pbf_reader in(bytes.data(), bytes.size()); in.next();) {
      const uint32_t tag = in.tag();
      if (in.wire_type() == pbf_wire_type::length_delimited) {
        const protozero::data_view view = in.get_view();
        on_bytes(Field{tag}, std::string_view(view.data(), view.size()));
      } else if (in.wire_type() == pbf_wire_type::varint && tag < numbers_.size()) {
        on_number(Field{tag}, numbers_[tag] = in.get_uint64());
      } else {
        in.skip();
      }
    }
  }
  template <class OnBytes>
  Message(std::string_view bytes, OnBytes on_bytes) : Message(bytes, on_bytes, [](Field, uint64_t) {}) {}
  explicit Message(std::string_view bytes) : Message(bytes, [](Field, std::string_view) {}) {}

  uint64_t operator[](Field field) const { return numbers_[static_cast<size_t>(field)]; }
  int64_t signed_at(Field field) const { return static_cast<int64_t>((*this)[field]); }

 private:
  std::array<uint64_t, 16> numbers_{};
};

// Nearly all ids have at most three bytes. Their lengths are hard to predict, so these are decoded without
// branches.
uint64_t take_varint(const char*& at, const char* end) {
  if (end - at < 3) return protozero::decode_varint(&at, end);
  const auto byte = [&](int index) { return uint64_t{static_cast<uint8_t>(at[index])}; };
  const uint64_t has_second = byte(0) >> 7;
  const uint64_t has_third = has_second & (byte(1) >> 7);
  if ((has_third & (byte(2) >> 7)) != 0) return protozero::decode_varint(&at, end);
  const uint64_t number = (byte(0) & 0x7f) | has_second * (byte(1) & 0x7f) << 7 | has_third * byte(2) << 14;
  at += 1 + has_second + has_third;
  return number;
}

// The numbers of a repeated field, which come packed or one by one.
template <class Number>
class Repeated {
 public:
  Repeated(size_t limit, const char* what) : limit_(limit), what_(what) {}

  void add(uint64_t number) {
    numbers.push_back(static_cast<Number>(number));
    check_limit(numbers.size(), limit_, what_);
  }
  void add(std::string_view packed) {
    // Each varint has exactly one byte whose top bit is clear, so counting those bytes counts the numbers.
    const size_t first = numbers.size();
    const auto count =
        static_cast<size_t>(std::ranges::count_if(packed, [](char byte) { return (byte & 0x80) == 0; }));
    check_limit(first + count, limit_, what_);
    numbers.resize(first + count);
    const char* at = packed.data();
    const char* const end = at + packed.size();
    for (Number& number : std::span(numbers).subspan(first)) {
      number = static_cast<Number>(take_varint(at, end));
    }
    if (at != end) throw protozero::end_of_buffer_exception();
  }

  std::vector<Number> numbers;

 private:
  size_t limit_;
  std::string_view what_;
};

// Ids are arbitrary, but nearly always count up from 1.
template <class Id>
class IdMap {
 public:
  explicit IdMap(const char* kind) : kind_(kind) {}

  void add(uint64_t number, Id id) {
    if (number == 0) throw Error("a {} has no id", kind_);
    if (number == dense_count_ + 1 && index_of(id) == dense_count_ && sparse_.empty()) {
      ++dense_count_;
    } else if (number <= dense_count_ || !sparse_.try_emplace(number, id).second) {
      throw Error("two {}s have the id {}", kind_, number);
    }
  }
  Id find(uint64_t number) const {
    if (number - 1 < dense_count_) return Id{static_cast<uint32_t>(number - 1)};
    const auto found = sparse_.find(number);
    return found == sparse_.end() ? no_id<Id> : found->second;
  }
  Id operator[](uint64_t number) const {
    const Id id = find(number);
    if (id == no_id<Id>) throw Error("there is no {} {}", kind_, number);
    return id;
  }

 private:
  const char* kind_;
  uint64_t dense_count_ = 0;  // ids from 1 up to this number map to the index id - 1
  FlatMap<uint64_t, Id> sparse_;
};

class PprofReader {
 public:
  // Fields can come in any order, so the first pass only groups the messages by kind.
  PprofReader(Profile& profile, std::string_view bytes, uint64_t modified)
      : profile_(profile),
        most_text_(std::min<size_t>((64 << 20) + 100 * bytes.size(), 1 << 30)),
        top_(
            bytes,
            [&](ProfileField field, std::string_view part) {
              if (field == ProfileField::comment) comments_.add(part);
              if (field > ProfileField::period_type) return;
              parts(field).push_back(part);
              check_limit(parts(field).size(),
                          field == ProfileField::sample_type ? most_value_types
                          : field == ProfileField::mapping   ? most_mappings
                                                             : most_rows,
                          "entries of one kind");
            },
            [&](ProfileField field, uint64_t number) {
              if (field == ProfileField::comment) comments_.add(number);
            }),
        builder_(profile, top_[ProfileField::time_nanos] == 0
                              ? modified
                              : std::min(modified, top_[ProfileField::time_nanos] +
                                                       top_[ProfileField::duration_nanos])) {}

  void read() {
    read_header();
    for (const std::string_view part : parts(ProfileField::mapping)) {
      read_mapping(Message<MappingField>(part));
    }
    profile_.imported.functions.reserve(parts(ProfileField::function).size());
    for (const std::string_view part : parts(ProfileField::function)) {
      read_function(Message<FunctionField>(part));
    }
    profile_.imported.locations.reserve(parts(ProfileField::location).size());
    profile_.code.locations.reserve(parts(ProfileField::location).size());
    for (const std::string_view part : parts(ProfileField::location)) read_location(part);
    size_t sample_bytes = 0;
    for (const std::string_view part : parts(ProfileField::sample)) sample_bytes += part.size();
    profile_.code.stacks.reserve(std::min(sample_bytes / 2, most_rows));
    profile_.rows.reserve(parts(ProfileField::sample).size());
    is_call_.resize(profile_.code.locations.size());
    for (const std::string_view part : parts(ProfileField::sample)) read_sample(part);
    for (const LocationId id : is_call_.ids()) profile_.code.locations[id].is_call = is_call_[id] != 0;
  }

 private:
  std::vector<std::string_view>& parts(ProfileField field) { return parts_[static_cast<size_t>(field)]; }

  std::string text(uint64_t index) {
    const std::vector<std::string_view>& strings = parts(ProfileField::string_table);
    if (index >= strings.size()) throw Error("there is no string {}", index);
    // Each use of a string makes a copy, so without a limit a small file could expand to terabytes.
    copied_ += strings[index].size() + sizeof(std::string);
    if (copied_ > most_text_) {
      throw Error("its names take more than the limit of {}", format_bytes(most_text_));
    }
    return checked_name(strings[index]);
  }

  ValueType read_value_type(std::string_view bytes) {
    const Message<ValueTypeField> in(bytes);
    return value_type_named(text(in[ValueTypeField::type]), text(in[ValueTypeField::unit]));
  }

  void read_header() {
    if (!text(0).empty()) throw Error("the first string is not empty");
    for (const std::string_view part : parts(ProfileField::sample_type)) {
      profile_.value_types.push_back(read_value_type(part));
    }
    if (profile_.value_types.empty()) throw Error("it has no value type");
    const std::string default_name = text(top_[ProfileField::default_sample_type]);
    profile_.default_value = profile_.value_types.size() - 1;
    if (!default_name.empty()) {
      profile_.default_value = profile_.find_value(default_name).value_or(profile_.default_value);
    }
    profile_.info.start_time = top_[ProfileField::time_nanos];
    profile_.stats.duration = top_[ProfileField::duration_nanos];

    ImportedHeader& header = profile_.imported.header;
    header.names_default_value = !default_name.empty();
    for (const std::string_view part : parts(ProfileField::period_type)) {
      header.period_type = read_value_type(part);
    }
    header.period = top_.signed_at(ProfileField::period);
    for (const uint64_t comment : comments_.numbers) header.comments.push_back(text(comment));
    header.documentation = text(top_[ProfileField::doc_url]);
    header.drop_frames = text(top_[ProfileField::drop_frames]);
    header.keep_frames = text(top_[ProfileField::keep_frames]);
  }

  void read_mapping(const Message<MappingField>& in) {
    using enum MappingField;
    mappings_.add(in[id], builder_.add_mapping({in[memory_start],
                                                in[memory_limit],
                                                in[file_offset],
                                                text(in[filename]),
                                                text(in[build_id]),
                                                {in[has_functions] != 0, in[has_filenames] != 0,
                                                 in[has_line_numbers] != 0, in[has_inline_frames] != 0}}));
  }

  void read_function(const Message<FunctionField>& in) {
    using enum FunctionField;
    functions_.add(in[id], profile_.imported.functions.add({text(in[name]), text(in[system_name]),
                                                            text(in[filename]), in.signed_at(start_line)}));
  }

  void read_location(std::string_view bytes) {
    ImportedLocation location;
    const Message<LocationField> in(bytes, [&](LocationField field, std::string_view part) {
      if (field != LocationField::line) return;
      const Message<LineField> line(part);
      check_depth(location.lines.size());
      check_limit(++line_count_, most_rows, "lines");
      location.lines.push_back({functions_[line[LineField::function_id]], line.signed_at(LineField::line),
                                line.signed_at(LineField::column)});
    });
    location.mapping = mappings_.find(in[LocationField::mapping_id]);  // as in pprof, it may be missing
    location.address = in[LocationField::address];
    location.is_folded = in[LocationField::is_folded] != 0;
    locations_.add(in[LocationField::id], builder_.add_location(std::move(location)));
  }

  void read_sample(std::string_view bytes) {
    frames_.numbers.clear();
    values_.numbers.clear();
    label_bytes_.clear();
    size_t label_count = 0;
    const auto add = [&](SampleField field, auto contents) {
      if (field == SampleField::location_id) frames_.add(contents);
      if (field == SampleField::value) values_.add(contents);
    };
    const Message<SampleField> in(
        bytes,
        [&](SampleField field, std::string_view part) {
          if (field != SampleField::label) return add(field, part);
          check_limit(++label_count, most_labels, "labels of a sample");
          label_bytes_.counted_bytes(part);
        },
        add);
    if (values_.numbers.size() != profile_.value_types.size()) {
      throw Error("a sample has {} values for {} types", values_.numbers.size(), profile_.value_types.size());
    }
    StackId stack = no_id<StackId>;
    for (size_t i = frames_.numbers.size(); i-- > 0;) {
      const LocationId location = locations_[frames_.numbers[i]];
      if (i != 0) is_call_[location] = 1;
      stack = builder_.push(stack, location);
    }
    builder_.add_sample(stack, values_.numbers, find_or_make(label_sets_, label_bytes_.written(), [&] {
                          return read_labels(label_bytes_.written());
                        }));
  }

  ImportBuilder::Labels read_labels(std::string_view bytes) {
    using enum LabelField;
    std::vector<Label> labels;
    for (ByteReader messages(bytes); !messages.empty();) {
      const Message<LabelField> in(messages.counted_bytes());
      labels.push_back({text(in[key]), text(in[str]), in.signed_at(num), text(in[num_unit])});
    }
    return builder_.add_labels(labels);
  }

  Profile& profile_;
  std::array<std::vector<std::string_view>, static_cast<size_t>(ProfileField::period_type) + 1> parts_;
  size_t most_text_;
  Repeated<uint64_t> comments_{most_words, "comments"};
  Message<ProfileField> top_;
  ImportBuilder builder_;
  size_t copied_ = 0;
  size_t line_count_ = 0;
  IdMap<ImportedMappingId> mappings_{"mapping"};
  IdMap<ImportedFunctionId> functions_{"function"};
  IdMap<LocationId> locations_{"location"};
  Table<LocationId, uint8_t> is_call_;  // kept separately, so that it fits in the CPU cache
  Repeated<uint64_t> frames_{deepest_stack, "frames in a stack"};
  Repeated<int64_t> values_{most_value_types, "values"};
  ByteWriter label_bytes_;
  FlatMap<std::string, ImportBuilder::Labels> label_sets_;  // by their bytes, which most samples share
};

}  // namespace

ProfileContents read_pprof(std::string_view bytes, uint64_t modified) {
  ProfileContents contents;
  contents.profile.info.format = FileFormat::pprof;
  try {
    PprofReader(contents.profile, bytes, modified).read();
  } catch (const protozero::exception&) {
    throw Error("unknown format, or a pprof profile that is cut short or damaged");
  } catch (const Error& error) {
    throw Error("not a valid pprof profile: {}", error.what());
  }
  return contents;
}

}  // namespace profgrind
