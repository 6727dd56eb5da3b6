// A kernel's instructions with the time spent on each. It opens at the guilty one.
import { range, sort, sum } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Profile, ProfiledKernel, Result } from "../api/types";
import { useLocation, useRestlessChoice } from "../shell/location";
import { lowered, partName } from "../text/names";
import { percent, plural, rounded } from "../text/numbers";
import { Empty } from "../ui/notice";
import { Find } from "./find";
import { KernelHazards } from "./hazards";
import { Focus, type Reading, InstructionLink, shareText, Swatch } from "./instruction";
import { addressOf, useKernel, viewLink, WAITS } from "./kernels";
import { ListingRows } from "./listing-rows";

const HOTTEST_SHOWN = 6;
const BUSIEST_SHOWN = 4;

function Facts({ kernel }: { kernel: ProfiledKernel }) {
  const { achieved_waves_per_simd: achieved, grid_waves_per_simd: supplied, vgprs, vgprs_used } = kernel;
  const busiest = sort(Object.entries(kernel.busy), ([, share]) => -share).slice(0, BUSIEST_SHOWN);
  return (
    <div class="tags">
      {busiest.map(([resource, share]) => (
        <span class="tag">
          {partName(resource)} <b>{percent(share)}</b> {resource === "launch" ? "of the time" : "busy"}
        </span>
      ))}
      {achieved !== undefined && (
        <span class="tag">
          <b>{rounded(achieved)}</b> wavefronts a SIMD achieved; the grid supplies <b>{rounded(supplied!)}</b>
        </span>
      )}
      <span class="tag">
        Room for <b>{plural(kernel.waves_per_simd, "wavefront")}</b> a SIMD, limited by{" "}
        {kernel.occupancy_limit.replace("lds", "LDS")}
      </span>
      {vgprs_used !== vgprs && (
        <span class="tag">
          Vector registers: <b>{vgprs_used}</b> used, <b>{vgprs}</b> allocated
        </span>
      )}
    </div>
  );
}

function Hottest({ hottest, ...reading }: Reading & { hottest: number[] }) {
  const { kernel } = reading;
  return (
    <section class="card stack" aria-label="Most time">
      <h2>Most time</h2>
      <dl class="pairs">
        {hottest.slice(0, HOTTEST_SHOWN).map((index) => (
          <div>
            <dt>
              <InstructionLink {...reading} index={index} />
            </dt>
            <dd>{shareText(kernel, kernel.instructions[index]!.cycles)}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function KernelListing({ kernel, hazards }: Pick<Reading, "kernel" | "hazards">) {
  const { instructions } = kernel;
  const [at, setAt] = useRestlessChoice("at");
  const hottest = useMemo(() => sort(range(instructions.length), (i) => -instructions[i]!.cycles), [kernel]);
  const stalls = useMemo(() => WAITS.filter((stall) => instructions.some((each) => each.stalls[stall])), [kernel]);
  const wanted = at ? instructions.findIndex(({ address }) => address === Number(at)) : -1;
  const reading: Reading = {
    kernel,
    hazards,
    focus: wanted >= 0 ? wanted : (kernel.guilty ?? hottest[0]!),
    look: (index) => instructions[index] && setAt(addressOf(instructions[index])),
  };
  return (
    <div class="with-side listing-page">
      <section class="card flush listing" aria-label="Listing">
        <Find {...reading} />
        <ListingRows {...reading} hottest={hottest} />
        <footer>
          <Swatch stall="issuing" />
          {stalls.length > 0 && <b>Waiting for</b>}
          {stalls.map((stall) => (
            <Swatch stall={stall} />
          ))}
        </footer>
      </section>
      <div class="stack">
        <Focus {...reading} />
        <KernelHazards {...reading} />
        <Hottest {...reading} hottest={hottest} />
      </div>
    </div>
  );
}

export function Listing({ kernels, result }: Profile & { result: Result }) {
  const url = useLocation();
  const cycles = sum(kernels, (each) => each.cycles);
  const [kernel, menu] = useKernel(
    kernels,
    (each) => `${each.kernel} (${percent(each.cycles / cycles)} of the cycles)`,
  );
  if (!kernel) return <Empty title="No kernel ran" />;
  const hazards = (result.hazards ?? []).filter((each) => each.kernel === kernel.kernel) as Reading["hazards"];
  return (
    <>
      <section class="card stack diagnosis" aria-label="Diagnosis">
        <header class="row">
          <h2>Bottleneck: {lowered(partName(kernel.bottleneck))}</h2>
          <span class="muted">in</span> {menu}
        </header>
        <p>{kernel.diagnosis}</p>
        <Facts kernel={kernel} />
        <small>
          {kernel.bottleneck !== result.bottleneck &&
            `For the workload as a whole, the bottleneck is ${lowered(partName(result.bottleneck))}. `}
          What limits a run need not be what gains most when it is improved.{" "}
          <a href={viewLink(url, { view: "sensitivity" })}>Sensitivity tries each change</a>, and says where the two
          differ.
        </small>
      </section>
      <KernelListing key={kernel.kernel} kernel={kernel} hazards={hazards} />
    </>
  );
}
