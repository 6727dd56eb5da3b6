# `make search-bench` compares the samplers, and `make rows-bench` reads a million rows. Both are part of `make bench`.
# The grid's results stay in $(BUILD), so only the first run of a model simulates it.
.PHONY: search-bench rows-bench
bench: | search-bench rows-bench

search-bench: $(BUILD)/mfmasim
	@/usr/bin/python3 -B tests/search-bench/compare.py $< $(BUILD)/search-bench

rows-bench: $(BUILD)/mfmasim
	@/usr/bin/python3 -B tests/search-bench/rows.py $<
