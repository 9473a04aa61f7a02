#include "pgconvert/dwarf/source_lookup.h"

#include <elfutils/version.h>

#include <map>

#include "base/flat_map.h"
#include "binary/symbol_name.h"
#include "pgconvert/dwarf/die.h"
#include "pgconvert/dwarf/line_program.h"
#include "pgconvert/dwarf/outlined_regions.h"
#include "pgconvert/dwarf/qualified_names.h"
#include "pgconvert/dwarf/scope_tree.h"
#include "pgconvert/dwarf/unit_index.h"

namespace profgrind {
namespace {

uint32_t small_number_in(Dwarf_Attribute* attribute) {
  return static_cast<uint32_t>(number_in(attribute).value_or(0));
}

class SourceReader {
 public:
  SourceReader(const ElfFile& file, const ElfFile* supplement, SourceAnswers& answers)
      : file_(file), answers_(answers) {
    if (supplement != nullptr) dwarf_setalt(file_.dwarf(), supplement_.emplace(*supplement).dwarf());
  }

  void read(std::span<const ElfAddress> addresses) {
    for (const auto& [unit, indexes] : find_units(file_, addresses, answers_.problem)) {
      std::vector<ElfAddress> inside;
      for (const size_t i : indexes) inside.push_back(addresses[i]);
      try {
        read_unit(unit_root(file_, unit), inside, indexes);
      } catch (const Error& error) {
        answers_.problem = error.what();
      }
    }
    for (const auto& [origin, function] : functions_) {
      answers_.functions[function].code = code_by_origin_[origin];
    }
  }

 private:
  void read_unit(Dwarf_Die root, std::span<const ElfAddress> addresses, const std::vector<size_t>& indexes) {
    const LineProgram* lines = line_program(root.cu);
    const std::vector<LineRow> rows =
        lines != nullptr ? lines->find(addresses) : std::vector<LineRow>(addresses.size());
    ScopeTree tree = find_scopes(with_entries(root), file_.elf(), addresses);
    for (const OutOfLineCopy& copy : tree.copies) {
      code_by_origin_.try_emplace(origin_of(copy.die).addr, copy.start);
    }

    // Each scope's function, and the call site at which it was inlined.
    Table<ScopeId, SourceFrame> calls;
    Table<ScopeId, uint8_t> is_rejoined;
    for (Scope& scope : tree.scopes) {
      Dwarf_Attribute attribute;
      calls.add({function_of(scope.die), path_in(dwarf_attr(&scope.die, DW_AT_call_file, &attribute)),
                 small_number_in(dwarf_attr(&scope.die, DW_AT_call_line, &attribute))});
      is_rejoined.add(scope.host != no_id<ScopeId> &&
                      is_own_part(scope.die, calls[ScopeId{calls.size() - 1}], calls[scope.host].function));
    }
    for (size_t i = 0; i < addresses.size(); ++i) {
      std::vector<SourceFrame>& chain = answers_.chains[indexes[i]];
      SourceFrame place{.file = path(root.cu, rows[i].file), .line = rows[i].line};
      for (ScopeId scope = tree.innermost[i]; scope != no_id<ScopeId>; scope = tree.scopes[scope].host) {
        if (is_rejoined[scope] != 0) continue;
        chain.push_back({calls[scope].function, place.file, place.line});
        place = calls[scope];
      }
      if (chain.empty()) chain.push_back(place);
    }
  }

  // When gcc splits a function and inlines the second part again, it describes that as a call to the function
  // itself, made at the position of its name. The source has no such call.
  bool is_own_part(Dwarf_Die& die, const SourceFrame& call, SourceFunctionId host) const {
    const SourceFunction& function = answers_.functions[call.function];
    const SourceFunction& caller = answers_.functions[host];
    Dwarf_Attribute attribute;
    return function.declaration == caller.declaration && call.line == function.line && function.column != 0 &&
           small_number_in(dwarf_attr(&die, DW_AT_call_column, &attribute)) == function.column;
  }

  // With split DWARF, the skeleton unit has the line table, and its .dwo file has the functions.
  Dwarf_Die with_entries(Dwarf_Die root) {
    uint8_t type = 0;
    Dwarf_Die split{};
    check_libdw(dwarf_cu_info(root.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) == 0);
    if (type != DW_UT_skeleton) return root;
    if (split.addr != nullptr) {
      skeletons_[split.cu] = root.cu;
      return split;
    }
    answers_.problem = fmt::format("{} is missing or from another build", split_file_name(root));
    if (open_regular_file(file_.elf().path() + ".dwp") && !_ELFUTILS_PREREQ(0, 191)) {
      answers_.problem = "reading its .dwp file needs elfutils 0.191";
    }
    return root;
  }

  // The variants of a constructor or destructor can share an origin, and then have their own linkage names.
  static Dwarf_Die origin_of(Dwarf_Die die) {
    return dwarf_hasattr(&die, DW_AT_linkage_name) != 0
               ? die
               : reference_chain(die, {DW_AT_abstract_origin}).back();
  }

  SourceFunctionId function_of(Dwarf_Die die) {
    return find_or_make(functions_, origin_of(die).addr, [&] {
      Description description(die);
      SourceFunction function;
      function.linkage_name = text_in(description[DW_AT_linkage_name]);
      if (function.linkage_name.empty()) {
        function.linkage_name = text_in(description[DW_AT_MIPS_linkage_name]);
      }
      function.name = is_mangled(function.linkage_name) ? std::string(text_in(description[DW_AT_name]))
                                                        : names_.name_of(die);
      if (std::optional<std::string> name = name_of_outlined_region(die, names_)) {
        function.name = std::move(*name);
        function.has_derived_name = true;
      }
      function.is_external = description[DW_AT_external] != nullptr;
      function.declaration = description.declaration().addr;
      function.declaring_unit = description.declaration().cu;
      // gcc gives a lambda's source position only on its closure type.
      if (description[DW_AT_decl_line] == nullptr && function.name.find("{lambda}") != std::string::npos) {
        const std::vector<Dwarf_Die> scopes = names_.ancestors(description.declaration());
        if (!scopes.empty()) description = Description(scopes.back());
      }
      function.file = path_in(description[DW_AT_decl_file]);
      function.line = small_number_in(description[DW_AT_decl_line]);
      function.column = small_number_in(description[DW_AT_decl_column]);
      return answers_.functions.add(std::move(function));
    });
  }

  // The file index refers to the line table of the attribute's own unit, which after LTO or dwz may not be
  // the current unit.
  PathId path_in(Dwarf_Attribute* attribute) {
    const std::optional<uint64_t> index = number_in(attribute);
    return index ? path(attribute->cu, *index) : no_id<PathId>;
  }

  PathId path(Dwarf_CU* unit, uint64_t index) {
    return find_or_make(paths_, {unit, index}, [&] {
      const LineProgram* lines = line_program(unit);
      const std::string text = lines != nullptr ? lines->file_path(index) : "";
      return text.empty() ? no_id<PathId>
                          : find_or_make(path_ids_, text, [&] { return answers_.paths.add(text); });
    });
  }

  // Returns null if the unit has no line table.
  const LineProgram* line_program(Dwarf_CU* unit) {
    if (const auto skeleton = skeletons_.find(unit); skeleton != skeletons_.end()) unit = skeleton->second;
    if (const auto known = line_programs_.find(unit); known != line_programs_.end()) return &known->second;
    uint8_t type = 0;
    Dwarf_Die root{};
    check_libdw(dwarf_cu_info(unit, nullptr, &type, &root, nullptr, nullptr, nullptr, nullptr) == 0);
    Dwarf_Attribute attribute;
    const std::optional<uint64_t> offset = number_in(dwarf_attr(&root, DW_AT_stmt_list, &attribute));
    if (!offset || type == DW_UT_split_type) return nullptr;
    const DebugFile& file =
        supplement_ && dwarf_cu_getdwarf(unit) == supplement_->dwarf() ? *supplement_ : file_;
    const std::string_view directory = text_in(dwarf_attr(&root, DW_AT_comp_dir, &attribute));
    return &line_programs_.try_emplace(unit, file, *offset, directory).first->second;
  }

  std::optional<DebugFile> supplement_;
  DebugFile file_;
  SourceAnswers& answers_;
  QualifiedNames names_;
  FlatMap<Dwarf_CU*, Dwarf_CU*> skeletons_;
  std::map<Dwarf_CU*, LineProgram> line_programs_;
  FlatMap<std::pair<Dwarf_CU*, uint64_t>, PathId> paths_;
  FlatMap<std::string, PathId> path_ids_;
  FlatMap<void*, SourceFunctionId> functions_;  // by the entry that all copies of a function refer to
  FlatMap<void*, ElfAddress> code_by_origin_;
};

}  // namespace

SourceAnswers look_up_sources(const ElfFile& file, const ElfFile* supplement,
                              std::span<const ElfAddress> addresses) {
  SourceAnswers answers;
  answers.chains.resize(addresses.size());
  try {
    SourceReader(file, supplement, answers).read(addresses);
  } catch (const Error& error) {
    answers.problem = error.what();
  }
  return answers;
}

}  // namespace profgrind
