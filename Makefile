# make                 builds build/mfmasim
# make demo            sweeps a GEMM through a local server
# make install         installs under PREFIX (/usr/local), and DESTDIR if given; `make uninstall` removes it
# make deb             makes build/mfmasim.deb
# make test            runs the Check suites and the end-to-end tests
# make test-sanitized  the same under ASan and UBSan
# make test-threads    the tests of threads, under ThreadSanitizer
# make test-firefox    the dashboard's main path in Firefox
# make test-install    installs from the package and from a fresh clone, and uses both
# make test-slurm      the tests on Slurm, with the one that takes a minute
# make test-long       the seeded properties at full length
# make lint            runs the linters
# make ci              runs the tests, plain and sanitized, the package's test and the linters, side by side
# make fuzz            fuzzes the readers of code
# make triton          checks Triton kernels and scripts; needs a Python with Triton and PyTorch
# make studies         repeats the published studies and redraws their plots
# make bench           measures speed and memory
#
# Each installs the Debian packages that it lacks, then hands over to rules.mk.

RULES = $(MAKE) --no-print-directory -f rules.mk $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

TESTS := test test-sanitized test-threads test-firefox test-slurm test-chaos test-long
BENCHMARKS := bench bench-service search-bench predict-bench
GOALS := all demo install deb triton triton-workloads test-package test-install lint ci fuzz studies $(TESTS) $(BENCHMARKS)

.PHONY: $(GOALS) clean
$(GOALS):
	@deploy/setup.sh build $(PURPOSES)
	+@$(RULES) $@

deb: PURPOSES := deb
test-package test-install: PURPOSES := test deb
$(TESTS): PURPOSES := test
lint: PURPOSES := test lint
ci: PURPOSES := test deb lint
$(BENCHMARKS): PURPOSES := test bench
fuzz studies: PURPOSES = $@

clean:
	rm -rf build node_modules

.DEFAULT:
	+@$(RULES) $@
