# End-to-end tests: the real program, with its database, processes and a browser. `make e2e E2E=jobs` runs one file.
E2E ?= *

.PHONY: e2e
e2e: $(BUILD)/mfmasim node_modules/.installed
	MFMASIM=$(abspath $<) node --test --test-reporter=spec $(or $(sort $(wildcard tests/e2e/$(E2E).test.js)),$(error E2E=$(E2E) names no test in tests/e2e))

# The dashboard's main path in Firefox. The sanitizers would add nothing to it, so it is no part of `e2e`.
.PHONY: test-firefox
ci: test-firefox
test-firefox: $(BUILD)/mfmasim node_modules/.installed
	MFMASIM=$(abspath $<) node --test --test-reporter=spec tests/e2e/firefox/main-path.test.js

# 10,000 jobs through 50 kills. MFMASIM_SEED picks another order of faults.
.PHONY: test-chaos
test-chaos:
	+@MFMASIM_LONG_TESTS=1 $(AGAIN) e2e E2E=chaos
