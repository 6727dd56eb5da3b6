// How far to trust a number: the server's own model against measurements of real GPUs, all together or by GPU.
import { useState } from "preact/hooks";
import type { Accuracy } from "../api/types";
import { useLoadWhile } from "../api/use-load-while";
import { PlotCard } from "../plot/card";
import { ImageSubject } from "../plot/image";
import { choose, useLocation, useTitle } from "../shell/location";
import { trustText } from "../stock/trust";
import { gpuName } from "../text/names";
import { plural } from "../text/numbers";
import { Select } from "../ui/choice";
import { Notice, Pending } from "../ui/notice";
import { casesIn, groupsIn, isPending, loadComparisons, type Scope } from "./figures";
import { Headline } from "./headline";
import { drawParity } from "./parity";
import { anyUnderWay, Running } from "./running";
import { Areas, ByGpu, ByGroup, ByProgram } from "./tables";

const gpusName = (gpu?: string) => (gpu ? gpuName(gpu) : "All GPUs");

function Sources({ sources }: Pick<Accuracy, "sources">) {
  return (
    <details class="card">
      <summary>Who measured them</summary>
      <ul class="sources">
        {Object.values(sources).map(({ authors, where }) => (
          <li>
            {authors} <span class="muted">{where}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

function Plots(scope: Scope) {
  const { comparison, gpu } = scope;
  const { model_version: model, mode } = comparison;
  const subject = { lines: [`${gpusName(gpu)}, on model ${model} in ${mode} mode`], file: `${model} ${gpusName(gpu)}` };
  return (
    <ImageSubject.Provider value={subject}>
      <div class="plots even">
        {groupsIn(scope).map((group) => {
          const drawn = group.cases.filter(({ simulated }) => simulated !== undefined).length;
          const left = group.cases.length - drawn;
          return (
            drawn > 0 && (
              <PlotCard
                key={group.name}
                id={`accuracy-${group.name}`}
                title={group.title}
                summary={`${group.title}: simulated against measured`}
                note={`Each dot is a case. On the diagonal, the two are equal.${left ? ` Left out, with no figure: ${plural(left, "case")}.` : ""}`}
                draw={drawParity(group, comparison)}
              />
            )
          );
        })}
      </div>
    </ImageSubject.Provider>
  );
}

export function AccuracyPage() {
  useTitle("Accuracy");
  const query = useLocation().searchParams;
  const builtIn = query.get("stored") !== "0";
  const asked = new URLSearchParams({ stored: `${Number(builtIn)}`, match: query.get("gpu") ?? "" }).toString();
  const [changes, setChanges] = useState(0);
  const onChange = () => setChanges((before) => before + 1);
  const { value, error } = useLoadWhile(
    (signal) => loadComparisons(asked, signal),
    ({ own }) => anyUnderWay(casesIn({ comparison: own })),
    asked,
    changes,
  );
  if (value?.query !== asked) return <Pending error={error} />;
  const { own, earlier, presets } = value;
  const preset = presets.find(({ name }) => name === query.get("gpu"));
  if (query.get("gpu") && !preset) return <Pending error={`There is no GPU named ${query.get("gpu")}`} />;
  const comparison = earlier?.model_version === query.get("model") ? earlier : own;
  const scope = { comparison, gpu: preset?.name };
  const link = (shown: Accuracy, gpu = scope.gpu) =>
    `/accuracy?${new URLSearchParams({ ...(gpu && { gpu }), ...(!builtIn && { stored: "0" }), ...(shown !== own && { model: shown.model_version }) }).toString()}`;
  return (
    <>
      <div class="page-head">
        <div>
          <h1>Accuracy</h1>
          <p class="muted">
            Model <code>{comparison.model_version}</code>
            {comparison === own && ", which this server runs,"} against published measurements of real GPUs, in{" "}
            {comparison.mode} mode.{" "}
            {comparison === own && earlier && casesIn(scope).some(isPending) && (
              <a href={link(earlier)}>See an earlier model's figures.</a>
            )}
            {!earlier && builtIn && <a href="/accuracy?stored=0">Repeat it on this server's workers.</a>}
          </p>
        </div>
        <Select
          label="GPU"
          value={scope.gpu ?? ""}
          options={["", ...presets.map(({ name }) => name)].map((gpu) => ({ value: gpu, text: gpusName(gpu) }))}
          onChange={(gpu) => choose({ gpu: gpu || null })}
        />
      </div>
      {comparison === own ? (
        <Running cases={casesIn(scope)} onChange={onChange} />
      ) : (
        <Notice kind="warning">
          These figures are not this server's. They were stored for an earlier model, and it runs{" "}
          <code>{own.model_version}</code>. <a href={link(own)}>See its own figures.</a>
        </Notice>
      )}
      <Headline {...scope} />
      <small>
        These cover the programs that come with mfmasim. The manual's <code>docs/accuracy.md</code> also counts other
        people's, so its figures differ.
      </small>
      {preset ? (
        <p class="muted">{trustText(preset.name, preset.trust)}</p>
      ) : (
        <ByGpu {...scope} presets={presets} linkTo={(gpu) => link(comparison, gpu)} />
      )}
      <ByGroup {...scope} onChange={onChange} />
      <Areas {...scope} />
      <Plots {...scope} />
      {!preset && <ByProgram programs={comparison.programs} />}
      <Sources sources={comparison.sources} />
    </>
  );
}
