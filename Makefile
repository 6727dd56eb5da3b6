# make         builds build/mfmasim
# make demo    sweeps a GEMM through a local server
# make test    runs every test
# make lint    runs the linters
# make bench   measures speed and memory

BUILD ?= build
LLVM_SUFFIX := -22
PACKAGES := glib-2.0 libcjson libsodium libelf msgpack libmicrohttpd sqlite3 libuv libcurl

CFLAGS ?= -O3 -g
# Fused multiply-adds would make results depend on the host.
PROJECT_CFLAGS = -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Wall -Wextra -Werror -I. -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LDLIBS = -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -lm -pthread

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# Everything but main(), so that tests can link any part. The included files add what they generate.
LIBRARY_OBJECTS := $(call objects,$(filter-out cli/main.c,$(call sources,schema sim server worker cli)))

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean
all: $(BUILD)/mfmasim

-include sim/build.mk web/build.mk tests/build.mk tests/e2e/build.mk

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libmfmasim.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/mfmasim: $(BUILD)/obj/cli/main.o $(BUILD)/libmfmasim.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
