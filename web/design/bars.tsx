// A section of bars: a row for each part, with a bar for each design, all on one scale.
import { max } from "d3-array";
import type { Design } from "./load";

export interface BarRow {
  name: string;
  values: number[];
  texts: string[];
  remarks?: string[];
}

interface Props {
  title: string;
  note: string;
  designs: Design[];
  rows: BarRow[];
}

export function Bars({ title, note, designs, rows }: Props) {
  if (rows.length === 0) return null;
  const longest = max(rows, (row) => max(row.values)) || 1;
  return (
    <section class="card stack" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <small>{note}</small>
      </header>
      <dl class="bars">
        {rows.map(({ name, values, texts, remarks }) => (
          <div>
            <dt>{name}</dt>
            {values.map((value, i) => (
              <dd>
                <span class="track">
                  <span class={designs[i]!.series} style={{ width: `${(100 * (value || 0)) / longest}%` }} />
                </span>
                <span class="number">{texts[i]}</span>
                {remarks && <small>{remarks[i]}</small>}
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
