// How far to trust the presets that the designs start from. Results of earlier models do not say.
import { trustText } from "../stock/trust";
import type { Shown } from "./load";

export function Trust({ designs }: Pick<Shown, "designs">) {
  const presets = new Map(designs.flatMap(({ result: { gpu, trust } }) => (trust ? [[gpu, trust] as const] : [])));
  return (
    <>
      {[...presets].map(([gpu, trust]) => (
        <p class="muted">{trustText(gpu, trust)}</p>
      ))}
    </>
  );
}
