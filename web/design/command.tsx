// The command that repeats a design.
import { quoted } from "../text/shell";
import { Code } from "../ui/code";
import { Named } from "./header";
import type { Design, Recipe } from "./load";

function command({ workload, gpu, set, params, mode }: Recipe, { isBuiltIn, implied }: Design) {
  const given = Object.entries(params).filter(([key]) => !implied.includes(key));
  const options = (flag: string, settings: object) =>
    Object.entries(settings).flatMap(([key, value]) => [flag, `${key}=${value}`]);
  const words = [
    isBuiltIn ? workload.replace(/^validate:(.*)/, "validate/workloads/$1.json") : `./${workload}.json`,
    "--gpu",
    gpu,
    ...options("--set", set),
    ...options("--param", Object.fromEntries(given)),
  ];
  return `mfmasim run ${words.map(quoted).join(" ")} --mode ${mode}`;
}

export function Commands({ designs }: { designs: Design[] }) {
  if (!designs.some(({ recipe, job }) => recipe && !job.private)) return null;
  const versions = new Set(
    designs.flatMap(({ job, sweep }) => job.result?.model_version ?? sweep?.model_version ?? []),
  );
  return (
    <section class="card stack whole" aria-label="Repeat it">
      <header>
        <h2>Repeat it</h2>
        <small>
          Model {[...versions].join(" and ")}.{" "}
          {designs.some(({ isBuiltIn }) => !isBuiltIn) &&
            "The workload was uploaded, so give the path of your own file."}
        </small>
      </header>
      {designs.map(
        (design) =>
          design.recipe &&
          !design.job.private && (
            <>
              {designs.length > 1 && <Named design={design} />}
              <Code label={`Command for ${design.name}`} text={command(design.recipe, design)} />
            </>
          ),
      )}
    </section>
  );
}
