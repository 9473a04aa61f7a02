// Writes pprof's profile.proto, gzipped.
#include <deque>
#include <numeric>
#include <protozero/pbf_builder.hpp>
#include <protozero/pbf_message.hpp>

#include "base/clock.h"
#include "base/gzip.h"
#include "base/text.h"
#include "base/utf8.h"
#include "formats/pprof/pprof_fields.h"
#include "model/limits.h"
#include "model/row_sums.h"
#include "model/stack_interner.h"
#include "pgconvert/analysis/report.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/pprof_mappings.h"

namespace profgrind {
namespace {

using namespace pprof;
using Top = protozero::pbf_builder<ProfileField>;

// A field that is 0 is left out.
template <class Field>
void add_numbers(protozero::pbf_builder<Field>& out,
                 std::initializer_list<std::pair<Field, uint64_t>> numbers) {
  for (const auto& [field, number] : numbers) {
    if (number != 0) out.add_uint64(field, number);
  }
}

uint64_t bits(int64_t number) {
  return static_cast<uint64_t>(number);
}

class PprofWriter {
 public:
  explicit PprofWriter(const Report& report)
      : report_(report),
        profile_(report.profile),
        mappings_(report),
        location_ids_(profile_.code.locations.size()),
        imported_function_ids_(profile_.imported.functions.size()) {
    text("");
  }

  std::string write() {
    check_size();
    write_header();
    write_samples();
    for (const ImportedMappingId id : mappings_.mappings().ids()) write_mapping(id, mappings_.mappings()[id]);
    for (const std::string& string : strings_) top_.add_string(ProfileField::string_table, string);
    return gzip(bytes_);
  }

 private:
  // Each sample lists its whole stack, so the file can be far larger than the tree.
  void check_size() const {
    Table<StackId, uint32_t> depths;
    for (const StackNode& node : profile_.code.stacks) {
      depths.add(node.parent == no_id<StackId> ? 1 : depths[node.parent] + 1);
    }
    size_t count = 0;
    for (const Row& sample : profile_.rows) count += std::exchange(depths[sample.stack], 1);
    check_limit(count, 4 * most_frames, "frames in pprof's samples");
  }

  // Protocol buffers allow only UTF-8.
  uint64_t text(std::string_view string) {
    if (const auto found = string_ids_.find(string); found != string_ids_.end()) return found->second;
    const uint64_t next = strings_.size();
    return string_ids_.try_emplace(strings_.emplace_back(valid_utf8(string)), next).first->second;
  }

  // A message is built in a buffer of its own, since filling it can add other messages to the file.
  template <class Field, class Fill>
  void add_message(ProfileField kind, std::string& buffer, Fill fill) {
    buffer.clear();
    protozero::pbf_builder<Field> out(buffer);
    fill(out);
    top_.add_message(kind, buffer);
  }

  void write_value_type(ProfileField kind, const ValueType& type) {
    add_message<ValueTypeField>(kind, message_, [&](auto& out) {
      add_numbers(out, {{ValueTypeField::type, text(type.name)}, {ValueTypeField::unit, text(type.unit)}});
    });
  }

  void write_header() {
    const RecordingInfo& recording = profile_.info;
    ImportedHeader header = profile_.imported.header;
    columns_.resize(profile_.value_types.size());
    std::iota(columns_.begin(), columns_.end(), 0);
    if (!recording.events.empty()) {
      // The sample count comes first, as in other CPU profiles. pprof needs the same order to merge or
      // compare them.
      std::stable_partition(columns_.begin(), columns_.end(), [&](size_t i) {
        return profile_.value_types[i].role == ValueRole::sample_count;
      });
      header.period_type = recording.events.front().value;
      if (header.period_type->role == ValueRole::cpu_time && recording.frequency != 0) {
        header.period = static_cast<int64_t>(second / recording.frequency);
      }
      header.comments = {report_.header.title};
    }
    header.comments.insert(header.comments.end(), report_.header.notes.begin(), report_.header.notes.end());
    for (const size_t column : columns_) {
      write_value_type(ProfileField::sample_type, profile_.value_types[column]);
    }
    if (header.period_type) write_value_type(ProfileField::period_type, *header.period_type);
    for (const std::string& comment : header.comments) top_.add_uint64(ProfileField::comment, text(comment));
    const size_t value = report_.settings.value;
    using enum ProfileField;
    add_numbers(top_, {{drop_frames, text(header.drop_frames)},
                       {keep_frames, text(header.keep_frames)},
                       {time_nanos, recording.start_time},
                       {duration_nanos, profile_.stats.duration},
                       {period, bits(header.period)},
                       {doc_url, text(header.documentation)},
                       {default_sample_type, header.names_default_value || value != columns_.back()
                                                 ? text(profile_.value_types[value].name)
                                                 : 0}});
  }

  // Samples with the same stack and labels are written as one, or not at all if they cancel out. The samples
  // of a single imported pprof profile are written unchanged.
  void write_samples() {
    if (profile_.info.format == FileFormat::pprof && !profile_.is_sum) {
      for (size_t i = 0; i < profile_.rows.size(); ++i) {
        write_sample(profile_.rows[i], profile_.values_of(i));
      }
      return;
    }
    // Transforms can leave several nodes for the same stack. The first of them stands for all.
    Table<StackId, StackNode> distinct;
    StackInterner interner(distinct);
    Table<StackId, StackId> distinct_ids;
    Table<StackId, StackId> first_nodes;
    for (const StackId id : profile_.code.stacks.ids()) {
      const StackNode& node = profile_.code.stacks[id];
      distinct_ids.add(interner.push(node.parent == no_id<StackId> ? node.parent : distinct_ids[node.parent],
                                     node.location));
      if (first_nodes.size() < distinct.size()) first_nodes.add(id);
    }
    RowSums sums = aggregate(profile_, [&](const Row& row) {
      return Row{.stack = first_nodes[distinct_ids[row.stack]], .thread = row.thread, .labels = row.labels};
    });
    for (size_t i = 0; i < sums.rows.size(); ++i) {
      if (std::ranges::any_of(sums.values_of(i), [](int64_t value) { return value != 0; })) {
        write_sample(sums.rows[i], sums.values_of(i));
      }
    }
  }

  void write_sample(const Row& sample, std::span<const int64_t> values) {
    numbers_.clear();
    for (StackId stack = sample.stack; stack != no_id<StackId>; stack = profile_.code.stacks[stack].parent) {
      if (const uint64_t id = location_id(profile_.code.stacks[stack].location); id != 0) {
        numbers_.push_back(id);
      }
    }
    const std::string& labels =
        find_or_make(labels_, {sample.thread, sample.labels}, [&] { return encode_labels(sample); });
    add_message<SampleField>(ProfileField::sample, message_, [&](auto& out) {
      out.add_packed_uint64(SampleField::location_id, numbers_.begin(), numbers_.end());
      numbers_.clear();
      for (const size_t column : columns_) numbers_.push_back(bits(values[column]));
      out.add_packed_uint64(SampleField::value, numbers_.begin(), numbers_.end());
      message_ += labels;
    });
  }

  std::string encode_labels(const Row& sample) {
    std::vector<Label> labels;
    if (sample.labels != no_id<LabelSetId>) {
      labels = profile_.imported.label_sets[sample.labels];
    } else {
      const Thread& thread = profile_.threads[sample.thread];
      labels = {{"process", profile_.process_of(sample.thread).name},
                {"thread", thread.name},
                {"pid", "", profile_.process_of(sample.thread).pid},
                {"tid", "", thread.tid}};
      std::erase_if(labels, [](const Label& label) { return label.text.empty() && label.number == 0; });
    }
    std::string bytes;
    for (const Label& label : labels) {
      using enum LabelField;
      std::string message;
      protozero::pbf_builder<LabelField> out(message);
      add_numbers(out, {{key, text(label.key)},
                        {str, text(label.text)},
                        {num, bits(label.number)},
                        {num_unit, text(label.unit)}});
      protozero::pbf_builder<SampleField>(bytes).add_message(SampleField::label, message);
    }
    return bytes;
  }

  // Writes the location on first use. Returns 0 for the location that stands for an empty stack.
  uint64_t location_id(LocationId id) {
    if (location_ids_[id] != 0) return location_ids_[id];
    const ImportedLocation* imported = profile_.imported.find(id);
    if (imported != nullptr && imported->is_empty_stack) return 0;
    add_message<LocationField>(ProfileField::location, location_, [&](auto& out) {
      const auto [mapping, address] = mappings_.address_of(id);
      add_numbers(out, {{LocationField::id, location_ids_[id] = ++location_count_},
                        {LocationField::mapping_id, index_of(mapping) + 1U},
                        {LocationField::address, address},
                        {LocationField::is_folded, imported != nullptr && imported->is_folded}});
      const auto add_line = [&](uint64_t function, int64_t line, int64_t column) {
        protozero::pbf_builder<LineField> inner(out, LocationField::line);
        add_numbers(inner, {{LineField::function_id, function},
                            {LineField::line, bits(line)},
                            {LineField::column, bits(column)}});
      };
      if (has_imported_lines(report_, id)) {
        for (const ImportedLine& line : profile_.imported.lines_at(id)) {
          uint64_t& function = imported_function_ids_[line.function];
          if (function == 0) function = write_function(profile_.imported.functions[line.function]);
          add_line(function, line.line, line.column);
        }
        return;
      }
      // Unidentified frames get no line, so that pprof can still symbolize the location on a machine that has
      // the binary.
      for (const FrameId frame_id : profile_.frames_at(id)) {
        const Frame& frame = profile_.frames[frame_id];
        const Function& function = profile_.functions[frame.function];
        const bool is_unknown =
            imported != nullptr && imported->lines.empty() && function.pseudo == PseudoFrame::unknown;
        if (!function.is_placeholder && !is_unknown) add_line(function_id(frame), frame.line, 0);
      }
    });
    return location_ids_[id];
  }

  // In pprof, the file belongs to the function and not to the line, so a function gets an entry for each of
  // its files.
  uint64_t function_id(const Frame& frame) {
    const Function& function = profile_.functions[frame.function];
    const SourceFileId file = frame.file != no_id<SourceFileId> ? frame.file : function.file;
    return find_or_make(function_ids_, {frame.function, file}, [&] {
      const std::string& name = report_.names[frame.function];
      // If the name equals the linkage name, pprof strips its parameters and template arguments, which would
      // merge functions. So the linkage name is left out.
      const bool would_shorten =
          name == function.linkage_name && name.find_first_of("(<") != std::string::npos;
      return write_function({name, would_shorten ? "" : function.linkage_name,
                             file == no_id<SourceFileId> ? "" : profile_.source_files[file].path,
                             file == function.file ? function.line : 0});
    });
  }

  uint64_t write_function(const ImportedFunction& function) {
    using enum FunctionField;
    add_message<FunctionField>(ProfileField::function, message_, [&](auto& out) {
      add_numbers(out, {{id, ++function_count_},
                        {name, text(function.name)},
                        {system_name, text(function.system_name)},
                        {filename, text(function.file)},
                        {start_line, bits(function.start_line)}});
    });
    return function_count_;
  }

  void write_mapping(ImportedMappingId number, const ImportedMapping& mapping) {
    using enum MappingField;
    add_message<MappingField>(ProfileField::mapping, message_, [&](auto& out) {
      add_numbers(out, {{id, index_of(number) + 1},
                        {memory_start, mapping.start},
                        {memory_limit, mapping.limit},
                        {file_offset, mapping.offset},
                        {filename, text(mapping.file)},
                        {build_id, text(mapping.build_id)},
                        {has_functions, mapping.has.functions},
                        {has_filenames, mapping.has.file_names},
                        {has_line_numbers, mapping.has.line_numbers},
                        {has_inline_frames, mapping.has.inlined_frames}});
    });
  }

  const Report& report_;
  const Profile& profile_;
  PprofMappings mappings_;
  std::string bytes_;
  Top top_{bytes_};
  std::string message_;
  std::string location_;
  std::vector<uint64_t> numbers_;
  std::vector<size_t> columns_;
  std::deque<std::string> strings_;
  FlatMap<std::string_view, uint64_t> string_ids_;
  Table<LocationId, uint64_t> location_ids_;
  uint64_t location_count_ = 0;
  Table<ImportedFunctionId, uint64_t> imported_function_ids_;
  FlatMap<std::pair<FunctionId, SourceFileId>, uint64_t> function_ids_;
  uint64_t function_count_ = 0;
  FlatMap<std::pair<ThreadId, LabelSetId>, std::string> labels_;
};

}  // namespace

std::string write_pprof(const Report& report) {
  return PprofWriter(report).write();
}

// The format has no signature, but the order of fields identifies the writer. PprofWriter starts with the
// value types, and writes a location before the first sample that uses it. pprof's own library writes the
// samples first, and Go's runtime starts with the period or the time.
bool is_pprof_output(const ExistingFile& file) try {
  using enum ProfileField;
  protozero::pbf_message<ProfileField> in(file.head.data(), file.head.size());
  if (!in.next() || in.tag() != sample_type) return false;
  for (in.skip(); in.next();) {
    if (in.tag() == location || in.tag() == function) return true;
    if (in.tag() == string_table) {
      // Without any location, the strings still come last.
      for (in.skip(); in.next(); in.skip()) {
        if (in.tag() != string_table) return false;
      }
      return true;
    }
    if (in.tag() != sample) {
      in.skip();
    } else if (protozero::pbf_message<SampleField>(in.get_view()).next(SampleField::location_id)) {
      return false;
    }
  }
  return false;
} catch (const protozero::exception&) {
  return false;
}

}  // namespace profgrind
