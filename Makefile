# make                 builds build/mfmasim
# make demo            sweeps a GEMM through a local server
# make install         installs under PREFIX (/usr/local), and DESTDIR if given; `make uninstall` removes it
# make deb             makes build/mfmasim.deb
# make test            runs the Check suites and the end-to-end tests
# make test-sanitized  the same under ASan and UBSan
# make test-install    installs from the package and from a fresh clone, and uses both
# make test-slurm      the tests on Slurm, with the one that takes a minute
# make lint            runs the linters
# make ci              runs the tests, plain and sanitized, the package's test and the linters, side by side
# make fuzz            fuzzes the readers of code
# make triton          checks Triton kernels against NumPy; needs a Python with both
# make bench           measures speed and memory
#
# Each installs the Debian packages that it lacks, then hands over to rules.mk.

RULES = $(MAKE) --no-print-directory -f rules.mk $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all demo install triton deb test test-sanitized test-install test-slurm lint ci bench fuzz clean
all demo install triton deb test test-sanitized test-install test-slurm lint ci bench fuzz:
	@deploy/setup.sh build $(PURPOSES)
	+@$(RULES) $@

deb test-install: PURPOSES := deb
test test-sanitized test-slurm: PURPOSES := test
lint: PURPOSES := test lint
ci: PURPOSES := test deb lint
bench: PURPOSES := test bench
fuzz: PURPOSES := fuzz

clean:
	rm -rf build node_modules

.DEFAULT:
	+@$(RULES) $@
