# `make service-bench` measures the server. It is part of `make bench`, and needs 5 GB under $TMPDIR for a while.
.PHONY: service-bench
bench: | service-bench

service-bench: $(BUILD)/mfmasim node_modules/.installed
	@MFMASIM=$(abspath $<) node tests/service-bench/bench.js
