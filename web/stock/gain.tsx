// A figure's change from another result's. One that sampling may account for is neither a win nor a loss.
import type { Direction } from "../api/types";
import { smallPercent } from "../text/numbers";
import { Change } from "../ui/change";

/** These follow from the configuration, whatever runs on it. */
export const isOfDesign = (metric: string) => ["area_mm2", "cost_usd"].includes(metric.replace(/^objective\./, ""));

interface Props {
  metric: string;
  value: number;
  from: number;
  better?: Direction;
  /** The `time_error` of each result. As for a row's `too_close`, the larger counts. */
  errors: (number | undefined)[];
}

export function Gain({ metric, value, from, better, errors }: Props) {
  const error = isOfDesign(metric) ? 0 : Math.max(0, ...errors.map((each) => each || 0));
  const isUnsure = value !== from && Math.abs(value / from - 1) < error;
  return (
    <>
      <Change value={value} from={from} better={isUnsure ? undefined : better} />
      {isUnsure && <span class="change"> (sampling error {smallPercent(error)})</span>}
    </>
  );
}
