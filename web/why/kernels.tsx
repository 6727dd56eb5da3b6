// What the listing and the timeline share: the choice of a kernel, links to each other, and the colours of stalls.
import type { Instruction, ProfiledInstruction } from "../api/types";
import { choose, useLocation } from "../shell/location";
import { Select } from "../ui/choice";

/** Names of the theme's colours. */
const STALL_COLOURS = new Map(
  Object.entries({
    issuing: "series-3",
    mfma: "series-1",
    valu: "series-5",
    lds: "series-6",
    vmem: "series-4",
    smem: "series-2",
    barrier: "front",
    nop: "text",
    fetch: "muted",
    arbitration: "faint",
  }),
);

export const WAITS = [...STALL_COLOURS.keys()].slice(1);

export const stallColour = (stall: string) => STALL_COLOURS.get(stall) ?? "faint";

export const addressOf = ({ address }: Pick<Instruction, "address">) => `0x${address.toString(16)}`;
export const mnemonicOf = ({ text }: Instruction) => text.split(" ", 1)[0]!;
export const sourceOf = ({ file, line }: ProfiledInstruction) => (file ? `${file.split("/").at(-1)}:${line}` : "");

/** Another view of the same design and kernel, without this one's own choices. */
export function viewLink({ pathname, searchParams }: URL, choices: Record<string, string | undefined>) {
  const kept = ["workload", "mode", "kernel"].map((key) => [key, searchParams.get(key)] as const);
  const query = Object.entries({ ...Object.fromEntries(kept), ...choices }).filter(([, value]) => value);
  return `${pathname}${query.length ? "?" : ""}${new URLSearchParams(query as string[][]).toString()}`;
}

/** The kernel that the URL names, or the first, and the menu that changes it. */
export function useKernel<Kernel extends { kernel: string }>(kernels: Kernel[], text: (kernel: Kernel) => string) {
  const wanted = useLocation().searchParams.get("kernel");
  const chosen = kernels.find(({ kernel }) => kernel === wanted) ?? kernels[0];
  const menu =
    kernels.length > 1 ? (
      <Select
        class="inline kernels"
        label="Kernel"
        value={chosen!.kernel}
        options={kernels.map((each) => ({ value: each.kernel, text: text(each) }))}
        onChange={(kernel) => choose({ kernel, at: null, cycles: null })}
      />
    ) : (
      <code>{chosen?.kernel}</code>
    );
  return [chosen, menu] as const;
}
