// A gain over the stock GPU may be that of other work.
import { listed } from "../text/names";
import type { Field } from "./field";
import type { Study } from "./study";

/** `params` are those in which a design differs from stock. */
export function OtherWork({ study, params }: { study: Study; params: Field[] }) {
  const names = listed(params.map(({ label }) => label));
  return names && study.stockFigures() ? <small class="caution">Not the same {names} as stock.</small> : null;
}
