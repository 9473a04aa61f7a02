#include "formats/read_profile.h"

#include <filesystem>

#include "formats/detection.h"
#include "formats/folded/folded_reader.h"
#include "formats/gperftools/gperftools_reader.h"
#include "formats/perf_data/perf_data_reader.h"
#include "formats/perfgrind/perfgrind_reader.h"
#include "formats/pgdata/pgdata_reader.h"
#include "formats/pprof/pprof_reader.h"

namespace profgrind {
namespace {

// Of the formats that are read into memory whole.
constexpr size_t largest_pprof = size_t{256} << 20;
constexpr size_t largest_recording = size_t{16} << 30;

[[noreturn]] void reject(std::string_view head) {
  const auto is = [&](std::string_view start) { return head.starts_with(start); };
  if (is("\xff\xfe") || is("\xfe\xff")) throw Error("it is UTF-16 text; save it as UTF-8");
  if (is("\x1f\x8b") || is("\x28\xb5\x2f\xfd") ||
      is("\xfd"
         "7zXZ") ||
      is("BZh") || is("PK\3\4")) {
    throw Error("it is compressed; unpack it first, as only one layer of gzip is undone");
  }
  throw Error("{}; the formats are .pgdata, perf.data, perfgrind, pprof, gperftools and folded stacks",
              is("\x7f"
                 "ELF")
                  ? "it is a program, not a profile"
                  : "unknown format");
}

ProfileContents read_format(Input& input, const ReadSettings& settings) {
  const std::string_view head = input.peek(detection_size).substr(0, detection_size);
  if (head.empty()) throw Error("the file is empty");
  switch (detect_format(head)) {
    case InputFormat::pgdata: {
      const std::string_view bytes = input.read_rest(largest_recording);
      std::optional<ProfileContents> brief =
          settings.overview_is_enough ? read_pgdata_overview(bytes) : std::nullopt;
      return brief ? std::move(*brief) : read_pgdata(bytes, settings.needs_times);
    }
    case InputFormat::perf_data:
      return read_perf_data(input, settings);
    case InputFormat::perfgrind:
      return read_perfgrind(input.read_rest(largest_recording), input.modified(), settings);
    case InputFormat::gperftools_cpu:
      return read_gperftools_cpu(input.read_rest(largest_pprof), input.modified());
    case InputFormat::gperftools_text:
      return read_gperftools_text(input);
    case InputFormat::pprof:
      return read_pprof(input.read_rest(largest_pprof), input.modified());
    case InputFormat::text:
      return read_folded(input);
    default:
      reject(head);
  }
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
  ProfileContents contents = read_format(input, settings);
  contents.profile.check_sums();
  return contents;
}

Profile read_profile(const std::string& path, const Console& console, const ReadSettings& settings) {
  return read_path(path, console, settings).profile;
}

std::pair<Profile, Overview> read_overview(const std::string& path, const Console& console) {
  ProfileContents contents = read_path(path, console, {.overview_is_enough = true});
  if (!contents.overview) {
    OverviewCounter counter;
    counter.add_samples(contents.profile);
    contents.overview = counter.result(contents.profile);
  }
  return {std::move(contents.profile), *contents.overview};
}

std::string name_of_input(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace profgrind
