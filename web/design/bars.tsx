// A section of bars: a row for each part, with a bar for each design, all on one scale.
import { max } from "d3-array";

export interface BarRow {
  name: string;
  help?: string;
  values: number[];
  texts: string[];
}

export function Bars({ title, note, rows }: { title: string; note: string; rows: BarRow[] }) {
  const longest = max(rows, (row) => max(row.values)) || 1;
  return (
    <section class="card stack" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <small>{note}</small>
      </header>
      <dl class="bars">
        {rows.map(({ name, help, values, texts }) => (
          <div title={help}>
            <dt>{name}</dt>
            {values.map((value, i) => (
              <dd>
                <span class="track">
                  <span class={`series-${i + 1}`} style={{ width: `${(100 * (value || 0)) / longest}%` }} />
                </span>
                <span class="number">{texts[i]}</span>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
