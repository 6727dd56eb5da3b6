// One design, or two side by side. The page is a list of sections, each given the same designs.
import type { FunctionComponent } from "preact";
import { isFinished } from "../api/client";
import { useLoadWhile } from "../api/use-load-while";
import { useLocation, useTitle } from "../shell/location";
import { Notice, Pending } from "../ui/notice";
import { DesignViews } from "../why/views";
import { AreaParts, CostParts, MemoryUse, PowerParts, Stalls } from "./breakdowns";
import { Candidates } from "./candidates";
import { Commands } from "./command";
import { Differences } from "./differences";
import { Hazards } from "./hazards";
import { DesignHeader, Named } from "./header";
import { Launches } from "./launches";
import { originIn } from "./link";
import { type Catalog, type Design, loadCatalog, loadDesign, type Origin, type Shown } from "./load";
import { MemoryTraffic } from "./memory";
import { AllMetrics, KeyMetrics } from "./metrics";
import { withNames } from "./naming";
import { Parts } from "./parts";
import { Phases } from "./phases";
import { Trouble } from "./trouble";
import { Trust } from "./trust";
import { verdictOf } from "./verdict";

const SECTIONS: FunctionComponent<Shown>[] = [
  KeyMetrics,
  Hazards,
  Phases,
  Parts,
  Differences,
  Stalls,
  MemoryTraffic,
  MemoryUse,
  PowerParts,
  AreaParts,
  CostParts,
  Launches,
  Candidates,
  AllMetrics,
];

async function loadPage(ids: string[], origin: Origin | undefined, signal: AbortSignal) {
  const catalog = await loadCatalog(signal);
  const designs = await Promise.all(ids.map((id, i) => loadDesign(id, `series-${i + 1}`, origin, signal)));
  return { catalog, designs: withNames(designs) };
}

const useDesigns = (ids: string[], origin?: Origin) =>
  useLoadWhile(
    (signal) => loadPage(ids, origin, signal),
    ({ designs }) => designs.some(({ job }) => !isFinished(job)),
    JSON.stringify([ids, origin]),
  );

function Verdict({ designs: [first, second], isPair, catalog }: Shown) {
  if (!isPair || !first) return null;
  const verdict = second && verdictOf(first, second, catalog);
  return (
    <section class="card verdict" aria-label="Verdict">
      {verdict ? (
        <p>
          <strong>{verdict.claim}</strong>
          {verdict.grounds}
        </p>
      ) : (
        <p>
          Only <Named design={first} /> has a result, so the figures below are its own.
        </p>
      )}
    </section>
  );
}

function Report({ designs, catalog }: { designs: Design[]; catalog: Catalog }) {
  const done = designs.flatMap((design) =>
    design.job.result ? [{ ...design, result: design.job.result, recipe: design.recipe! }] : [],
  );
  const models = [...new Set(done.map(({ result }) => result.model_version))];
  const shown = { designs: done, isPair: designs.length > 1, catalog };
  const overview = (
    <div class="sections">
      {done.length > 0 && SECTIONS.map((Section) => <Section {...shown} />)}
      <Commands designs={designs} />
    </div>
  );
  return (
    <>
      {designs.map((design) => (
        <Trouble design={design} named={shown.isPair} />
      ))}
      <Notice kind="warning">
        {models.length > 1 &&
          `The two are from models ${models.join(" and ")}, which may account for some differences.`}
      </Notice>
      <Verdict {...shown} />
      <Trust designs={done} />
      {!shown.isPair && done[0] ? (
        <DesignViews design={done[0]} catalog={catalog}>
          {overview}
        </DesignViews>
      ) : (
        overview
      )}
    </>
  );
}

/** For the page of a sweep that has just this design. */
export function OnlyDesign({ job }: { job: number }) {
  const { value, error } = useDesigns([`${job}`]);
  return value ? <Report {...value} /> : <Pending error={error} />;
}

export function DesignPage({ id }: { id: string }) {
  const query = useLocation().searchParams;
  const against = query.get("against");
  const { value, error } = useDesigns(against ? [id, against] : [id], originIn(query));
  useTitle(value?.designs.map(({ name }) => name).join(" against "));
  if (!value) return <Pending error={error} />;
  return (
    <>
      <DesignHeader {...value} />
      <Report {...value} />
    </>
  );
}
