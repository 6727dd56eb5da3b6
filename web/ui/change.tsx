// How far a number is from another, and whether that is for the better.
import { format } from "d3-format";
import type { Direction } from "../api/types";

/** They differ by less than a change's last digit. */
export const isSame = (value: number, from: number) => Math.abs(value / from - 1) < 0.0005;

export function Change({ value, from, better }: { value: number; from: number; better?: Direction }) {
  const change = value / from - 1;
  if (!Number.isFinite(change)) return null;
  if (isSame(value, from)) return <span class="change">same</span>;
  const verdict = better && (change > 0 === (better === "max") ? "better" : "worse");
  return (
    <span class={`change ${verdict ?? ""}`} title={verdict}>
      {change >= 1 ? `${format(",.3~r")(change + 1)}×` : format(Math.abs(change) < 0.1 ? "+.1%" : "+.0%")(change)}
    </span>
  );
}
