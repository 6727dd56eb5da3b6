// Plain words for the API's names. A name that has none is shown as it is.
import type { Direction } from "../api/types";

/** A row of schema/result/metrics.def. */
export interface Metric {
  label: string;
  unit: string;
  better?: Direction;
  help?: string;
}

const KNOWN_METRICS = new Map(Object.entries({ ...METRICS, ...OWN_METRICS }));

const LABELS = new Map<string, string>([
  ...Object.entries({ gpu: "GPU", bottleneck: "Bottleneck", design: "Design", ...KEY_LABELS }),
  ...[...KNOWN_METRICS].flatMap(([name, { label }]) => (label ? [[name, label] as const] : [])),
]);

const PARTS = new Map(
  Object.entries({
    issuing: "Issuing",
    mfma: "Matrix cores",
    valu: "Vector ALU",
    salu: "Scalar ALU",
    vmem: "Vector memory",
    smem: "Scalar memory",
    nop: "s_nop",
    fetch: "Instruction fetch",
    issue: "Instruction issue",
    latency: "Memory latency",
    launch: "Launch overhead",
    dispatch: "Dispatcher",
    link: "Host link",
    interconnect: "Links between GPUs",
    host: "Host software",
    power: "Power cap",
    cu: "Compute units",
    die: "Rest of the dies",
    io: "I/O",
    compute_dies: "Compute dies",
    io_dies: "I/O dies",
    lds: "LDS",
    mall: "MALL",
    hbm: "HBM",
  }),
);

/** A stall, a bottleneck, or a part of the chip. */
export const partName = (name: string) => PARTS.get(name) ?? capital(name);

export const gpuName = (name: string) => name.toUpperCase();

export function labelOf(name: string): string {
  const [, prefix, rest = ""] = /^(objective|stall|param|best)\.(.*)$/s.exec(name) ?? [];
  if (prefix === "objective") return LABELS.has(rest) ? `Overall ${lowered(labelOf(rest))}` : rest;
  if (prefix === "stall") return `Stall: ${partName(rest)}`;
  if (prefix === "best") return `Best ${rest}`;
  return prefix ? rest : (LABELS.get(name) ?? name);
}

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A label in the middle of a sentence. */
export const lowered = (label: string) => label.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());

const matches = (pattern: string, name: string) =>
  (pattern.startsWith("*") && name.endsWith(pattern.slice(1))) ||
  (pattern.endsWith("*") && name.startsWith(pattern.slice(0, -1)));

const metricOf = (name: string) =>
  KNOWN_METRICS.get(name) ?? Object.entries(OWN_METRICS).find(([pattern]) => matches(pattern, name))?.[1];

export const metricUnit = (name: string) => metricOf(name)?.unit ?? "";

/** Which way is better, where that does not depend on the question. */
export const betterWay = (name: string) => metricOf(name)?.better;

/** "a, b, and c" */
export const listed = (parts: Iterable<string>) => new Intl.ListFormat("en").format(parts);
