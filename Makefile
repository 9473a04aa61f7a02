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
COMPILE_FLAGS := -std=c++20 -pthread -Icommon -I. $(WARNINGS) $(FLAGS)
LINK_FLAGS := -pthread -Wl,--as-needed -Wl,--gc-sections $(FLAGS)
# Loading these as shared libraries would take a third of a small conversion's time. SHARED=1 does so.
ARCHIVES := -lboost_program_options -ldw -lelf -lzstd -ldeflate -llzma -lbz2 -lz -liberty
ifndef SHARED
ARCHIVES := -static-libstdc++ -static-libgcc -Wl,-Bstatic $(ARCHIVES) -Wl,-Bdynamic
endif
LIBRARIES := $(ARCHIVES) -lZydis -lfmt -ldl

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
	@echo '$(subst ','\'',$(CXX) $(COMPILE_FLAGS))' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/obj/%.o: %.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  compile $<"
	@$(CXX) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@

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

install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(PROGRAMS)

uninstall:
	rm -f $(TOOLS:%="$(DESTDIR)$(PREFIX)/bin/%")

clean:
	rm -rf $(BUILD)

ifeq ($(filter clean,$(MAKECMDGOALS)),)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
