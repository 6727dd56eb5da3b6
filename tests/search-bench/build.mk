# `make search-bench` compares the samplers. It is part of `make bench`.
# The grid's results stay in $(BUILD), so only the first run of a model simulates it.
.PHONY: search-bench
bench: | search-bench

search-bench: $(BUILD)/mfmasim
	@/usr/bin/python3 -B tests/search-bench/compare.py $< $(BUILD)/search-bench
