// What a design changes from its preset; for two designs, also all in which they differ from each other.
import { gpuName, labelOf } from "../text/names";
import { setting } from "../text/units";
import { Named } from "./header";
import { presetOf, type Shown } from "./load";

export function Differences({ designs, isPair, catalog }: Shown) {
  const [{ recipe, result }, other] = designs as [Shown["designs"][0], Shown["designs"][0]?];
  const preset = presetOf(catalog, recipe.gpu);
  // Keys that followed others. An earlier release's result, which has no chip.arch, may differ by its presets alone.
  const moved = (key: string) =>
    "chip.arch" in result.config && !key.startsWith("mfma.cycles.") && result.config[key] !== preset[key];
  const differs = (key: string) =>
    key in recipe.set || moved(key) || (other && other.result.config[key] !== result.config[key]);
  const params = catalog.params.filter(({ key }) => differs(key));
  if (params.length === 0) return null;
  return (
    <section class={`card stack changes ${other ? "pair" : ""}`} aria-label="Changes">
      <h2>What differs from the {gpuName(recipe.gpu)}</h2>
      <div class="scrolls" tabIndex={0}>
        <table class="list plain">
          <thead>
            <tr>
              <th>Setting</th>
              <th class="number">Preset</th>
              {designs.map((design) => (
                <th class="number">{isPair ? <Named design={design} /> : "This design"}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {params.map(({ key, unit, help }) => (
              <tr title={help}>
                <td>
                  {labelOf(key) !== key && <div>{labelOf(key)}</div>} <code class="muted">{key}</code>
                </td>
                <td class="number muted">{setting(preset[key], unit)}</td>
                {designs.map(({ result: { config } }) => (
                  <td class={`number ${config[key] === preset[key] ? "muted" : "strong"}`}>
                    {setting(config[key], unit)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
