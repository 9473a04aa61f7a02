#include "formats/read_profile.h"

#include <filesystem>

#include "base/text.h"
#include "capture/jit/late_perf_maps.h"
#include "formats/detection.h"
#include "formats/folded/folded_reader.h"
#include "formats/foreign_formats.h"
#include "formats/gperftools/gperftools_reader.h"
#include "formats/perf_data/perf_data_reader.h"
#include "formats/perf_script/perf_script_lines.h"
#include "formats/perf_script/perf_script_reader.h"
#include "formats/perfgrind/perfgrind_reader.h"
#include "formats/pgdata/pgdata_reader.h"
#include "formats/pprof/pprof_reader.h"
#include "model/credentials.h"
#include "model/sample_aggregator.h"

namespace profgrind {
namespace {

// Size limits for the formats that are read into memory in full.
constexpr size_t largest_pprof = size_t{256} << 20;
constexpr size_t largest_recording = size_t{16} << 30;
// The comments of `perf script --header` grow with the number of CPUs.
constexpr size_t longest_preamble = 256 << 10;

// `read` fills a recording and a sink, and describes the damage at which it stopped, if any.
template <class Read>
ProfileContents sum_recording(const ReadSettings& settings, size_t expected_stacks, Read read) {
  Recording recording;
  recording.code.stacks.reserve(expected_stacks);
  SampleAggregator sums(recording, settings.time, expected_stacks);
  if (settings.keeps_timeline) sums.keep_timeline();
  ProfileContents contents;
  if (const std::string damage = read(recording, sums); !damage.empty()) {
    contents.warnings.push_back(describe_kept(damage, sums.is_empty(), sums.sample_count()));
  }
  contents.profile = sums.finish();
  return contents;
}

ProfileContents read_own_format(std::string_view bytes, const ReadSettings& settings) {
  Recording header;
  auto overview = settings.overview_is_enough ? read_pgdata_overview(bytes, header) : std::nullopt;
  // The overview has no costs per process, so it is enough only for a recording of one process.
  if (overview && overview->processes <= 1) {
    return {SampleAggregator(header).finish(), {}, std::move(overview)};
  }
  // Reserved memory costs nothing until it is used, whereas growing a vector faults its pages in twice.
  const size_t expected_stacks = std::min<size_t>(2 * bytes.size(), 1 << 22);
  return sum_recording(settings, expected_stacks, [&](Recording& recording, SampleSink& sink) {
    LatePerfMaps late_maps(recording, sink);
    std::string damage = read_pgdata(bytes, recording, late_maps);
    late_maps.finish();
    return damage;
  });
}

ProfileContents read_format(InputFormat format, Input& input, const ReadSettings& settings) {
  switch (format) {
    case InputFormat::pgdata:
      return read_own_format(input.read_rest(largest_recording), settings);
    case InputFormat::perf_data:
      return sum_recording(settings, 0, [&](Recording& recording, SampleSink& sink) {
        return read_perf_data(input, settings, recording, sink);
      });
    case InputFormat::perfgrind:
      return sum_recording(settings, 0, [&](Recording& recording, SampleSink& sink) {
        return read_perfgrind(input.read_rest(largest_recording), input.modified(), settings, recording,
                              sink);
      });
    case InputFormat::gperftools_cpu:
      return read_gperftools_cpu(input.read_rest(largest_pprof), input.modified());
    case InputFormat::gperftools_text:
      return read_gperftools_text(input);
    case InputFormat::gperftools_symbolized:
      return read_symbolized_profile(input, largest_pprof);
    case InputFormat::pprof:
      return read_pprof(input.read_rest(largest_pprof), input.modified());
    case InputFormat::text:
      return is_perf_script(input.peek(longest_preamble).substr(0, longest_preamble))
                 ? read_perf_script(input, settings)
                 : read_folded(input);
    default:
      throw Error(
          "unknown format; the formats are .pgdata, perf.data, perf script, perfgrind, pprof, gperftools, "
          "jemalloc and folded stacks");
  }
}

ProfileContents read_any_format(Input& input, const ReadSettings& settings) {
  const std::string head(input.peek(detection_size).substr(0, detection_size));
  if (head.empty()) throw Error("the file is empty");
  const InputFormat format = detect_format(head);
  try {
    // A callgrind file's first line would be taken for a comment, and its second for a folded stack.
    if (trim(without_byte_order_mark(head)).starts_with("# callgrind")) throw Error("not folded stacks");
    return read_format(format, input, settings);
  } catch (const Error&) {
    const bool has_signature = is_recording(format) && format != InputFormat::gperftools_text;
    if (const auto message = has_signature ? std::nullopt : explain_foreign_format(head)) {
      throw Error("{}", *message);
    }
    throw;
  }
}

// Older recordings, other tools' recordings and pprof's comments may hold commands with unmasked credentials.
void mask_commands(Profile& profile) {
  profile.info.command = mask_credentials(std::move(profile.info.command));
  for (Process& process : profile.processes) process.command = mask_credentials(std::move(process.command));
  for (std::string& comment : profile.imported.header.comments) comment = mask_credentials_in_script(comment);
}

ProfileContents read_path(const std::string& path, const Console& console, ReadSettings settings) {
  try {
    std::error_code ignored;
    if (path != "-" && std::filesystem::is_regular_file(path + "/data", ignored)) settings.directory = path;
    Input input(settings.directory.empty() ? path : path + "/data");
    console.progress().begin("reading " + name_of_input(path));
    input.report_to(console.progress());
    ProfileContents contents = read_profile(input, settings);
    for (const std::string& warning : contents.warnings) {
      console.warn(fmt::format("{}: {}", name_of_input(path), warning));
    }
    return contents;
  } catch (const Error& error) {
    const bool is_address = path.starts_with("http://") || path.starts_with("https://");
    throw Error("{}: {}{}", name_of_input(path), error.what(),
                is_address ? "; for a remote profile, use 'curl URL | pgconvert -'" : "");
  }
}

}  // namespace

ProfileContents read_profile(Input& input, const ReadSettings& settings) {
  ProfileContents contents = read_any_format(input, settings);
  contents.profile.check_sums();
  mask_commands(contents.profile);
  return contents;
}

Profile read_profile(const std::string& path, const Console& console, const ReadSettings& settings) {
  return read_path(path, console, settings).profile;
}

std::pair<Profile, Overview> read_overview(const std::string& path, const Console& console) {
  ProfileContents contents = read_path(path, console, {.overview_is_enough = true});
  if (!contents.overview) contents.overview = overview_of(contents.profile);
  return {std::move(contents.profile), *contents.overview};
}

std::string name_of_input(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace profgrind
