// Words for settings that do not vary in what is shown, beside the stock GPU's own.
import { labelOf, listed, lowered } from "../text/names";
import { setting } from "../text/units";
import type { Field } from "./field";
import type { Study } from "./study";

/** Each preset then has its own stock value of a key, and only one of them is the sweep's stock GPU. */
export const hasOtherGpus = ({ sweep: { definition } }: Study) =>
  definition.space.gpu?.some((name) => name !== definition.gpu.base) ?? false;

/** " (stock)" or " (stock: 4 MiB)". `usual` is left out where it is the value itself. */
function besideStock(study: Study, name: string, usual?: string) {
  if (name.startsWith("param.")) return ` (as set${usual ? `: ${usual}` : ""})`;
  if (name === "gpu" || !hasOtherGpus(study)) return ` (stock${usual ? `: ${usual}` : ""})`;
  const whose = lowered(study.stock.name);
  return usual ? ` (${whose}: ${usual})` : ` (as on the ${whose})`;
}

export function valueText(study: Study, field: Field, value: number) {
  if (Number.isNaN(field.stock)) return field.show(value);
  return (
    field.show(value) + besideStock(study, field.name, value === field.stock ? undefined : field.show(field.stock))
  );
}

/** "Every design has L2 size 8 MiB (stock: 4 MiB).", of `set` and of axes of one value. Empty if all are as on stock. */
export function fixedText(study: Study): string {
  const { config, units } = study.stock;
  const isNoted = (name: string, isStock: boolean) => !isStock || (hasOtherGpus(study) && !name.startsWith("param."));
  const set = Object.entries(study.stock.set)
    .filter(([key, value]) => !study.has(key) && isNoted(key, value === config[key]))
    .map(([key, value]) => {
      const [own, usual] = [value, config[key]].map((each) => setting(each, units.get(key)));
      return `${lowered(labelOf(key))} ${own}${besideStock(study, key, value === config[key] ? undefined : usual)}`;
    });
  const axes = study.settings
    .filter(({ name, levels, stock }) => levels?.length === 1 && isNoted(name, levels[0] === stock))
    .map((field) => `${lowered(field.label)} ${valueText(study, field, field.levels![0]!)}`);
  return set.length + axes.length ? `Every design has ${listed([...set, ...axes])}.` : "";
}
