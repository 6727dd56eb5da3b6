// Fills a sweep with made-up results, by answering its leases in a worker's place. The figures are test data: they come
// from the formula below, which only has to vary with the axes, and say nothing about any GPU.

const evenly = (min, step, count) => Array.from({ length: count }, (_, i) => min + i * step);

/** A grid of `count` values, at most 10, on each of so many axes. */
export function madeUpSweep(axes, count) {
  const space = {
    "chip.cus_per_xcd": evenly(20, 4, count),
    "chip.clock_mhz": evenly(1200, 150, count),
    "hbm.gb_per_s": evenly(2000, 800, count),
    "mfma.scale": evenly(0.5, 0.25, count),
    "l2.size": evenly(2 ** 20, 2 ** 20, count),
  };
  return {
    name: `Test data, ${(count ** axes).toLocaleString("en")} made-up results`,
    workloads: [{ workload: "mfma-latency", params: { count: 16 } }],
    space: Object.fromEntries(Object.entries(space).slice(0, axes)),
    baseline: true,
  };
}

export function madeUpFigures(set) {
  const { "chip.cus_per_xcd": cus = 38, "chip.clock_mhz": clock = 2100, "hbm.gb_per_s": hbm = 5300 } = set;
  const { "mfma.scale": scale = 1, "l2.size": l2 = 2 ** 22 } = set;
  const hits = l2 / (l2 + 2 ** 21);
  const [compute, memory] = [(1e7 * scale) / (cus * clock), (1.5e6 * (1 - hits)) / hbm];
  const time_us = Math.hypot(compute, memory);
  const power_w = 150 + cus * 9 * (clock / 2100) ** 2.5 * (compute / time_us / scale) ** 0.5 + hbm / 40;
  const area_mm2 = 1000 + cus * (14 + 6 / scale) + l2 / 1e5 + hbm / 32;
  const main = { time_us, power_w, area_mm2, energy_j: (time_us * power_w) / 1e6, clock_mhz: clock };
  const rates = { tflops: 7e4 / time_us, hbm_gb_per_s: (hbm * memory) / time_us };
  return {
    metrics: { ...main, ...rates, mfma_utilization: compute / time_us, l2_hit_rate: hits },
    bottleneck: compute > memory ? "mfma" : "hbm",
  };
}

/** The server must have no workers, and nothing else queued. A result names its input's hash, which the store knows. */
export async function fillWithMadeUp(server, file, figuresOf = madeUpFigures) {
  const sweep = await server.api("/sweeps", file);
  const { id, model_version, jobs } = sweep;
  const blank = { format: 1, model_version, config: {}, gpu: "mi300x", workload: "mfma-latency" };
  const rest = { params: {}, stalls: {}, launches: [], outputs: {}, verified: null, warnings: [] };
  const report = ({ token, job }, input_hash) => {
    const figures = { mode: job.mode ?? "fast", ...figuresOf({ ...job.gpu?.set, ...job.set }, job) };
    return { token, outcome: "done", text: JSON.stringify({ ...blank, ...rest, input_hash, ...figures }) };
  };
  for (let left = jobs; left > 0;) {
    const claim = () => server.api("/leases", { worker: "made-up", model_version, count: 256 });
    const items = (await Promise.all(Array.from({ length: 8 }, claim))).flatMap((grant) => grant.items);
    const hashes = new Map(await server.sql("SELECT token, input_hash FROM leases JOIN runs ON runs.id = run"));
    const reports = items.map((lease) => report(lease, hashes.get(lease.token)));
    while (reports.length) await server.api("/leases/report", { items: reports.splice(0, 256) });
    left = (await server.api(`/sweeps/${id}`)).counts.queued;
  }
  await server.api("/leases/release", { worker: "made-up" });
  return server.finishedSweep(sweep);
}
