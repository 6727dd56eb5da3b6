# `make studies` repeats the published studies and redraws their plots; STUDY='NAME...' picks some. It needs Debian's
# python3-matplotlib. Each study's CSV stays in $(BUILD)/studies.
.PHONY: studies
studies: $(BUILD)/mfmasim
	@mkdir -p $(BUILD)/studies docs/studies
	/usr/bin/python3 examples/studies/repeat.py $< $(BUILD)/studies docs/studies $(STUDY)
