// The example studies, each a click from running.
import { startSweep } from "../api/start";
import type { SweepFile } from "../api/types";
import { formLink } from "../form/link";
import { choose, go, useLocation } from "../shell/location";
import { variesWorkload } from "../stock/reference";
import { gpuName, labelOf } from "../text/names";
import { Action } from "../ui/action";

function subject({ workloads, space, gpu = "mi300x" }: SweepFile) {
  const names = new Set(
    workloads.map((each) => (typeof each === "string" ? each : (each.params?.model ?? each.workload))),
  );
  const gpus = Array.isArray(space.gpu) ? space.gpu : [typeof gpu === "string" ? gpu : gpu.base];
  return `${[...names].join(", ")} on ${gpus.map(String).map(gpuName).join(", ")}`;
}

function Example({ file }: { file: SweepFile }) {
  const run = async () => go(`/sweeps/${(await startSweep(file)).id}`);
  return (
    <article class="card example">
      <h3>{file.name}</h3>
      <p class="muted">{subject(file)}</p>
      <div class="tags">
        {Object.keys(file.space).map((axis) => (
          <span class="tag">{labelOf(axis)}</span>
        ))}
      </div>
      <div class="row">
        <Action act={run} label={`Run ${file.name}`}>
          Run
        </Action>
        <a class="button quiet" href={formLink(file)}>
          Edit first
        </a>
      </div>
    </article>
  );
}

/** The baseline marks the stock GPU in the plots. It has no one place where the workload changes too. */
function withBaseline(file: SweepFile): SweepFile {
  return variesWorkload(file) ? file : { baseline: true, ...file };
}

export function Examples({ open }: { open: boolean }) {
  const wasOpened = useLocation().searchParams.has("examples");
  const keep = (isOpen: boolean) => open || choose({ examples: isOpen ? "1" : null });
  return (
    <details open={open || wasOpened} onToggle={(event) => keep(event.currentTarget.open)}>
      <summary>Start from an example study</summary>
      <div class="examples">
        {EXAMPLES.map((file) => (
          <Example file={withBaseline(file)} />
        ))}
      </div>
    </details>
  );
}
