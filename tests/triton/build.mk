# Triton is large, so its kernels have a target of their own. `make triton PYTHON=...` names a Python that has it.
PYTHON ?= python3

.PHONY: triton
triton: $(BUILD)/mfmasim
	@$(PYTHON) -c 'import numpy, triton' || \
		{ echo 'Run `pip install triton numpy` in a virtual environment, and name its Python with PYTHON=.' >&2; exit 1; }
	@$(PYTHON) -B tests/triton/check.py $<
