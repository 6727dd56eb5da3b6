# End-to-end tests: the real program, with its database, processes and a browser. `make e2e E2E=jobs` runs one file.
E2E ?= *

.PHONY: e2e
e2e: $(BUILD)/mfmasim node_modules/.installed
	MFMASIM=$(abspath $<) node --test --test-reporter=spec $(sort $(wildcard tests/e2e/$(E2E).test.js))
