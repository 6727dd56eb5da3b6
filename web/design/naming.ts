// What a page calls its designs. Two never share a name.
import type { Design } from "./load";
import { nameAsStock } from "./stock";
import { workloadName } from "./subject";

function plainName(design: Design, all: Design[]) {
  const { row, job } = design;
  return row && row.design >= 0 ? `Design ${row.design}` : (nameAsStock(design, all) ?? `Job ${job.id}`);
}

/** The first of these that tells two apart follows their names. */
const QUALIFIERS = [
  ({ sweep }: Design) => sweep && `of sweep ${sweep.id}`,
  (design: Design) => `on ${workloadName(design)}`,
  ({ recipe }: Design) => recipe && `in ${recipe.mode} mode`,
  ({ job }: Design) => `(job ${job.id})`,
];

export function withNames(designs: Design[]): Design[] {
  const names = designs.map((design) => plainName(design, designs));
  const tellsApart = (texts: (string | undefined)[]) => texts.every(Boolean) && texts[0] !== texts[1];
  const qualifier = names[0] === names[1] ? QUALIFIERS.find((each) => tellsApart(designs.map(each))) : undefined;
  return designs.map((design, i) => ({ ...design, name: qualifier ? `${names[i]} ${qualifier(design)}` : names[i]! }));
}
