// How far to trust a sweep's figures, and the way to find out whether its winners survive the model's guesses.
import { useState } from "preact/hooks";
import { post } from "../api/client";
import type { Sweep } from "../api/types";
import { go } from "../shell/location";
import { hasOneStock } from "../stock/reference";
import { trustText } from "../stock/trust";
import { lowered } from "../text/names";
import { plural } from "../text/numbers";
import { Action } from "../ui/action";
import { pickedDesigns } from "./selection";
import type { Study } from "./study";
import type { View } from "./view";

const [TOP, DRAWS] = [4, 32];

function Offer({ study, designs, onDecline }: { study: Study; designs: number[]; onDecline: () => void }) {
  const { id, definition } = study.sweep;
  const tested = designs.length || Math.min(study.front.length, TOP);
  const jobs = (tested + 1) * (DRAWS + 1) * definition.workloads.length;
  const request = { draws: DRAWS, ...(designs.length ? { designs } : { top: TOP }) };
  const start = async () => go(`/sweeps/${(await post<Sweep>(`/sweeps/${id}/robustness`, request)).id}`);
  return (
    <section class="card row" aria-label="Test against the guesses">
      <p class="spacer">
        This is a new sweep of up to <b>{plural(jobs, "job")}</b>. It runs {plural(tested, "design")} and the{" "}
        {lowered(study.stock.name)} as they are, and then {DRAWS} times with the model's guessed values drawn at random.
      </p>
      <Action class="primary" act={start}>
        Start the test
      </Action>
      <button onClick={onDecline}>Not now</button>
    </section>
  );
}

export function Doubts({ study, query }: View) {
  const { definition, private: hidden } = study.sweep;
  const designs = pickedDesigns(query);
  const [isOffered, setOffered] = useState(false);
  return (
    <>
      <small class="doubts">
        {study.stock.presets.map(({ name, trust }) => `${trustText(name, trust)} `)}
        {hidden.length === 0 && study.front.length > 0 && hasOneStock(definition) && (
          <button class="link" aria-expanded={isOffered} onClick={() => setOffered(!isOffered)}>
            Test the {designs.length ? "ticked" : "best"} designs against the model's guesses…
          </button>
        )}
      </small>
      {isOffered && <Offer study={study} designs={designs} onDecline={() => setOffered(false)} />}
    </>
  );
}
