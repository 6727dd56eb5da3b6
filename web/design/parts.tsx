// The parts of a workload that has them. Each is a workload of its own, which can be run and examined alone.
import { max, sort } from "d3-array";
import { submitJob } from "../api/client";
import type { Part } from "../api/types";
import { go } from "../shell/location";
import { partName } from "../text/names";
import { inUnit, quantity, unitFor } from "../text/units";
import { Action } from "../ui/action";
import { Named } from "./header";
import { type Done, requestOf, type Shown } from "./load";
import { paramsText } from "./subject";

async function runAlone(design: Done, { workload, params }: Part, view?: string) {
  const { id } = await submitJob({ ...requestOf(design), workload: workload!, params });
  go(`/jobs/${id}${view ? `?view=${view}` : ""}`);
}

/** By phase, and in each the longest first. Two designs' rows for one part lie together. */
function rowsOf(designs: Done[]) {
  const rows = designs.flatMap((design) => (design.result.parts ?? []).map((part) => ({ design, part })));
  const first = (isLike: (other: Part) => boolean) => rows.findIndex(({ part }) => isLike(part));
  const place = (part: Part) => first(({ phase, name }) => phase === part.phase && name === part.name);
  return sort(
    rows,
    ({ part }) => first(({ phase }) => phase === part.phase),
    ({ part }) => -rows[place(part)]!.part.time_us,
    ({ part }) => place(part),
  );
}

/** `view` is the one at which a part's page opens. */
export function Parts({ designs, isPair, view }: Pick<Shown, "designs" | "isPair"> & { view?: string }) {
  const rows = rowsOf(designs);
  if (rows.length === 0) return null;
  const unit = unitFor(
    "us",
    max(rows, ({ part }) => part.time_us)!,
  );
  return (
    <section class="card stack whole" aria-label="Parts">
      <header>
        <h2>Parts</h2>
        <small>
          The listing, timeline and rooflines are of one part: run it alone to see them. It then starts with empty
          caches and finds its own clock, so its time may differ from that here.
        </small>
      </header>
      <div class="scrolls-across">
        <table class="list plain parts">
          <thead>
            <tr>
              <th>Part</th>
              <th>Phase and kind</th>
              <th class="number">Runs</th>
              <th class="number">Each</th>
              <th class="number">
                Time <small>{unit.name}</small>
              </th>
              <th>Bottleneck</th>
              <th />
            </tr>
          </thead>
          <tbody>
            {rows.map(({ design, part }) => (
              <tr key={`${design.series} ${part.phase} ${part.name}`}>
                <td class="kernel" title={part.params && paramsText(part.params)}>
                  <code>{part.name}</code> <small>{part.workload}</small>
                  {isPair && (
                    <div>
                      <Named design={design} />
                    </div>
                  )}
                </td>
                <td>
                  {part.phase}, {part.kind}
                </td>
                <td class="number">{quantity(part.times, "")}</td>
                <td class="number">{quantity(part.each_us, "us")}</td>
                <td class="number strong">{inUnit(part.time_us, unit)}</td>
                <td>{partName(part.bottleneck)}</td>
                <td class="number">
                  {part.workload && !design.job.private && (
                    <Action
                      class="quiet"
                      label={`Run alone: ${part.name} of ${part.phase}${isPair ? `, ${design.name}` : ""}`}
                      act={() => runAlone(design, part, view)}
                    >
                      Run alone
                    </Action>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
