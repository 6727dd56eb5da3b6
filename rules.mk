# How the program is built. The Makefile installs what these rules need.
BUILD ?= build
# GPU kernels and the dashboard do not depend on the C compiler's flags, so a build with other flags shares them.
# Every such file is a prerequisite of `assets`.
ASSETS ?= $(BUILD)
LLVM_SUFFIX := -22
RELEASE_COMMIT := 7e352f6
RELEASE ?= $(BUILD)/release/build/mfmasim
PACKAGES := glib-2.0 libcjson libsodium libelf libdw msgpack libzstd zlib sqlite3 libuv
# These are loaded when they are needed. See base/late_library.h.
LATE_PACKAGES := libmicrohttpd libcurl libarchive

CFLAGS ?= -O3 -g
# Fused multiply-adds would make results depend on the host.
PROJECT_CFLAGS := -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Wall -Wextra -Werror -I. -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) $(LATE_PACKAGES)))
# GCC's inline `rep movs` is slow to start, and the simulator mostly copies a register or a few bytes.
STRING_CALLS := $(shell $(CC) -Werror -mstringop-strategy=libcall -E - </dev/null >/dev/null 2>&1 && \
	echo -mstringop-strategy=libcall)
# lld links each test in a quarter of the time.
LDLIBS := -fuse-ld=lld -B/usr/lib/llvm$(LLVM_SUFFIX)/bin -Wl,--as-needed \
	$(shell pkg-config --libs $(PACKAGES)) -lcsv -lsupc++ -lm -pthread
AGAIN = $(MAKE) --no-print-directory -f rules.mk ASSETS=$(ASSETS)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# From the lowest layer up. tests/layers.py has the rule.
PRODUCT := base schema sim client validate hip server worker cli

# Everything but main(), so that tests can link any part. The included files add what they generate.
LIBRARY_OBJECTS := $(call objects,$(filter-out cli/main.c,$(call sources,$(PRODUCT))))

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all assets demo
all: $(BUILD)/mfmasim

demo: $(BUILD)/mfmasim
	@examples/demo.sh $<

include $(sort $(wildcard */build.mk tests/*/build.mk)) tests/lint.mk deploy/install.mk

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo CC $<
	@$(CC) $(PROJECT_CFLAGS) $(STRING_CALLS) $(CFLAGS) -MMD -MP -c $< -o $@

# Scripts inside the program.
$(BUILD)/obj/cli/completion.o: cli/completion.bash
$(BUILD)/obj/server/slurm_script.o: server/slurm_worker.sh

$(BUILD)/libmfmasim.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/mfmasim: $(BUILD)/obj/cli/main.o $(BUILD)/libmfmasim.a
	@echo LINK $@
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
