// A figure's change from another result's. One that an error may account for is neither a win nor a loss.
import type { Direction } from "../api/types";
import { smallPercent } from "../text/numbers";
import { Change } from "../ui/change";
import { errorCovering, type Margins } from "./margin";

/** These follow from the configuration, whatever runs on it. */
export const isOfDesign = (metric: string) => ["area_mm2", "cost_usd"].includes(metric.replace(/^objective\./, ""));

interface Props {
  metric: string;
  value: number;
  from: number;
  better?: Direction;
  /** The `time_error` of each result. */
  errors: Margins;
  /** Of a `value` that is predicted. The caller states it beside the value. */
  predictionError?: number;
}

export function Gain({ metric, value, from, better, errors, predictionError }: Props) {
  const error = errorCovering(value, from, [predictionError, ...(isOfDesign(metric) ? [] : errors)]);
  return (
    <>
      <Change value={value} from={from} better={error ? undefined : better} />
      {error > (predictionError ?? 0) && <span class="change"> (sampling error {smallPercent(error)})</span>}
    </>
  );
}
