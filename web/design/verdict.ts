// Which of two designs is quicker, and why, in a sentence. It says nothing that their figures do not.
import { greatest, sum } from "d3-array";
import type { Result } from "../api/types";
import { errorCovering } from "../stock/margin";
import { gpuName, labelOf, lowered, partName } from "../text/names";
import { count, smallPercent } from "../text/numbers";
import { speedUp } from "../text/speed-up";
import { quantity, setting } from "../text/units";
import { isSame } from "../ui/change";
import { bestKeys, type Catalog, type Done } from "./load";
import { differingKeys } from "./stock";
import { workloadName } from "./subject";

const NOTED_MIN = 0.01;
const TRAFFIC_NOTED_MIN = 0.1;
const LISTED_MAX = 3;

const TRAFFIC = { fabric_bytes: "leave its L2s", hbm_bytes: "reach its HBM" };

const timeOf = ({ metrics }: Result) => metrics.time_us!;
const kernelTime = ({ metrics }: Result) => metrics.cycles! / metrics.clock_mhz!;

const listed = (texts: string[]) =>
  texts.slice(0, LISTED_MAX).join(", ") + (texts.length > LISTED_MAX ? ` and ${texts.length - LISTED_MAX} more` : "");

const paramTexts = (a: Result, b: Result, keys: string[]) =>
  keys.map((key) => `${key} ${a.params[key]} against ${b.params[key]}`);

function unlikeWorkloads(a: Done, b: Done) {
  if (a.result.workload !== b.result.workload) return `${workloadName(a)} against ${workloadName(b)}`;
  return a.job.upload === b.job.upload ? "" : `two different files named ${a.result.workload}`;
}

/** A choice that was left to "best" or to a rule counts as part of the design. */
function unlikeParams(a: Done, b: Done) {
  const chosen = [a, b].flatMap((design) => [...bestKeys(design), ...design.ruled]);
  const keys = differingKeys(a.result.params, b.result.params).filter((key) => !chosen.includes(key));
  return listed(paramTexts(a.result, b.result, keys));
}

export const runUnlikeWork = (a: Done, b: Done) => Boolean(unlikeWorkloads(a, b) || unlikeParams(a, b));

function differences(quick: Done, slow: Done, catalog: Catalog) {
  const [ours, theirs] = [quick.result, slow.result];
  const isSet = (key: string) => key in quick.recipe.set || key in slow.recipe.set;
  const keys = catalog.params.filter(({ key }) => isSet(key) && ours.config[key] !== theirs.config[key]);
  return [
    ...(ours.gpu === theirs.gpu ? [] : [`${gpuName(ours.gpu)} against ${gpuName(theirs.gpu)}`]),
    ...keys.map(
      ({ key, unit }) =>
        `${lowered(labelOf(key))} ${setting(ours.config[key], unit)} against ${setting(theirs.config[key], unit)}`,
    ),
    ...paramTexts(ours, theirs, differingKeys(ours.params, theirs.params)),
  ];
}

function timeByKind({ phases = [] }: Result) {
  return phases.flatMap(({ name, kinds }) =>
    kinds.map((kind) => [`on ${kind.name} in ${name}`, kind.time_us] as const),
  );
}

function timeByStall(result: Result) {
  const inCollectives = sum(result.collectives ?? [], ({ metrics }) => metrics.time_us);
  const inKernels = Math.min(kernelTime(result) || 0, timeOf(result) - inCollectives);
  const doing = (stall: string) =>
    stall === "issuing" ? "issuing instructions" : `waiting for ${lowered(partName(stall))}`;
  return [
    ["in collectives", inCollectives] as const,
    ["outside the kernels, on launches and copies", timeOf(result) - inKernels - inCollectives] as const,
    ...Object.entries(result.stalls).map(([stall, share]) => [doing(stall), share * inKernels] as const),
  ];
}

/** The time, shared out under words that follow "was spent". */
const timeSpent = (result: Result) => new Map<string, number>(result.phases ? timeByKind(result) : timeByStall(result));

function largestSaving(quick: Result, slow: Result) {
  const [ours, theirs] = [timeSpent(quick), timeSpent(slow)];
  const savings = [...theirs].map(([how, time]) => ({ how, time: Math.max(time - (ours.get(how) ?? 0), 0) }));
  const { how, time } = greatest(savings, (each) => each.time)!;
  return `${time > sum(savings, (each) => each.time) / 2 ? "most" : "the largest part"} of the time saved was spent ${how}`;
}

function cyclesAndClock(quick: Result, slow: Result) {
  if (!slow.metrics.cycles) return undefined;
  const change = quick.metrics.cycles! / slow.metrics.cycles - 1;
  const [ours, theirs] = [quick.metrics.clock_mhz!, slow.metrics.clock_mhz!];
  const cycles = isSame(quick.metrics.cycles!, slow.metrics.cycles)
    ? "as many"
    : `${smallPercent(Math.abs(change))} ${change < 0 ? "fewer" : "more"}`;
  const clock = isSame(ours, theirs)
    ? "the same clock"
    : `${count(Math.round(ours))} MHz against ${count(Math.round(theirs))}`;
  const isCapped = slow.bottleneck === "power" && ours > theirs * (1 + NOTED_MIN);
  const held = quick.bottleneck === "power" ? "both" : "the other";
  return `it takes ${cycles} cycles at ${clock}${isCapped ? `, where the power cap holds ${held}` : ""}`;
}

function lessTraffic(quick: Result, slow: Result) {
  const falls = Object.entries(TRAFFIC).map(([name, where]) => ({
    where,
    share: 1 - quick.metrics[name]! / slow.metrics[name]!,
  }));
  const fall = falls.find(({ share }) => share >= TRAFFIC_NOTED_MIN);
  return fall && `${smallPercent(fall.share)} fewer bytes ${fall.where}`;
}

/** `claim` is what holds, and `grounds` goes on from it to the end of the sentence. */
interface Verdict {
  claim: string;
  grounds: string;
}

function onUnlikeWork(a: Done, b: Done): Verdict {
  const workloads = unlikeWorkloads(a, b);
  if (workloads)
    return {
      claim: "The two run different work",
      grounds: ` (${workloads}), so their times do not say which design is quicker.`,
    };
  const [ours, theirs] = [a, b].map(({ result }) => quantity(timeOf(result), "us"));
  return {
    claim: "The two have different parameters",
    grounds: ` (${unlikeParams(a, b)}), so their times, ${ours} and ${theirs}, do not say which GPU is quicker.`,
  };
}

export function verdictOf(a: Done, b: Done, catalog: Catalog): Verdict {
  if (runUnlikeWork(a, b)) return onUnlikeWork(a, b);
  const [quick, slow] = timeOf(a.result) <= timeOf(b.result) ? [a, b] : [b, a];
  const ratio = timeOf(slow.result) / timeOf(quick.result);
  const change = Math.abs(timeOf(a.result) / timeOf(b.result) - 1);
  const error = errorCovering(
    timeOf(a.result),
    timeOf(b.result),
    [a, b].map(({ result }) => result.metrics.time_error),
  );
  if (isSame(timeOf(a.result), timeOf(b.result)))
    return { claim: "The two take the same time", grounds: `, ${quantity(timeOf(a.result), "us")}.` };
  if (error)
    return {
      claim: "The two are too close to call",
      grounds: `: their times differ by ${smallPercent(change)}, within fast mode's sampling error of ${smallPercent(error)}.`,
    };
  const changes = differences(quick, slow, catalog);
  if (changes.length === 0)
    return {
      claim: "The two are the same design",
      grounds: `, so the ${smallPercent(change)} between their times comes from the ${a.result.mode === b.result.mode ? "model" : "mode"} that simulated each.`,
    };
  const reasons = [cyclesAndClock, largestSaving, lessTraffic].flatMap((each) => each(quick.result, slow.result) || []);
  const modes =
    a.result.mode === b.result.mode
      ? ""
      : ` The first ran in ${quick.result.mode} mode and the second in ${slow.result.mode}, which may account for some of that.`;
  return {
    claim: `${quick.name} is ${speedUp(ratio)} as quick as ${slow.name}`,
    grounds: ` (${listed(changes)}): ${reasons.join("; ")}.${modes}`,
  };
}
