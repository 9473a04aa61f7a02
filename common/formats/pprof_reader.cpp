#include "formats/pprof_reader.h"

#include <protozero/pbf_reader.hpp>

#include "profile/import_builder.h"
#include "profile/limits.h"
#include "profile/pprof_fields.h"

namespace profgrind {
namespace {

using namespace pprof;
using protozero::pbf_wire_type;

// The numbers in a message, by field. `on_bytes` gets the other fields, and `on_number` every number as well.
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

template <class Number>
void append_packed(std::string_view bytes, std::vector<Number>& numbers) {
  for (const char *at = bytes.data(), *end = at + bytes.size(); at != end;) {
    numbers.push_back(static_cast<Number>(protozero::decode_varint(&at, end)));
    check_depth(numbers.size());
  }
}

// Ids are arbitrary, but nearly always count up from 1.
template <class Id>
class IdMap {
 public:
  explicit IdMap(const char* kind) : kind_(kind) {}

  void add(uint64_t number, Id id) {
    if (number == 0) throw Error("a {} has no id", kind_);
    if (number == dense_.size() + 1 && sparse_.empty()) return dense_.push_back(id);
    if (number <= dense_.size() || !sparse_.try_emplace(number, id).second) {
      throw Error("two {}s have the id {}", kind_, number);
    }
  }
  Id find(uint64_t number) const {
    if (number - 1 < dense_.size()) return dense_[number - 1];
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
  std::vector<Id> dense_;
  FlatMap<uint64_t, Id> sparse_;
};

class PprofReader {
 public:
  // Fields come in any order, so the messages are first only sorted by kind.
  PprofReader(Profile& profile, std::string_view bytes, uint64_t modified)
      : profile_(profile),
        top_(
            bytes,
            [&](ProfileField field, std::string_view part) {
              if (field == ProfileField::comment) append_packed(part, comments_);
              if (field > ProfileField::period_type) return;
              parts(field).push_back(part);
              check_limit(parts(field).size(),
                          field == ProfileField::sample_type ? most_value_types : most_rows,
                          "entries of one kind");
            },
            [&](ProfileField field, uint64_t number) {
              if (field == ProfileField::comment) comments_.push_back(number);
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
    profile_.given.functions.reserve(parts(ProfileField::function).size());
    for (const std::string_view part : parts(ProfileField::function)) {
      read_function(Message<FunctionField>(part));
    }
    profile_.given.locations.reserve(parts(ProfileField::location).size());
    profile_.locations.reserve(parts(ProfileField::location).size());
    for (const std::string_view part : parts(ProfileField::location)) read_location(part);
    size_t sample_bytes = 0;
    for (const std::string_view part : parts(ProfileField::sample)) sample_bytes += part.size();
    profile_.stacks.reserve(std::min(sample_bytes / 2, most_rows));
    profile_.samples.reserve(parts(ProfileField::sample).size());
    for (const std::string_view part : parts(ProfileField::sample)) read_sample(part);
  }

 private:
  std::vector<std::string_view>& parts(ProfileField field) { return parts_[static_cast<size_t>(field)]; }

  std::string text(uint64_t index) {
    const std::vector<std::string_view>& strings = parts(ProfileField::string_table);
    if (index >= strings.size()) throw Error("there is no string {}", index);
    // Each use is a copy, so a small file could ask for terabytes.
    copied_ += strings[index].size() + sizeof(std::string);
    if (copied_ > most_text) throw Error("its names take more than the limit of 1 GiB");
    return checked_name(strings[index]);
  }

  ValueType read_value_type(std::string_view bytes) {
    const Message<ValueTypeField> in(bytes);
    return {text(in[ValueTypeField::type]), text(in[ValueTypeField::unit])};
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
    profile_.recording.start_time = top_[ProfileField::time_nanos];
    profile_.totals.duration = top_[ProfileField::duration_nanos];

    GivenNotes& notes = profile_.given.notes;
    notes.names_default_value = !default_name.empty();
    for (const std::string_view part : parts(ProfileField::period_type)) {
      notes.period_type = read_value_type(part);
    }
    notes.period = top_.signed_at(ProfileField::period);
    for (const uint64_t comment : comments_) notes.comments.push_back(text(comment));
    notes.documentation = text(top_[ProfileField::doc_url]);
    notes.drop_frames = text(top_[ProfileField::drop_frames]);
    notes.keep_frames = text(top_[ProfileField::keep_frames]);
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
    functions_.add(in[id], profile_.given.functions.add({text(in[name]), text(in[system_name]),
                                                         text(in[filename]), in.signed_at(start_line)}));
  }

  void read_location(std::string_view bytes) {
    GivenLocation location;
    const Message<LocationField> in(bytes, [&](LocationField field, std::string_view part) {
      if (field != LocationField::line) return;
      const Message<LineField> line(part);
      check_depth(location.lines.size());
      location.lines.push_back({functions_[line[LineField::function_id]], line.signed_at(LineField::line),
                                line.signed_at(LineField::column)});
    });
    location.mapping = mappings_.find(in[LocationField::mapping_id]);  // as in pprof, it may be missing
    location.address = in[LocationField::address];
    location.is_folded = in[LocationField::is_folded] != 0;
    locations_.add(in[LocationField::id], builder_.add_location(std::move(location)));
  }

  void read_sample(std::string_view bytes) {
    frames_.clear();
    values_.clear();
    labels_.clear();
    const Message<SampleField> in(
        bytes,
        [&](SampleField field, std::string_view part) {
          if (field == SampleField::location_id) append_packed(part, frames_);
          if (field == SampleField::value) append_packed(part, values_);
          if (field == SampleField::label) read_label(Message<LabelField>(part));
        },
        [&](SampleField field, uint64_t number) {
          if (field == SampleField::location_id) frames_.push_back(number);
          if (field == SampleField::value) values_.push_back(static_cast<int64_t>(number));
        });
    if (values_.size() != profile_.value_types.size()) {
      throw Error("a sample has {} values for {} types", values_.size(), profile_.value_types.size());
    }
    check_depth(frames_.size());
    StackId stack = no_id<StackId>;
    for (size_t i = frames_.size(); i-- > 0;) {
      const LocationId location = locations_[frames_[i]];
      if (i != 0) profile_.locations[location].is_call = true;
      stack = builder_.push(stack, location);
    }
    builder_.add_sample(stack, values_, labels_);
  }

  void read_label(const Message<LabelField>& in) {
    using enum LabelField;
    labels_.push_back({text(in[key]), text(in[str]), in.signed_at(num), text(in[num_unit])});
  }

  static constexpr size_t most_text = size_t{1} << 30;

  Profile& profile_;
  std::array<std::vector<std::string_view>, static_cast<size_t>(ProfileField::period_type) + 1> parts_;
  std::vector<uint64_t> comments_;
  Message<ProfileField> top_;
  ImportBuilder builder_;
  size_t copied_ = 0;
  IdMap<GivenMappingId> mappings_{"mapping"};
  IdMap<GivenFunctionId> functions_{"function"};
  IdMap<LocationId> locations_{"location"};
  std::vector<uint64_t> frames_;
  std::vector<int64_t> values_;
  std::vector<Label> labels_;
};

}  // namespace

ProfileContents read_pprof(std::string_view bytes, uint64_t modified) {
  ProfileContents contents;
  contents.profile.recording.format = "pprof";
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
