// The head of a design's page: which design it is, and the ways to another.
import { runJobs } from "../api/client";
import type { JobRequest } from "../api/types";
import { asLeft, go, useLocation } from "../shell/location";
import { Action } from "../ui/action";
import { designLink } from "./link";
import type { Catalog, Design } from "./load";
import { differsFromStock, stockRequest } from "./stock";
import { changesOf, subjectOf, sweptParams } from "./subject";

const CHANGES_MAX = 5;

export function Named({ design }: { design: Design }) {
  return <span class={`named ${design.series}`}>{design.name}</span>;
}

/** Runs a job, which the store may answer at once, and goes to the pair that it makes, unless the user has left. */
export async function openComparison(wanted: JobRequest, pair: (id: number) => [number, number]) {
  const from = location.pathname;
  const [job] = await runJobs([wanted]);
  if (location.pathname === from) go(designLink(...pair(job!.id)));
}

const compareWithStock = (design: Design) => openComparison(stockRequest(design), (id) => [design.job.id, id]);

function OneDesignActions({ design }: { design: Design }) {
  const { job, siblings } = design;
  const view = useLocation().searchParams.get("view");
  const hasBothModes = new Set(siblings.flatMap(({ mode }) => mode ?? [])).size > 1;
  return (
    <>
      {siblings.length > 1 && (
        <nav class="segments" aria-label="Workloads">
          {siblings.map((row) => (
            <a
              href={`/jobs/${row.job}${view ? `?view=${encodeURIComponent(view)}` : ""}`}
              aria-current={row.job === job.id ? "page" : undefined}
            >
              {row.workload} {row.state === "failed" ? "(failed)" : hasBothModes && row.mode}
            </a>
          ))}
        </nav>
      )}
      {job.result && !job.private && differsFromStock(design) && (
        <Action act={() => compareWithStock(design)} busyText="Simulating the stock GPU…">
          Compare with stock
        </Action>
      )}
    </>
  );
}

/** So that every view says which design this is. The overview lists them all. */
function Changes({ design, catalog }: { design: Design; catalog: Catalog }) {
  const changed = [...sweptParams(design), ...changesOf(design.recipe, catalog)];
  return (
    <span class="tags">
      {changed.slice(0, CHANGES_MAX).map(({ label, value }) => (
        <span class="tag">
          {label} <b>{value}</b>
        </span>
      ))}
      {changed.length > CHANGES_MAX && <span class="tag">and {changed.length - CHANGES_MAX} more</span>}
    </span>
  );
}

export function DesignHeader({ designs, catalog }: { designs: Design[]; catalog: Catalog }) {
  const [first, second] = designs as [Design, Design?];
  const sweep = first.sweep ?? second?.sweep;
  const isAlike = !second || subjectOf(first) === subjectOf(second);
  const own = (design: Design) => (
    <a href={designLink(design.job.id)}>
      <Named design={design} />
    </a>
  );
  return (
    <div class="page-head">
      <div>
        {sweep && (
          <a class="crumb" href={asLeft(`/sweeps/${sweep.id}`)}>
            ← {sweep.name}
          </a>
        )}
        {second ? (
          <h1>
            {own(first)} <span class="muted">against</span> {own(second)}
          </h1>
        ) : (
          <div class="row">
            <h1>{first.name}</h1>
            <Changes design={first} catalog={catalog} />
          </div>
        )}
        {isAlike ? (
          <p class="muted">{subjectOf(first)}</p>
        ) : (
          designs.map((design) => (
            <p class="muted">
              <Named design={design} />: {subjectOf(design)}
            </p>
          ))
        )}
      </div>
      <div class="row">
        {second ? (
          <a class="button" href={designLink(second.job.id, first.job.id)}>
            Swap
          </a>
        ) : (
          <OneDesignActions design={first} />
        )}
      </div>
    </div>
  );
}
