// What "stock" means on every page: the baseline of a design's sweep, or else its preset, in the design's own mode.
import type { Definition, JobRequest, SweepFile } from "../api/types";
import { gpuName } from "../text/names";

export const variesWorkload = ({ space }: SweepFile) => Object.keys(space).some((axis) => axis.startsWith("param."));

/** Where the workload varies too, no one result stands for the stock GPU, unless the file asks for one. */
export const hasOneStock = (definition: Definition) => !variesWorkload(definition) || definition.baseline === true;

export const stockName = ({ base, set = {} }: Definition["gpu"]) =>
  `${Object.keys(set).length ? "Baseline" : "Stock"} ${gpuName(base)}`;

/** The job that a design is measured against. `label` names the design's workload in its sweep. */
export function stockJob(design: JobRequest, definition?: Definition, label?: string): JobRequest {
  if (!definition) return { ...design, set: {} };
  const asSet = hasOneStock(definition) ? definition.workloads.find((each) => each.label === label) : undefined;
  const { base, set = {} } = definition.gpu;
  return { ...design, gpu: base, set, params: asSet?.params ?? design.params };
}
