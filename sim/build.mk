# The built-in kernels, compiled for each architecture and embedded, and the model's version.
ARCHITECTURES := gfx90a gfx942
HIP_COMPILE := clang$(LLVM_SUFFIX) -x hip --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib \
	-fuse-cuid=none -O3 -std=c++20 -Wall -Wextra -Werror -I.

KERNEL_SOURCES := $(sort $(wildcard sim/workloads/*.hip))
KERNEL_OBJECTS := $(foreach arch,$(ARCHITECTURES),$(KERNEL_SOURCES:sim/workloads/%.hip=$(BUILD)/sim/$(arch)/%.hsaco))
EMBEDDED := $(sort $(wildcard sim/workloads/*.json)) $(KERNEL_OBJECTS)
MODEL_SOURCES := $(sort $(shell find sim schema -type f))

define kernel_rule
$(BUILD)/sim/$(1)/%.hsaco: sim/workloads/%.hip $(wildcard sim/workloads/*.hpp) schema/mfma.def
	@mkdir -p $$(@D)
	@echo HIP $$< $(1)
	@$(HIP_COMPILE) --offload-arch=$(1) $$< -o $$@
endef
$(foreach arch,$(ARCHITECTURES),$(eval $(call kernel_rule,$(arch))))

$(BUILD)/sim/embedded.def: sim/workloads/embed.sh $(EMBEDDED)
	@$< $(EMBEDDED) >$@

$(BUILD)/sim/model_version.def: $(MODEL_SOURCES)
	@mkdir -p $(@D)
	@sha256sum $^ | sha256sum | sed -E 's/(.{16}).*/"\1"/' >$@

$(BUILD)/obj/sim/workloads/builtin.o: $(BUILD)/sim/embedded.def
$(BUILD)/obj/sim/version.o: $(BUILD)/sim/model_version.def
