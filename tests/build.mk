# Each tests/**/NAME_test.c is one Check program. `make check` runs them all; `make check ONLY=tests/schema` some.
ONLY ?= tests
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find $(ONLY) -name '*_test.c')))
TEST_SUPPORT := $(call objects,$(filter-out %_test.c tests/bench/% tests/fuzz/%,$(call sources,tests)))
SANITIZED = BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

$(BUILD)/libtests.a: $(TEST_SUPPORT)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o $(BUILD)/libtests.a $(BUILD)/libmfmasim.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) $(shell pkg-config --libs check) -o $@

%_test.run: %_test
	@$<

$(BUILD)/bench: $(call objects,$(call sources,tests/bench)) $(BUILD)/libmfmasim.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

.PHONY: check check-sanitized test test-sanitized bench
check: $(TEST_PROGRAMS:=.run)

test: check
	+@$(AGAIN) e2e

check-sanitized test-sanitized: assets
	+@$(AGAIN) $(SANITIZED) $(@:-sanitized=)

bench: $(BUILD)/bench $(BUILD)/mfmasim
	@$^
