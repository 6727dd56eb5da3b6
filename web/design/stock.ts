// A design's stock GPU: the job that runs it, and whether a job is that one.
import type { JobRequest, Settings } from "../api/types";
import { hasOneStock, stockJob, stockName, variesWorkload } from "../stock/reference";
import { bestKeys, type Design, requestOf } from "./load";

export const differingKeys = (a: Settings, b: Settings) =>
  Object.keys({ ...a, ...b }).filter((key) => a[key] !== b[key]);

const stockGpu = ({ sweep, recipe }: Design) => sweep?.definition.gpu ?? { base: recipe!.gpu };

/** Where the design had the best choice of a parameter, the stock GPU gets its own best. */
export function stockRequest(design: Design): JobRequest {
  const own = requestOf(design);
  const params = { ...own.params, ...Object.fromEntries(bestKeys(design).map((key) => [key, "best"])) };
  return stockJob({ ...own, params }, design.sweep?.definition, design.label);
}

function runsOnStockOf({ recipe }: Design, other: Design) {
  if (!recipe || !other.recipe) return false;
  const { base, set = {} } = stockGpu(other);
  return recipe.gpu === base && differingKeys(recipe.set, set).length === 0;
}

export function differsFromStock(design: Design) {
  const definition = (design.row?.design ?? 0) >= 0 && design.sweep?.definition;
  return !runsOnStockOf(design, design) || (!!definition && variesWorkload(definition) && hasOneStock(definition));
}

/** Its name as the stock GPU of any of the page's designs, if it is that. */
export function nameAsStock(design: Design, all: Design[]) {
  const other = all.find((each) => runsOnStockOf(design, each));
  return other && stockName(stockGpu(other));
}
