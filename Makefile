# Settings go into site.mak (see site.mak.example) or onto the command line.
-include site.mak

PREFIX ?= /usr/local
FLAGS ?= -O2 -g
BUILD ?= build

ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

# gcc 12 sees reads past the inline storage of strings and small vectors, on paths that cannot be taken.
FALSE_ALARMS := $(if $(findstring clang,$(shell $(CXX) --version)),,-Wno-array-bounds -Wno-stringop-overread -Wno-restrict)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion $(FALSE_ALARMS) $(if $(WERROR),-Werror)
COMPILE_FLAGS := -std=c++20 -pthread -Icommon -I. -ffunction-sections $(WARNINGS) $(FLAGS)
TEST_FLAGS := -DPROFGRIND_TESTS -O0
LINK_FLAGS := -pthread -Wl,--as-needed -Wl,--gc-sections -Wl,-O1 $(FLAGS)
# Loading shared libraries would take a third of a small conversion's time, so archives are preferred.
# Debian 13's archive of libdw is incomplete, and other systems have none: hence the trial links, each of which
# asks for a real symbol.
ELFUTILS := -ldw -lelf -lzstd -llzma -lbz2 -lz
OTHERS := -lboost_program_options -ldeflate
RE2 := $(or $(shell pkg-config --static --libs-only-l re2 2>/dev/null),-lre2)
if_it_links = $(shell echo 'int main() {}' | $(CXX) $(FLAGS) -x c++ - -Wl,-u,dwarf_begin_elf -o /dev/null $(1) $(ELFUTILS) 2>/dev/null \
  && echo $(1))
prefer_archives = $(or $(if $(SHARED),,$(call if_it_links,-Xlinker -Bstatic $(1) -Xlinker -Bdynamic)),$(1))
RUNTIME = $(if $(SHARED),,$(call if_it_links,-static-libstdc++ -static-libgcc))
LIBRARIES = $(RUNTIME) $(call prefer_archives,$(OTHERS)) $(call prefer_archives,-lncursesw -ltinfo) \
  $(call prefer_archives,-u _ZN3re23RE2C1EPKc $(RE2)) $(call prefer_archives,$(ELFUTILS)) -liberty -lZydis -lfmt -ldl

TOOLS := pgcollect pgconvert pginfo
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)
sources = $(sort $(shell find $(1) -name '*.cpp' -not -path 'tests/programs/*'))
# Most of the time to compile or lint a file goes into the standard library. So the tests, the sanitizer builds
# (UNITY=1) and clang-tidy take a directory's files together. The static analyzer looks into them if the whole has this name.
SEPARATE := %/main.cpp %.c demo/% tests/programs/% common/base/fmt_library.cpp pgconvert/writers/page.cpp
unit_of = $(BUILD)/unity/$(if $(filter %_test.cpp,$(1)),$(or $(filter tests/end_to_end/,$(dir $(1))),tests/)UnifiedSource_test,$(dir $(1))UnifiedSource).cpp
unified = $(filter $(SEPARATE),$(1)) $(sort $(foreach file,$(filter-out $(SEPARATE),$(1)),$(call unit_of,$(file))))
UNIFIED_FILES := $(filter-out $(SEPARATE),$(call sources,common $(TOOLS) packaging tests))
objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(if $(UNITY),$(call unified,$(1)),$(1)))
parts = $(call objects,$(filter-out %/main.cpp %_test.cpp,$(call sources,$(1))))

.PHONY: all manuals install install-strip uninstall deb static clean deps demo check check-address check-threads fuzz bench \
  build-address build-threads lint format FORCE

all: $(PROGRAMS)

# `make deps demo` and `make clean all` must not run their goals at the same time.
FIRST := $(filter deps clean,$(MAKECMDGOALS))

replace_if_changed = @if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# Rewritten only when the compiler or its flags change, which then rebuilds everything.
$(BUILD)/flags: FORCE | $(FIRST)
	@mkdir -p $(@D)
	@echo '$(subst ','\'',$(CXX) $(COMPILE_FLAGS) $(TEST_FLAGS) $(SHARED) $(UNITY))' > $@.new
	$(replace_if_changed)

$(call unified,$(UNIFIED_FILES)): FORCE | $(FIRST)
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(foreach file,$(UNIFIED_FILES),$(if $(filter $@,$(call unit_of,$(file))),$(file))) > $@.new
	$(replace_if_changed)

$(BUILD)/headers/%.h.gch: packaging/precompiled.h common/base/small_vector.h $(BUILD)/flags
	@mkdir -p $(@D)
	@cp $< $(basename $@)
	@$(CXX) $(COMPILE_FLAGS) $(if $(filter tests,$*),$(TEST_FLAGS)) -x c++-header -c $(basename $@) -o $@

define compile
@mkdir -p $(@D)
@echo "  compile $<"
@$(CXX) $(COMPILE_FLAGS) $(1) -MMD -MP -c $< -o $@
endef

$(BUILD)/obj/%.o: %.cpp $(BUILD)/headers/programs.h.gch
	$(call compile,-include $(BUILD)/headers/programs.h)

$(BUILD)/obj/%_test.o: %_test.cpp $(BUILD)/headers/tests.h.gch
	$(call compile,$(TEST_FLAGS) -include $(BUILD)/headers/tests.h)

# It includes fmt in another way.
$(BUILD)/obj/common/base/fmt_library.o: common/base/fmt_library.cpp $(BUILD)/flags
	$(compile)

$(BUILD)/obj/pgconvert/writers/page.o: $(wildcard pgconvert/page/*)

.SECONDEXPANSION:
.SECONDARY:

$(BUILD)/lib/%.a: $$(call parts,$$*)
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) qcs $@ $^

define link
@mkdir -p $(@D)
@echo "  link $@"
@$(CXX) $(LINK_FLAGS) $^ $(1) $(LIBRARIES) -o $@
endef

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/%/main.o $(BUILD)/lib/%.a $(BUILD)/lib/common.a
	$(link)

# Tests and benchmarks link the tools' parts, without their `main`.
PARTS := $(addprefix $(BUILD)/lib/,tests/fuzz.a tests/support.a $(TOOLS:%=%.a) common.a)
TESTS := $(filter %_test.cpp,$(call sources,tests))

$(BUILD)/test/tests: $(patsubst %.cpp,$(BUILD)/obj/%.o,$(call unified,$(TESTS))) $(PARTS)
	$(call link,-lgmock -lgtest_main -lgtest)

$(BUILD)/test/bench: $(call objects,$(call sources,tests/bench)) $(PARTS)
	$(link)

$(BUILD)/test/fuzzer: $(BUILD)/obj/tests/fuzz/main.o $(PARTS)
	$(call link,-fsanitize=fuzzer -lgmock -lgtest)

# These run a second time, with the other sampler.
RECORDING_TESTS := Recorded*:Unwinding.*:Names.*:Instructions.*:*/CallTree.*:Runtimes.*:TailCalls.*:Attaching.*

check: all manuals $(BUILD)/test/tests
	scripts/run-tests $(BUILD)/test/tests '$(ONLY)'
	$(if $(ONLY)$(SHARED),,TEST_SAMPLER=ptrace scripts/run-tests $(BUILD)/test/tests '$(RECORDING_TESTS)')

# Each of these is a build of its own, by clang. Optimizing would take longer than it saves, except for fuzzing.
sanitized = $(MAKE) BUILD=$(BUILD)/$(1) CXX=clang++ SHARED=1 UNITY=1 FLAGS='-gline-tables-only -fno-sanitize-recover=all $(2)'
ADDRESS := -fsanitize=address,undefined -D_GLIBCXX_ASSERTIONS
# These checks of every pointer take a third of the time to compile. The fuzzer has them.
POINTER_CHECKS := null,alignment,vptr,object-size,pointer-overflow,nonnull-attribute,returns-nonnull-attribute

build-address: | $(FIRST)
	+$(call sanitized,address,$(ADDRESS) -fno-sanitize=$(POINTER_CHECKS)) all manuals $(BUILD)/address/test/tests

check-address: build-address
	scripts/run-tests $(BUILD)/address/test/tests '$(ONLY)'

build-threads: | $(FIRST)
	+$(call sanitized,threads,-fsanitize=thread) all

# Runs the tests that are declared with THREADED_TEST.
check-threads: $(BUILD)/test/tests build-threads
	PROGRAM_DIRECTORY=$(BUILD)/threads/bin TSAN_OPTIONS=halt_on_error=1 \
	  scripts/run-tests $< '$(or $(ONLY),*_Threaded)'

fuzz: all
	+$(call sanitized,fuzz,-O1 $(ADDRESS) -fsanitize=fuzzer-no-link) $(BUILD)/fuzz/test/fuzzer
	scripts/fuzz $(BUILD)/bin $(BUILD)/fuzz/test/fuzzer $(or $(FUZZ_SECONDS),600) $(ONLY)

bench: all $(BUILD)/test/bench
	$(BUILD)/test/bench $(ONLY)

$(BUILD)/demo/words: demo/words.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	$(CXX) -std=c++20 -O2 -g $(WARNINGS) $< -o $@

demo: all $(BUILD)/demo/words
	@scripts/demo $(BUILD)

# Installs what the other goals need; by itself, what building and testing need.
deps:
	@scripts/install-packages $(or $(filter-out deps clean,$(MAKECMDGOALS)),check)

FORMATTED = $(shell find common $(TOOLS) packaging demo tests -name '*.cpp' -o -name '*.c' -o -name '*.h')
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(call unified,$(filter-out %.h,$(FORMATTED))))

# Delayed parsing skips the templates that a file does not use, which are most of the standard library.
$(BUILD)/tidy/%.ok: % .clang-tidy $$(FORMATTED) | $(FIRST)
	@mkdir -p $(@D)
	@echo "  tidy $<"
	@clang-tidy --quiet $< -- $(if $(filter %.cpp,$<),-std=c++20 -fdelayed-template-parsing) -Icommon -I. -Wall -Wextra 2>$@ || { cat $@; exit 1; }

lint: $(TIDIED)
	@clang-format --dry-run --Werror $(FORMATTED)
	@tsc --project pgconvert/page
	@scripts/check-layers

format:
	@clang-format -i $(FORMATTED)

$(BUILD)/packaging/describe: $(call objects,$(call sources,packaging)) $(addprefix $(BUILD)/lib/,pgcollect.a pgconvert.a common.a)
	$(link)

MANUALS := $(foreach tool,$(TOOLS),man/man1/$(tool).1 bash-completion/completions/$(tool) zsh/site-functions/_$(tool))
describe = @mkdir -p $(@D) && $(EMULATOR) $< --program $* --as $(1) > $@

$(BUILD)/share/man/man1/%.1: $(BUILD)/packaging/describe
	$(call describe,man)
$(BUILD)/share/bash-completion/completions/%: $(BUILD)/packaging/describe
	$(call describe,bash)
$(BUILD)/share/zsh/site-functions/_%: $(BUILD)/packaging/describe
	$(call describe,zsh)

manuals: $(MANUALS:%=$(BUILD)/share/%)

# Most of the programs' size is debug information, which this leaves out.
install-strip: STRIPPING = --strip --strip-program=$(shell $(CXX) -print-prog-name=strip)

install install-strip: all manuals
	install -D -m 755 $(STRIPPING) -t "$(DESTDIR)$(PREFIX)/bin" $(PROGRAMS)
	@for file in $(MANUALS); do install -D -m 644 $(BUILD)/share/$$file "$(DESTDIR)$(PREFIX)/share/$$file" || exit; done
	@install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/profgrind" README.md CHANGELOG.md
	@install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/profgrind/docs" docs/*

uninstall:
	rm -f $(TOOLS:%="$(DESTDIR)$(PREFIX)/bin/%") $(MANUALS:%="$(DESTDIR)$(PREFIX)/share/%")
	rm -rf "$(DESTDIR)$(PREFIX)/share/doc/profgrind"

deb: all manuals
	@rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(BUILD)/deb/debian/profgrind PREFIX=/usr
	@packaging/make-deb $(BUILD)/deb

$(BUILD)/static/zydis/libZydis.a: $(BUILD)/flags
	CXX='$(CXX)' packaging/make-zydis-archive $(@D)

$(BUILD)/static/pgcollect: $(BUILD)/obj/pgcollect/main.o $(addprefix $(BUILD)/,lib/pgcollect.a lib/common.a static/zydis/libZydis.a)
	@echo "  link $@"
	@$(CXX) $(LINK_FLAGS) -static -s $^ $(OTHERS) $(ELFUTILS) -o $@

static: $(BUILD)/static/pgcollect

clean:
	rm -rf $(BUILD)

ifeq ($(filter clean,$(MAKECMDGOALS)),)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
