// How far to trust a sweep's figures, and the way to find out whether its winners survive the model's guesses.
import { post } from "../api/client";
import type { Sweep } from "../api/types";
import { go } from "../shell/location";
import { hasOneStock } from "../stock/reference";
import { trustText } from "../stock/trust";
import { Action } from "../ui/action";
import { pickedDesigns } from "./selection";
import type { View } from "./view";

async function rerun(sweep: number, designs: number[]) {
  go(`/sweeps/${(await post<Sweep>(`/sweeps/${sweep}/robustness`, designs.length ? { designs } : {})).id}`);
}

export function Doubts({ study, query }: View) {
  const { id, definition, private: hidden } = study.sweep;
  const designs = pickedDesigns(query);
  return (
    <small class="doubts">
      {study.stock.presets.map(({ name, trust }) => `${trustText(name, trust)} `)}
      {hidden.length === 0 && study.front.length > 0 && hasOneStock(definition) && (
        <Action class="link" act={() => rerun(id, designs)}>
          Test the {designs.length ? "ticked" : "best"} designs against the model's guesses
        </Action>
      )}
    </small>
  );
}
