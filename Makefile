# Settings go into site.mak (see site.mak.example) or onto the command line.
-include site.mak

PREFIX ?= /usr/local
FLAGS ?= -O2 -g
BUILD ?= build

ifeq ($(filter -j%,$(MAKEFLAGS)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

WARNINGS := -Wall -Wextra -Wshadow -Wconversion $(if $(WERROR),-Werror)
COMPILE_FLAGS := -std=c++20 -pthread -Icommon -I. -ffunction-sections $(WARNINGS) $(FLAGS)
LINK_FLAGS := -pthread -Wl,--as-needed -Wl,--gc-sections -Wl,-O1 $(FLAGS)
# Loading shared libraries would take a third of a small conversion's time, so archives are preferred.
# Debian 13's archive of libdw is incomplete, and other systems have none: hence the trial link.
ELFUTILS := -ldw -lelf -lzstd -llzma -lbz2 -lz
OTHERS := -lboost_program_options -ldeflate $(or $(shell pkg-config --static --libs-only-l re2 2>/dev/null),-lre2)
if_it_links = $(shell echo 'int main() {}' | $(CXX) -x c++ - -Wl,-u,dwarf_begin_elf -o /dev/null $(1) $(ELFUTILS) 2>/dev/null \
  && echo $(1))
prefer_archives = $(or $(if $(SHARED),,$(call if_it_links,-Xlinker -Bstatic $(1) -Xlinker -Bdynamic)),$(1))
RUNTIME = $(if $(SHARED),,$(call if_it_links,-static-libstdc++ -static-libgcc))
LIBRARIES = $(RUNTIME) $(call prefer_archives,$(OTHERS)) $(call prefer_archives,$(ELFUTILS)) -liberty -lZydis -lfmt -ldl

TOOLS := pgcollect pgconvert pginfo
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)
sources = $(sort $(shell find $(1) -name '*.cpp' -not -path 'tests/programs/*'))
objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(1))
parts = $(call objects,$(filter-out %/main.cpp,$(call sources,$(1))))

.PHONY: all install uninstall clean deps demo check bench lint format FORCE

all: $(PROGRAMS)

# `make deps demo` and `make clean all` must not run their goals at the same time.
FIRST := $(filter deps clean,$(MAKECMDGOALS))

# Rewritten only when the compiler or its flags change, which then rebuilds everything.
$(BUILD)/flags: FORCE | $(FIRST)
	@mkdir -p $(@D)
	@echo '$(subst ','\'',$(CXX) $(COMPILE_FLAGS) $(SHARED))' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/obj/%.o: %.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  compile $<"
	@$(CXX) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/pgconvert/report/page.o: $(wildcard pgconvert/page/*)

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
PARTS := $(addprefix $(BUILD)/lib/,tests/support.a $(TOOLS:%=%.a) common.a)
TESTS := $(filter %_test.cpp,$(call sources,tests))

$(BUILD)/test/tests: $(call objects,$(TESTS)) $(PARTS)
	$(call link,-lgmock -lgtest_main -lgtest)

$(BUILD)/test/bench: $(call objects,$(call sources,tests/bench)) $(PARTS)
	$(link)

check: all $(BUILD)/test/tests
	$(BUILD)/test/tests --gtest_brief=1 $(if $(ONLY),--gtest_filter='$(ONLY)')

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

FORMATTED = $(shell find common $(TOOLS) demo tests -name '*.cpp' -o -name '*.c' -o -name '*.h')
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter-out %.h,$(FORMATTED)))

$(BUILD)/tidy/%.ok: % .clang-tidy $$(filter %.h,$$(FORMATTED)) | $(FIRST)
	@mkdir -p $(@D)
	@echo "  tidy $<"
	@clang-tidy --quiet $< -- $(if $(filter %.cpp,$<),-std=c++20) -Icommon -I. -Wall -Wextra 2>$@ || { cat $@; exit 1; }

lint: $(TIDIED)
	@clang-format --dry-run --Werror $(FORMATTED)
	@tsc --project pgconvert/page

format:
	@clang-format -i $(FORMATTED)

install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(PROGRAMS)

uninstall:
	rm -f $(TOOLS:%="$(DESTDIR)$(PREFIX)/bin/%")

clean:
	rm -rf $(BUILD)

ifeq ($(filter clean,$(MAKECMDGOALS)),)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
