// Names and paths, as text.
#include <gtest/gtest.h>

#include "binary/symbol_name.h"
#include "model/short_name.h"
#include "pgconvert/symbolize/demangle.h"
#include "pgconvert/symbolize/source_path.h"

namespace profgrind {
namespace {

TEST(Demangle, ReadsCppAndBothRustManglings) {
  EXPECT_EQ(demangle("_ZN1a1fIiEEvT_", NameStyle::full), "a::f<int>(int)");
  EXPECT_EQ(demangle("_ZNSt6localeD1Ev@plt", NameStyle::full), "std::locale::~locale()@plt");
  EXPECT_EQ(demangle("_ZN4core3fmt5write17h0123456789abcdefE", NameStyle::full), "core::fmt::write");
  EXPECT_EQ(demangle("_RNvCs1234_7mycrate3foo", NameStyle::full), "mycrate::foo");
  for (const char* name : {"main", "f", "_Znonsense", "_R"}) EXPECT_EQ(demangle(name, NameStyle::full), name);
}

TEST(Demangle, ReadsDAndOCaml) {
  EXPECT_EQ(demangle("_D3app4workFiZv", NameStyle::full), "app.work(int)");
  EXPECT_EQ(demangle("_D3app4workFiZv", NameStyle::short_form), "app.work");
  for (const char* name :
       {"camlStdlib__List__map_482", "camlStdlib__List.map_482", "camlStdlib__List$map_482"}) {
    EXPECT_EQ(demangle(name, NameStyle::full), "Stdlib.List.map_482");
  }
  EXPECT_EQ(demangle("camlStdlib__$40_196", NameStyle::full), "Stdlib.@_196");
  for (const char* name : {"caml_alloc", "camlIdle", "_DYNAMIC"}) {
    EXPECT_EQ(demangle(name, NameStyle::full), name);
  }
}

TEST(Demangle, ShortNamesKeepOperatorsAndScopes) {
  for (const auto& [name, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"std::vector<std::pair<int, int> >::push_back", "std::vector::push_back"},
           {"(anonymous namespace)::f<((1)>(2))>", "(anonymous namespace)::f"},
           {"std::operator<< <std::char_traits<char> >", "std::operator<<"},
           {"a<int>::operator<", "a::operator<"},
           {"a<int>::operator<=", "a::operator<="},
           {"a<int>::operator->", "a::operator->"},
           {"std::operator==<char>", "std::operator=="},
           {"a::f[abi:cxx11](int) const::{lambda(int)#1}::operator()<int>", "a::f::{lambda#1}::operator()"},
           {"<alloc::Vec<u8> as core::Drop>::drop", "<alloc::Vec as core::Drop>::drop"},
           {"core::ptr::drop_in_place::<fn() -> u8>", "core::ptr::drop_in_place"},
           {"core::slice::<impl [T]>::len", "core::slice::<impl [T]>::len"},
       }) {
    EXPECT_EQ(shorten(name), expected);
  }
}

TEST(Demangle, VariantsOfADestructorAreOneFunctionButTheDeletingOneIsNot) {
  EXPECT_EQ(source_identity("_ZN1aD2Ev"), source_identity("_ZN1aD4Ev"));
  EXPECT_EQ(source_identity("_ZN1aC1Ei"), source_identity("_ZN1aC2Ei"));
  EXPECT_NE(source_identity("_ZN1aD2Ev"), source_identity("_ZN1aD0Ev"));
}

TEST(SymbolName, SuffixesAreTakenOffFromTheRight) {
  for (const char* name :
       {"f.cold", "f.part.0", "f.isra.0.cold", "f.constprop.12.isra.3", "f.lto_priv.0", "f.llvm.123"}) {
    EXPECT_EQ(parse_symbol_name(name).function, "f") << name;
  }
  EXPECT_EQ(parse_symbol_name("f.lto_priv.1.cold").whole, "f.lto_priv.1");
  EXPECT_FALSE(parse_symbol_name("f.lto_priv.1").is_piece);
  EXPECT_TRUE(parse_symbol_name("f.part.0.cold").is_part);
  for (const char* name : {"main.work", "nested.0", "a..b"}) {
    EXPECT_EQ(parse_symbol_name(name).function, name);
  }
}

TEST(SourcePath, IsTidiedAndMappedByWholeDirectories) {
  const std::vector<SourceMapping> map{{"/build", "/src"}, {"/build/lib/", "/library"}, {".", "/glibc"}};
  EXPECT_EQ(local_source_path("/build/./out/../a.c", map), "/src/a.c");
  EXPECT_EQ(local_source_path("/build/lib/a.c", map), "/library/a.c");
  EXPECT_EQ(local_source_path("/builder/a.c", map), "/builder/a.c");
  EXPECT_EQ(local_source_path("./malloc/malloc.c", map), "/glibc/malloc/malloc.c");
}

}  // namespace
}  // namespace profgrind
