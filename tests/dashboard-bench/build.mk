# `make dashboard-bench` times the dashboard on 100,000 results. It is part of `make bench`.
.PHONY: dashboard-bench
bench: | dashboard-bench

dashboard-bench: $(BUILD)/mfmasim node_modules/.installed
	@MFMASIM=$(abspath $<) node tests/dashboard-bench/bench.js
