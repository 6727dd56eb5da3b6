// The plots that a sweep has, with the one that suits its shape first.
import type { Analysis } from "../api/types";
import { HeatMapCard } from "./heat-map";
import { ImportanceCard } from "./importance";
import { LinesCard } from "./lines";
import { ParallelCard } from "./parallel";
import { ScatterCard, ServingCard } from "./scatter";
import { SearchCard } from "./search";
import { servingOf } from "./serving";
import type { Study } from "./study";
import type { View } from "./view";

const LINES_FIRST_MAX = 6;

function order({ axes, sweep }: Study) {
  const sampled = sweep.definition.sampler !== "grid";
  if (axes.length === 1) return sampled ? (["lines", "scatter", "search"] as const) : (["lines", "scatter"] as const);
  if (sampled) return ["scatter", "importance", "parallel", "search", "lines", "heatMap"] as const;
  if (axes.length > 3) return ["scatter", "importance", "parallel", "lines", "heatMap"] as const;
  if (axes.length === 2 && axes.every((axis) => axis.levels!.length > LINES_FIRST_MAX))
    return ["heatMap", "importance", "lines", "scatter", "parallel"] as const;
  return ["lines", "importance", "scatter", "heatMap", "parallel"] as const;
}

export function Plots({ analysis, ...view }: View & { analysis: Analysis }) {
  const cards = {
    lines: LinesCard,
    heatMap: HeatMapCard,
    scatter: ScatterCard,
    parallel: ParallelCard,
    importance: ImportanceCard,
    search: SearchCard,
  };
  return (
    <div class="plots">
      {servingOf(view.study) && <ServingCard key="serving" {...view} />}
      {order(view.study).map((name) => {
        const Card = cards[name];
        return <Card key={name} analysis={analysis} {...view} />;
      })}
    </div>
  );
}
