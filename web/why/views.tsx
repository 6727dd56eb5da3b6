// The views of one design, as tabs. All but the overview say why it takes its time, and each of those is a job.
import type { ComponentChildren } from "preact";
import type { Catalog, Done } from "../design/load";
import { Parts } from "../design/parts";
import { imageSubject } from "../design/subject";
import { ImageSubject } from "../plot/image";
import { choose, useLocation } from "../shell/location";
import { Segments } from "../ui/choice";
import { Empty } from "../ui/notice";
import { Analysis } from "./analysis";
import { viewLink } from "./kernels";
import { Listing } from "./listing";
import { Rooflines } from "./roofline";
import { Sensitivity } from "./sensitivity";
import { Timeline } from "./timeline";

/** Of a workload of parts, only those that are `isOfWhole` can be had. The others are of a part. */
const VIEWS = [
  {
    id: "listing",
    title: "Listing",
    show: (design: Done) => (
      <Analysis design={design} name="profile" work="Profiling each instruction">
        {(profile, result) => <Listing result={result} {...profile} />}
      </Analysis>
    ),
  },
  {
    id: "timeline",
    title: "Timeline",
    show: (design: Done) => (
      <Analysis design={design} name="timeline" work="Recording one CU">
        {(timeline) => <Timeline {...timeline} />}
      </Analysis>
    ),
  },
  {
    id: "sensitivity",
    title: "Sensitivity",
    isOfWhole: true,
    show: (design: Done) => (
      <Analysis design={design} name="sensitivity" work="Running it again with each resource improved">
        {(sensitivity, result, job) => <Sensitivity {...{ design, result, job, sensitivity }} />}
      </Analysis>
    ),
  },
  {
    id: "rooflines",
    title: "Rooflines",
    show: (design: Done) => (
      <Analysis design={design} name="roofline" work="Counting operations and bytes">
        {(roofline, result) => <Rooflines result={result} {...roofline} />}
      </Analysis>
    ),
  },
];

function shownIn({ id, isOfWhole, show }: (typeof VIEWS)[number], design: Done) {
  const { parts, launches } = design.result;
  if (parts && !isOfWhole) return <Parts designs={[design]} isPair={false} view={id} />;
  return launches.length || isOfWhole ? show(design) : <Empty title="This workload launches no kernel" />;
}

const MODES = [
  { value: "fast", text: "Fast mode" },
  { value: "exact", text: "Exact mode" },
];

interface Props {
  design: Done;
  catalog: Catalog;
  /** The overview. */
  children: ComponentChildren;
}

export function DesignViews({ design, catalog, children }: Props) {
  const url = useLocation();
  const view = VIEWS.find(({ id }) => id === url.searchParams.get("view"));
  const mode = url.searchParams.get("mode") === "exact" ? "exact" : design.recipe.mode;
  const inMode = { ...design, recipe: { ...design.recipe, mode } };
  if (design.job.private)
    return (
      <div class="stack">
        <p class="muted">
          The code and data are private, so this page has only figures. The listing, timeline and other analyses are
          here once their owner runs <code>mfmasim share</code>.
        </p>
        {children}
      </div>
    );
  const tab = (id: string | undefined, title: string) => (
    <a href={viewLink(url, { view: id })} aria-current={id === view?.id ? "page" : undefined}>
      {title}
    </a>
  );
  return (
    <>
      <div class="tabs">
        <nav aria-label="Views">
          {tab(undefined, "Overview")}
          {VIEWS.map(({ id, title }) => tab(id, title))}
        </nav>
        {view && design.recipe.mode === "fast" && (
          <Segments
            label="Mode"
            value={mode}
            options={MODES}
            onChange={(to) => choose({ mode: to === "exact" ? to : null, cycles: null })}
          />
        )}
      </div>
      {view ? (
        <div class="stack" key={`${design.job.id} ${view.id} ${mode}`}>
          <ImageSubject.Provider value={imageSubject(inMode, catalog)}>{shownIn(view, inMode)}</ImageSubject.Provider>
        </div>
      ) : (
        children
      )}
    </>
  );
}
