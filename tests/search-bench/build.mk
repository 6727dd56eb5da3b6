# `make search-bench` compares the samplers, `make predict-bench` measures predictions, and `make rows-bench` reads a
# million rows. All are part of `make bench`.
# The grid's results stay in $(BUILD), so only the first run of a model simulates it.
.PHONY: search-bench predict-bench rows-bench
bench: | search-bench predict-bench rows-bench

search-bench: $(BUILD)/mfmasim
	@/usr/bin/python3 -B tests/search-bench/compare.py $< $(BUILD)/search-bench

predict-bench: $(BUILD)/mfmasim
	@/usr/bin/python3 -B tests/search-bench/predict.py $< $(BUILD)/predict-bench

rows-bench: $(BUILD)/mfmasim
	@/usr/bin/python3 -B tests/search-bench/rows.py $<
