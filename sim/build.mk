# The built-in kernels, compiled for each architecture and embedded, and the model's version.
ARCHITECTURES := gfx906 gfx908 gfx90a gfx942 gfx950
# A compiler cache that CC names serves the kernels too.
HIP_COMPILE := $(filter %ccache,$(CC)) clang$(LLVM_SUFFIX) -x hip --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib \
	-fuse-cuid=none -O3 -fno-honor-nans -std=c++20 -Wall -Wextra -Werror -I.

# These are linked into the code object that they are named after.
KERNEL_PARTS := $(sort $(wildcard sim/workloads/attention-*.hip sim/workloads/gemm-*.hip))
KERNEL_SOURCES := $(filter-out $(KERNEL_PARTS),$(sort $(wildcard sim/workloads/*.hip)))
KERNEL_OBJECTS := $(foreach arch,$(ARCHITECTURES),$(KERNEL_SOURCES:sim/workloads/%.hip=$(ASSETS)/sim/$(arch)/%.hsaco))
EMBEDDED := $(sort $(wildcard sim/workloads/*.json)) $(KERNEL_OBJECTS)
# What can change a result's figures.
MODEL_SOURCES := $(sort $(shell find sim schema/presets schema/result schema/workload -type f ! -name trust.def) \
	$(wildcard schema/*.[ch] schema/*.def $(addprefix base/,expr.* field.* json* random.* series.* value.*)))

assets: $(KERNEL_OBJECTS)

# Kernels pass through assembly so that the layer can link other workloads' without compiling them again.
# Each file defines HIP's one-byte marker of a translation unit, which nothing reads.
define kernel_rule
$(ASSETS)/sim/$(1)/%.s: sim/workloads/%.hip
	@mkdir -p $$(@D)
	@echo HIP $$< $(1)
	@$(HIP_COMPILE) --offload-arch=$(1) -S $$< -o $$@

$(ASSETS)/sim/$(1)/%.o: $(ASSETS)/sim/$(1)/%.s
	@clang$(LLVM_SUFFIX) -target amdgcn-amd-amdhsa -mcpu=$(1) -c $$< -o $$@

$(ASSETS)/sim/$(1)/attention.hsaco: $(patsubst sim/workloads/%.hip,$(ASSETS)/sim/$(1)/%.o,$(filter sim/workloads/attention-%,$(KERNEL_PARTS)))
$(ASSETS)/sim/$(1)/gemm.hsaco: $(ASSETS)/sim/$(1)/gemm-decode.o $(LARGE_GEMM_$(1))
$(ASSETS)/sim/$(1)/transformer-layer.hsaco: $(patsubst %,$(ASSETS)/sim/$(1)/%.o,gemm attention rope rmsnorm swiglu quantise)
$(ASSETS)/sim/$(1)/moe.hsaco: $(ASSETS)/sim/$(1)/quantise.o
endef
LARGE_GEMM_gfx942 := $(ASSETS)/sim/gfx942/gemm-large.o
LARGE_GEMM_gfx950 := $(ASSETS)/sim/gfx950/gemm-large.o
$(foreach arch,$(ARCHITECTURES),$(eval $(call kernel_rule,$(arch))))

# Clang writes no list of dependencies for device code, so the host's preprocessor finds each file's headers.
$(foreach source,$(wildcard sim/workloads/*.hip),$(eval \
	$(foreach arch,$(ARCHITECTURES),$(source:sim/workloads/%.hip=$(ASSETS)/sim/$(arch)/%.s)): \
	$(filter %.hpp,$(shell $(CC) -x c -w -MM -I. $(source)))))

# These kernels are for a chip that the compiler does not know, as their source explains.
$(LARGE_GEMM_gfx942:.o=.s) $(LARGE_GEMM_gfx950:.o=.s): $(ASSETS)/sim/%/gemm-large.s: sim/workloads/gemm-large.hip
	@mkdir -p $(@D)
	@echo HIP $< $*
	@$(HIP_COMPILE) -Wp,-target-feature,-addressablelocalmemorysize65536 \
		-Wp,-target-feature,+addressablelocalmemorysize163840 --offload-arch=$* -S $< -o $@
	@sed -i 's/max_flat_workgroup_size: 512/max_flat_workgroup_size: 1024/' $@
	@grep -q 'max_flat_workgroup_size: 1024' $@

$(ASSETS)/sim/%.hsaco: $(ASSETS)/sim/%.o
	@ld.lld$(LLVM_SUFFIX) -shared --no-undefined --allow-multiple-definition $^ -o $@

$(BUILD)/sim/embedded.def: sim/workloads/embed.sh $(EMBEDDED)
	@$< $(EMBEDDED) >$@

$(BUILD)/sim/model_version.def: $(MODEL_SOURCES)
	@mkdir -p $(@D)
	@sha256sum $^ | sha256sum | sed -E 's/(.{16}).*/"\1"/' >$@

# Pairs of times that are written one by one and then read as a vector stall the host.
$(BUILD)/obj/sim/timing/%.o: PROJECT_CFLAGS += -fno-tree-slp-vectorize

# Nothing reads the host's floating-point flags, and keeping them right would keep loops over lanes from vectorising.
$(BUILD)/obj/sim/exec/alu/%.o: PROJECT_CFLAGS += -fno-trapping-math

$(BUILD)/obj/sim/workloads/builtin.o: $(BUILD)/sim/embedded.def
$(BUILD)/obj/sim/run/version.o: $(BUILD)/sim/model_version.def
