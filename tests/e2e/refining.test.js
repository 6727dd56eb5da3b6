// A sweep that refines measures each design against the baseline in the design's own mode.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";

const SPEEDUP = {
  let: { speedup: "baseline.time_us / time_us" },
  objectives: { speedup: "max" },
  constraints: ["time_us <= baseline.time_us"],
};

const standing = (rows) => rows.map((row) => [row.design, row.mode, row.speedup, row.feasible, row.pareto]);

it("a refined stock design is exactly as quick as the baseline", async (test) => {
  const server = await startServer(new Sandbox(test));
  const workloads = [{ workload: "stream", params: { n: 4194304 } }];
  const sweep = await server.runSweep({ workloads, space: { "hbm.gb_per_s": [5300] }, ...SPEEDUP, refine: "pareto" });
  const rows = await server.rows(sweep);
  assert.notEqual(rows[1].time_us, rows[3].time_us, "the modes must differ, or this shows nothing");
  assert.deepEqual(standing(rows), [
    [-1, "fast", 1, null, false],
    [0, "fast", 1, null, false],
    [-1, "exact", 1, null, false],
    [0, "exact", 1, true, true],
  ]);
  assert.equal(sweep.jobs, 4);
  assert.equal((await server.rows(sweep, "where=time_us==stock.time_us")).length, 4);
  assert.match(await server.output("results", `${sweep.id}`), /baseline exact/);
});

it("the baseline is rerun once, through a restart, a failure and a retry", async (test) => {
  const box = new Sandbox(test);
  let server = await startServer(box);
  const file = { workloads: [TINY], space: { "mfma.scale": [0.5, 0.75] }, ...SPEEDUP };
  await server.runSweep(file);
  await server.process.kill("SIGTERM");

  server = await startServer(box, { workers: 0 });
  const sweep = await server.api("/sweeps", { ...file, refine: { top: 2 } });
  await until(async () => (await server.api(`/sweeps/${sweep.id}`)).counts.queued === 3);
  const [lease] = (await server.api("/leases?wait=120", { worker: "w", model_version: sweep.model_version })).items;
  assert.deepEqual([lease.job.mode, lease.job.set ?? {}], ["exact", {}]);
  await server.api("/leases/report", { items: [{ token: lease.token, outcome: "failed", text: "out of time" }] });
  await server.process.kill("SIGKILL");

  server = await startServer(box);
  const front = async () => {
    await server.finishedSweep(sweep);
    const rows = await server.rows(sweep);
    const designs = rows.map((row) => row.design);
    assert.deepEqual(designs, [-1, 0, 1, -1, 0, 1]);
    return rows.filter((row) => row.pareto).map((row) => [row.design, row.mode]);
  };
  assert.deepEqual(await front(), [[0, "fast"]]);
  await server.api(`/sweeps/${sweep.id}/retry`, "");
  assert.deepEqual(await front(), [[0, "exact"]]);
  await server.assertSound();

  const rerun = await server.api(`/sweeps/${sweep.id}/robustness`, { top: 1, draws: 2 });
  await server.finishedSweep(rerun);
  const { designs } = await server.api(`/sweeps/${rerun.id}/robustness`);
  assert.deepEqual(
    designs.map(({ design }) => design),
    [0],
  );
});
