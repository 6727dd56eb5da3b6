# The first inputs for fuzzing the readers that every request passes through.
fuzz-json: $(BUILD)/corpus/json/.seeded
fuzz-expression: $(BUILD)/corpus/expression/.seeded

$(BUILD)/corpus/json/.seeded: $(wildcard examples/*.json)
	@mkdir -p $(@D)
	@cp $^ $(@D)
	@echo '["\u00e9\ud83d\ude00\n", -0.30000000000000004, 1e-7, 5000000000000001, true, null, {}]' >$@

$(BUILD)/corpus/expression/.seeded:
	@mkdir -p $(@D)
	@echo 'gemm-2.time_us <= 1.1 * baseline.area_mm2 && bottleneck != "mfma"' >$(@D)/filter
	@echo '!(ceil(n / 256) % 3) || -min(x[2], 4MiB, sqrt(2e3)) >= max(floor(k), 0.5)' >$@
