// A workload that serves a language model, known by the metrics that it defines.
import type { Field } from "./field";
import type { Study } from "./study";

const RATE = "tokens_per_s";
const LATENCIES = ["latency_s", "tpot_ms", "ttft_ms"];
const HEADLINES = [RATE, "ttft_ms", "tpot_ms", "usd_per_million_tokens"];

export interface Serving {
  rate: Field;
  latencies: Field[];
  headlines: Field[];
}

export function servingOf(study: Study): Serving | undefined {
  const present = (names: string[]) =>
    names.filter((name) => study.metrics.some((metric) => metric.name === name)).map((name) => study.field(name));
  const [[rate], latencies] = [present([RATE]), present(LATENCIES)];
  if (!rate || !latencies.length) return undefined;
  const headlines = present(HEADLINES);
  const hasLatency = headlines.some((field) => latencies.includes(field));
  return { rate, latencies, headlines: hasLatency ? headlines : [...headlines, ...latencies] };
}
