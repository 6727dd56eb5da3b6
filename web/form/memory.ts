// What the form starts with. The tab remembers the last that was typed, word for word, until that sweep is started.
import type { SweepFile } from "../api/types";
import { type Draft, fromFile } from "./draft";
import { toFile } from "./file";
import type { Catalog } from "./keys";
import { formLink, linkedText } from "./link";

const DRAFT_KEY = "mfmasim-draft";

export const FIRST_WORKLOAD = "gemm";
export const FIRST_FILE: SweepFile = {
  workloads: [FIRST_WORKLOAD],
  space: { "mfma.cores_per_cu": [2, 4, 8] },
  baseline: true,
};

/** Whether its axes are still those that the form starts with. */
export const hasFirstAxes = ({ axes }: Draft) =>
  JSON.stringify(axes) === JSON.stringify(fromFile(FIRST_FILE, () => undefined).axes);

export const rememberDraft = (draft: Draft) => sessionStorage.setItem(DRAFT_KEY, JSON.stringify(draft));
export const forgetDraft = () => sessionStorage.removeItem(DRAFT_KEY);

/** Undefined for what does not fill in a form, such as a link that was cut short or edited. */
function ifSound(make: () => Draft, catalog: Catalog) {
  try {
    const draft = make();
    return { draft, link: formLink(toFile(draft, catalog).file) };
  } catch {
    return undefined;
  }
}

/** The address has the latest edits, even of a clone. */
export function firstDraft(catalog: Catalog, cloned: SweepFile | undefined): Draft {
  const units = catalog.workloads.flatMap((each) =>
    Object.entries(each.params).map(([name, { unit }]) => ({ key: `param.${name}`, unit })),
  );
  const unitOf = (name: string) => [...catalog.params, ...units].find(({ key }) => key === name)?.unit;
  const text = linkedText() ?? JSON.stringify(cloned);
  const typed = ifSound(() => JSON.parse(sessionStorage.getItem(DRAFT_KEY)!) as Draft, catalog);
  if (typed && (!text || location.href.endsWith(new URL(typed.link, location.href).hash))) return typed.draft;
  const wanted = ifSound(() => fromFile(JSON.parse(text) as SweepFile, unitOf), catalog);
  return wanted?.draft ?? fromFile(FIRST_FILE, unitOf);
}
