#include "pgconvert/writers/firefox_tables.h"

#include "base/file.h"
#include "base/flat_map.h"
#include "base/text.h"

namespace profgrind {
namespace {

using nlohmann::json;

json line_or_null(uint32_t line) {
  return line == 0 ? json() : json(line);
}

// Rows are made on first use, so the tables hold nothing that the stacks do not need.
class SharedTables {
 public:
  explicit SharedTables(const Report& report) : report_(report), profile_(report.profile) {}

  void add_stacks() {
    struct Context {
      uint32_t inline_depth = 0;
      FirefoxCategory category = FirefoxCategory::user;
    };
    Table<NodeId, Context> contexts;
    for (const FrameTree::Node& node : report_.tree().nodes) {
      const bool is_root = node.parent == no_id<NodeId>;
      Context context = is_root ? Context() : contexts[node.parent];
      context.inline_depth = node.is_inlined ? context.inline_depth + 1 : 0;
      if (profile_.functions[profile_.frames[node.frame()].function].pseudo == PseudoFrame::kernel) {
        context.category = FirefoxCategory::kernel;
      }
      contexts.add(context);
      stacks_.add(frame_row(node.frame(), context.inline_depth, context.category),
                  is_root ? json() : json(index_of(node.parent)));
    }
  }

  void move_into(json& file) {
    file["libs"] = std::move(libraries_);
    json& shared = file["shared"];
    shared["stringArray"] = std::move(strings_);
    shared["stackTable"] = stacks_.take();
    shared["frameTable"] = frames_.take();
    shared["funcTable"] = functions_.take();
    shared["resourceTable"] = resources_.take();
    shared["sources"] = sources_.take();
    shared["nativeSymbols"] = FirefoxTable{"libIndex", "address", "name", "functionSize"}.take();
  }

 private:
  size_t string_row(std::string text) {
    strings_.emplace_back(std::move(text));
    return strings_.size() - 1;
  }

  size_t frame_row(FrameId id, uint32_t inline_depth, FirefoxCategory category) {
    const Frame& frame = profile_.frames[id];
    // The viewer assumes that a line is in its function's file, so lines in other files are left out.
    const uint32_t line = frame.file == file_of(frame) ? frame.line : 0;
    return find_or_make(frame_rows_, {frame.function, line, inline_depth, category}, [&] {
      return frames_.add(function_row(frame), line_or_null(line), inline_depth, static_cast<int>(category), 0,
                         -1, nullptr, nullptr, nullptr);
    });
  }

  // If a function's source file is unknown, the file of its first frame is used.
  SourceFileId file_of(const Frame& frame) {
    const SourceFileId own = profile_.functions[frame.function].file;
    return find_or_make(files_, frame.function,
                        [&] { return own != no_id<SourceFileId> ? own : frame.file; });
  }

  size_t function_row(const Frame& frame) {
    return find_or_make(function_rows_, frame.function, [&] {
      const Function& function = profile_.functions[frame.function];
      return functions_.add(string_row(report_.names[frame.function]), resource_row(function.module),
                            source_row(file_of(frame)), line_or_null(function.line), nullptr, false, false);
    });
  }

  json source_row(SourceFileId id) {
    if (id == no_id<SourceFileId>) return nullptr;
    return find_or_make(source_rows_, id, [&] {
      return sources_.add(string_row(printable(profile_.source_files[id].path)), nullptr);
    });
  }

  json resource_row(ModuleId id) {
    constexpr int library_resource = 1;
    const Module& module = profile_.code.modules[id];
    if (module.path.empty()) return -1;
    return find_or_make(resource_rows_, id, [&] {
      const std::string path = printable(module.path);
      const std::string name(base_name(path));
      const std::string& build_id = module.identity.build_id;
      libraries_.push_back({{"name", name},
                            {"path", path},
                            {"debugName", name},
                            {"debugPath", path},
                            {"arch", ""},
                            {"breakpadId", ""},
                            {"codeId", build_id.empty() ? json() : json(to_hex(build_id))}});
      return resources_.add(string_row(name), library_resource, libraries_.size() - 1, nullptr);
    });
  }

  const Report& report_;
  const Profile& profile_;
  json::array_t strings_{"Wait"};
  json::array_t libraries_;
  FirefoxTable stacks_{"frame", "prefix"};
  FirefoxTable frames_{"func",    "line",         "inlineDepth",   "category", "subcategory",
                       "address", "nativeSymbol", "innerWindowID", "column"};
  FirefoxTable functions_{"name",         "resource", "source",       "lineNumber",
                          "columnNumber", "isJS",     "relevantForJS"};
  FirefoxTable resources_{"name", "type", "lib", "host"};
  FirefoxTable sources_{"filename", "uuid"};
  FlatMap<std::tuple<FunctionId, uint32_t, uint32_t, FirefoxCategory>, size_t> frame_rows_;
  FlatMap<FunctionId, SourceFileId> files_;
  FlatMap<FunctionId, size_t> function_rows_;
  FlatMap<SourceFileId, size_t> source_rows_;
  FlatMap<ModuleId, size_t> resource_rows_;
};

}  // namespace

json FirefoxTable::take() {
  json table{{"length", columns_.front().size()}};
  for (size_t i = 0; i < names_.size(); ++i) table[names_[i]] = std::move(columns_[i]);
  return table;
}

void add_firefox_tables(const Report& report, json& file) {
  SharedTables tables(report);
  tables.add_stacks();
  tables.move_into(file);
}

}  // namespace profgrind
