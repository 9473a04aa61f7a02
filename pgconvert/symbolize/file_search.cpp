#include "pgconvert/symbolize/file_search.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "binary/binary_match.h"
#include "binary/vdso.h"
#include "pgconvert/dwarf/debug_file.h"

namespace profgrind {
namespace {

namespace fs = std::filesystem;

// Takes candidate files, and keeps the first matching one for each of code, symbols and DWARF.
class FileSelection {
 public:
  FileSelection(Module module, Wanted wanted) : module_(std::move(module)), wanted_(wanted) {}

  bool lacks_code() const { return wanted_.code && !files.code; }
  bool lacks_debug_file() const {
    return (wanted_.symbols && !files.symbols && !files.dwarf) || (wanted_.dwarf && !files.dwarf);
  }
  bool is_complete() const { return !lacks_code() && !lacks_debug_file(); }
  const std::string& build_id() const { return module_.identity.build_id; }
  const DebugLink& debug_link() const { return module_.identity.debug_link; }

  // Returns false if the file is damaged or from another build.
  bool offer(const std::shared_ptr<ElfFile>& file) {
    if (!file) return false;
    if (module_.identity.hints && files.code) {  // debug files are matched against the binary that was found
      module_.identity = files.code->identity();
      module_.identity.debug_link = files.code->debug_link().value_or(DebugLink());
      module_.segments = files.code->code_segments();
    }
    if (!files.code && has_nothing_to_offer(*file) && file->code_segments() == module_.segments) {
      files.code = file;
      return true;
    }
    if (!is_same_build(*file, module_, is_users_choice)) return false;
    if (!files.code && file->has_code()) {
      files.code = file;
      if (module_.identity.hints) module_.identity.build_id = file->build_id();
      module_.identity.debug_link = file->debug_link().value_or(debug_link());
    }
    if (!files.symbols && file->section(".symtab") != nullptr) files.symbols = file;
    if (!files.dwarf && has_dwarf(*file)) files.dwarf = file;
    return !file->sections().empty() || file == files.code;
  }

  // Offers the files in order until nothing is missing. Returns the first path that was rejected, if any.
  std::string offer(const std::vector<std::string>& paths) {
    std::string rejected;
    for (const std::string& path : paths) {
      if (is_complete()) break;
      FileDescriptor file = open_regular_file(path);
      if (file && !offer(ElfFile::open(std::move(file), path, ElfFile::Access::mapped)) && rejected.empty()) {
        rejected = path;
      }
    }
    return rejected;
  }

  ModuleFiles files;
  bool is_users_choice = false;

 private:
  // Without a build id, matching a file means reading all of its code. That is skipped if nothing else would
  // be read from the file.
  bool has_nothing_to_offer(const ElfFile& file) const {
    return !is_users_choice && build_id().empty() && !module_.identity.hints && !wanted_.code &&
           !wanted_.symbols && file.has_code() && !has_dwarf(file) && !file.debug_link() &&
           file.go_table() == nullptr;
  }

  Module module_;
  Wanted wanted_;
};

}  // namespace

FileSearch::FileSearch(const SearchPaths& paths, const Console& console)
    : paths_(paths), debug_roots_(paths.debug_directories), debuginfod_(console) {
  if (!paths.sysroot.empty()) debug_roots_.push_back(paths.sysroot + "/usr/lib/debug");
  debug_roots_.emplace_back("/usr/lib/debug");
}

ModuleFiles FileSearch::find(const Module& module, Wanted wanted) {
  FileSelection selection(module, wanted);
  const std::string& build_id = selection.build_id();
  ModuleFiles& files = selection.files;
  selection.is_users_choice = true;
  for (const std::string& path : paths_.binaries) {
    if (!module.identity.hints || base_name(path) == base_name(module.path)) {
      selection.offer(std::vector{path});
    }
  }
  // The binary is known to be stripped, so it is opened only if its code or its debug link is needed.
  if (!module.had_symtab) files.rejected = selection.offer(by_build_id(build_id));
  if (module.kind == ModuleKind::vdso) {
    if (!module.identity.hints) selection.offer(open_own_vdso());
  } else {
    if (!paths_.sysroot.empty()) {
      files.was_replaced = !selection.offer({paths_.sysroot + module.path}).empty();
    }
    selection.is_users_choice = false;
    if (!files.code) files.was_replaced |= !selection.offer(std::vector{module.path}).empty();
  }

  selection.offer(perf_cache_paths(build_id));
  if (module.had_symtab || module.identity.hints) files.rejected = selection.offer(by_build_id(build_id));
  const std::string link = selection.debug_link().name;
  const auto follow_link_from = [&](const std::string& binary) {
    const std::string rejected = selection.offer(by_debug_link(link, binary));
    if (files.rejected.empty()) files.rejected = rejected;
  };
  const std::string found_at = files.code ? files.code->path() : paths_.sysroot + module.path;
  follow_link_from(found_at);
  if (found_at != module.path) follow_link_from(module.path);
  for (const std::string_view name : {base_name(module.path), std::string_view(link)}) {
    if (!selection.is_complete()) selection.offer(in_debug_directories(build_id, name));
  }

  const auto download = [&](Debuginfod::Artifact artifact, const std::string& label) {
    if (const auto path = debuginfod_.fetch(artifact, build_id, label)) selection.offer(std::vector{*path});
  };
  const std::string name(base_name(module.path));
  if (module.kind == ModuleKind::file && selection.lacks_debug_file()) {
    download(Debuginfod::Artifact::debuginfo, "the debug file of " + name);
  }
  if (selection.lacks_code()) download(Debuginfod::Artifact::executable, name);
  if (!selection.lacks_debug_file()) files.rejected.clear();
  return files;
}

std::unique_ptr<ElfFile> FileSearch::find_supplement(const ElfFile& file) {
  const std::optional<SupplementLink> link = supplement_link(file);
  if (!link) return nullptr;
  std::unique_ptr<ElfFile> found;
  const auto is_among = [&](const std::vector<std::string>& paths) {
    return std::ranges::any_of(paths, [&](const std::string& path) {
      found = ElfFile::open(path);
      return found && supplement_id(*found) == link->id;
    });
  };
  std::error_code ignored;
  const fs::path directory = fs::canonical(file.path(), ignored).parent_path();
  if (is_among({directory / link->path, paths_.sysroot + link->path, directory / base_name(link->path)}) ||
      is_among(by_build_id(link->id)) || is_among(in_debug_directories(link->id, base_name(link->path))) ||
      is_among({debuginfod_.fetch(Debuginfod::Artifact::debuginfo, link->id, base_name(link->path))
                    .value_or("")})) {
    return found;
  }
  throw Error("its dwz file {} is missing or from another build", link->path);
}

std::vector<std::string> FileSearch::by_build_id(const std::string& build_id) const {
  std::vector<std::string> paths;
  if (build_id.size() < 2) return paths;
  const std::string hex = to_hex(build_id);
  for (const std::string& root : debug_roots_) {
    for (const char* ending : {".debug", ""}) {
      paths.push_back(fmt::format("{}/.build-id/{}/{}{}", root, hex.substr(0, 2), hex.substr(2), ending));
    }
  }
  return paths;
}

std::vector<std::string> FileSearch::by_debug_link(const std::string& name, const std::string& binary) const {
  if (name.empty() || binary.empty()) return {};
  const std::string directory = fs::absolute(binary).parent_path();
  std::vector<std::string> paths{fmt::format("{}/.debug/{}", directory, name)};
  if (name != base_name(binary)) paths.push_back(fmt::format("{}/{}", directory, name));
  for (const std::string& root : debug_roots_) paths.push_back(fmt::format("{}{}/{}", root, directory, name));
  return paths;
}

// A --debug-dir may have any layout, so it is indexed recursively when the standard paths first fail.
std::vector<std::string> FileSearch::in_debug_directories(const std::string& build_id,
                                                          std::string_view name) {
  std::call_once(indexed_, [&] {
    for (const std::string& root : paths_.debug_directories) {
      std::error_code error;
      for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error),
           end;
           entry != end; entry.increment(error)) {
        const fs::path& path = entry->path();
        const std::unique_ptr<ElfFile> file = path.extension() == ".o" ? nullptr : ElfFile::open(path);
        if (!file) continue;
        const std::string id = file->build_id();
        index_.emplace(id.empty() ? path.filename().native() : id, path);
      }
    }
  });
  std::vector<std::string> paths;
  for (const std::string& key : {build_id, std::string(name)}) {
    const auto [first, last] = index_.equal_range(key);
    for (auto entry = first; entry != last; ++entry) paths.push_back(entry->second);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace profgrind
