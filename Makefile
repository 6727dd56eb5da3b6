# make                 builds build/mfmasim
# make demo            sweeps a GEMM through a local server
# make test            runs the Check suites and the end-to-end tests
# make test-sanitized  the same under ASan and UBSan
# make lint            runs the linters
# make fuzz            fuzzes the readers of code
# make triton          checks Triton kernels against NumPy; needs a Python with both
# make bench           measures speed and memory
#
# Each installs the Debian packages that it lacks, then hands over to rules.mk.

RULES = $(MAKE) --no-print-directory -f rules.mk $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all demo test test-sanitized lint bench fuzz triton clean
all demo triton:
	@deploy/setup.sh build
	+@$(RULES) $@

test test-sanitized:
	@deploy/setup.sh build test
	+@$(RULES) $@

bench:
	@deploy/setup.sh build test bench
	+@$(RULES) $@

lint:
	@deploy/setup.sh build test lint
	+@$(RULES) $@

fuzz:
	@deploy/setup.sh build fuzz
	+@$(RULES) $@

clean:
	rm -rf build node_modules

.DEFAULT:
	+@$(RULES) $@
