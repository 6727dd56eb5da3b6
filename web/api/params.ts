// What a workload's declaration says of a parameter.
import type { WorkloadParam } from "./types";

/** Its default is worked out, from other parameters or the design. */
export const hasRule = ({ default: usual, choices }: WorkloadParam) =>
  typeof usual === "string" && !choices?.includes(usual) && !/^[\d.]+\s*\w*$/.test(usual);

/** Nothing else could be given for it, as for the model of a config.json. */
export const hasOneChoice = ({ choices }: WorkloadParam) => choices?.length === 1;
