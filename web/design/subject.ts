// A design in words: what it runs, and on what.
import type { Settings } from "../api/types";
import type { Subject } from "../plot/image";
import { gpuName, labelOf } from "../text/names";
import { setting } from "../text/units";
import { bestKeys, type Catalog, type Design, type Recipe } from "./load";

export const workloadName = ({ label, recipe }: Design) => label ?? recipe?.workload ?? "";

export const paramsText = (params: Settings, best: string[] = []) =>
  Object.entries(params)
    .map(([name, value]) => `${name} ${value}${best.includes(name) ? " as the best" : ""}`)
    .join(", ");

/** "gemm (m 512, tile 64x64 as the best) on MI300X · fast mode" */
export function subjectOf(design: Design) {
  const { recipe } = design;
  if (!recipe) return "";
  const params = paramsText(recipe.params, bestKeys(design));
  return `${workloadName(design)}${params && ` (${params})`} on ${gpuName(recipe.gpu)} · ${recipe.mode} mode`;
}

export const changesOf = (recipe: Recipe | undefined, catalog: Catalog) =>
  catalog.params
    .filter(({ key }) => recipe && key in recipe.set)
    .map(({ key, unit }) => ({ label: labelOf(key), value: setting(recipe!.set[key], unit) }));

/** The parameters that its sweep varies. */
export const sweptParams = ({ sweep, recipe }: Design) =>
  Object.entries(recipe?.params ?? {})
    .filter(([name]) => sweep && `param.${name}` in sweep.definition.space)
    .map(([name, value]) => ({
      label: name,
      value: setting(value, sweep!.columns.find((each) => each.name === `param.${name}`)?.unit),
    }));

/** For the images of its plots. */
export function imageSubject(design: Design, catalog: Catalog): Subject {
  const { job, name, sweep, recipe } = design;
  const changes = changesOf(recipe, catalog).map(({ label, value }) => `${label} ${value}`);
  const place = sweep ? `${name} of sweep ${sweep.id}, ${sweep.name}` : name;
  return {
    lines: [
      place === `Job ${job.id}` ? place : `Job ${job.id}: ${place}`,
      subjectOf(design),
      ...(changes.length ? [`With ${changes.join(", ")}`] : []),
    ],
    file: `job ${job.id} ${workloadName(design)} ${recipe?.mode}`,
  };
}
