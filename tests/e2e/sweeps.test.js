// Sweeps, through the API, through curl alone, and through the commands.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";
import { uploadWalk, writeWalk } from "./support/walk.js";

/** For CSV that has no quoted fields. */
function parseCsv(text) {
  const [names, ...lines] = text
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((fields) => Object.fromEntries(names.map((name, i) => [name, fields[i]])));
}

describe("sweeps", () => {
  const box = new Sandbox();
  let server;
  before(async () => (server = await startServer(box, { workers: 2 })));
  after(() => box.close());

  const curl = (path, ...args) =>
    box.output(
      [
        "-sS",
        "--fail-with-body",
        "-H",
        `Authorization: Bearer ${server.token}`,
        ...args,
        `${server.url}/api/v1${path}`,
      ],
      { command: "curl" },
    );

  it("go from a file to exact CSV with curl alone", async () => {
    const space = {
      "mfma.scale": { min: 0.1, max: 0.3, step: 0.1 },
      "l2.size": { min: "1MiB", max: "2MiB", factor: 2 },
    };
    const { id } = JSON.parse(await curl("/sweeps", "-d", `@${box.write("curl.json", { workloads: [TINY], space })}`));
    const { state, counts } = JSON.parse(await curl(`/sweeps/${id}?wait=120`));
    assert.deepEqual([state, counts], ["done", { queued: 0, running: 0, done: 6, failed: 0, cancelled: 0 }]);
    const rows = parseCsv(await curl(`/sweeps/${id}/results?format=csv`));
    assert.deepEqual(
      rows.map((row) => `${row.design} ${row["mfma.scale"]} ${row["l2.size"]}`),
      ["0 0.1 1048576", "1 0.1 2097152", "2 0.2 1048576", "3 0.2 2097152", "4 0.3 1048576", "5 0.3 2097152"],
    );
    for (const row of rows) {
      const { result } = await server.api(`/jobs/${row.job}`);
      assert.equal(result.config["mfma.scale"], Number(row["mfma.scale"]));
      assert.ok("cycles_per_instruction" in result.metrics);
      for (const [name, value] of Object.entries(result.metrics)) assert.equal(Number(row[name]), value, name);
      for (const [name, value] of Object.entries(result.stalls)) assert.equal(Number(row[`stall.${name}`]), value);
      assert.deepEqual([row.bottleneck, row.model_version], [result.bottleneck, result.model_version]);
    }
  });

  it("take a code object and a workload from curl", async () => {
    const file = await uploadWalk(server);
    await curl(`/blobs/${file.code.gfx942}`, "-o", "walk.hsaco");
    const code = JSON.parse(await curl("/blobs", "--data-binary", "@walk.hsaco"));
    assert.equal(code.id, file.code.gfx942);
    await curl("/workloads", "-d", `@${box.write("mine.json", { ...file, name: "Mine", code: code.id })}`);
    const { result } = await server.runJob({ workload: "mine", params: { steps: 2 } });
    assert.deepEqual([result.workload, result.outputs], ["Mine", { end: [3] }]);
  });

  it("compile a workload file for each GPU, and agree with `run`", async () => {
    writeWalk(box);
    const file = box.write("gpus.json", { workloads: ["walk.json"], space: { gpu: ["MI210", "mi300x"] } });
    const { results, counts } = JSON.parse(await server.output("sweep", file, "--wait", "--json"));
    assert.equal(counts.done, 2);
    for (const { gpu, job } of results) {
      const printed = JSON.parse(await box.output(["run", "walk.json", "--gpu", gpu, "--json"]));
      assert.deepEqual((await server.api(`/jobs/${job}`)).result, printed);
    }
  });

  it("give a parameter's axis only to the workloads that have it", async () => {
    const workloads = [
      "mfma-latency",
      { workload: "stream", params: { n: 256 } },
      { workload: "stream", params: { n: 512 } },
    ];
    const rows = await server.rows(
      await server.runSweep({ workloads, space: { "param.count": [8, "16", 32] }, budget: 2 }),
    );
    assert.deepEqual(
      rows.map((row) => `${row.design} ${row.workload} ${row["param.count"]}`),
      ["0 mfma-latency 8", "0 stream null", "0 stream-2 null", "1 mfma-latency 16", "1 stream null", "1 stream-2 null"],
    );
  });

  it("work out an expression on a parameter's axis in each design", async () => {
    const space = { "hbm.latency": [10, 20], "param.count": ["2 * hbm.latency", "2 * 4"] };
    const rows = await server.rows(await server.runSweep({ workloads: [TINY], space }));
    assert.deepEqual(
      rows.map((row) => [row["param.count"], row.mfma_instructions]),
      [
        ["2 * hbm.latency", 20],
        [8, 8],
        ["2 * hbm.latency", 40],
        [8, 8],
      ],
    );
  });

  it("admit a workload that suits their designs but not the unchanged GPU", async () => {
    const require = [{ that: "lds.size >= 128KiB", else: "needs more LDS" }];
    const { id } = await server.api("/workloads", { ...(await uploadWalk(server)), name: "roomy", require });
    const { counts } = await server.runSweep({ workloads: [id], space: { "lds.size": ["64KiB", "128KiB"] } });
    assert.deepEqual([counts.done, counts.failed], [1, 1]);
    await server.refuses("/sweeps", { workloads: [id], space: { "lds.size": ["32KiB"] } }, 400, /needs more LDS/);
  });

  it("admit a value that only one of their GPUs can run", async () => {
    const workloads = [{ workload: "gemm", params: { m: 64, n: 64, k: 64 } }];
    const space = { gpu: ["mi210", "mi300x", "mi250x"], "param.type": ["f16", "f8"] };
    const { counts } = await server.runSweep({ workloads, space });
    assert.deepEqual([counts.done, counts.failed], [4, 2]);
  });

  it("make a failed row of a design that cannot run the workload", async () => {
    writeWalk(box);
    const workloads = [{ workload: "walk.json", params: { lds: 32768 } }];
    const file = box.write("lds.json", { workloads, space: { "lds.size": ["16KiB", "64KiB"] } });
    const { code, stdout, stderr } = await server.command("sweep", file, "--wait");
    assert.equal(code, 0, stderr);
    const [heading, small, large] = stdout.split("\n");
    assert.match(heading, /^lds.size +time_us .*bottleneck +stalls$/);
    assert.match(small, /^ +16KiB +failed: .*LDS/);
    assert.match(large, /^ +64KiB +\d.* vmem \d+%/);
    assert.match(stderr, /2 of 2 jobs, 1 failed\n$/);
  });

  it("sort and page their rows, and print them in each format", async () => {
    const sweep = await server.runSweep({
      workloads: [TINY],
      space: { "mfma.scale": [2, 4, 1], "hbm.latency": [1, 2] },
    });
    const rows = await server.rows(sweep);
    const slowestFirst = [...rows].sort((a, b) => b.cycles - a.cycles || a.job - b.job);
    assert.notDeepEqual(slowestFirst, rows);
    assert.deepEqual(await server.rows(sweep, "limit=4"), rows);
    assert.deepEqual(await server.rows(sweep, "limit=1&sort=-cycles"), slowestFirst);
    const results = (...args) => server.output("results", `${sweep.id}`, ...args);
    assert.deepEqual(JSON.parse(await results("--format", "json", "--sort", "-cycles")), slowestFirst);
    const scales = parseCsv(await results("--format", "CSV", "--sort", "mfma.scale")).map((row) => row["mfma.scale"]);
    assert.deepEqual(scales, ["1", "1", "2", "2", "4", "4"]);
    assert.equal((await results()).split("stalls\n")[1].trimEnd().split("\n").length, rows.length);
    const { code, stderr } = await server.command("results", `${sweep.id}`, "--sort", "time");
    assert.equal(code, 2);
    assert.match(stderr, /did you mean "time_us"/);
  });

  it("run each job once, well past one batch, and answer a repeat from the store", async () => {
    const first = await server.runSweep(tinySweep(300));
    const rows = await server.rows(first);
    assert.deepEqual(
      rows.map((row) => [row["hbm.latency"], row.state]),
      Array.from({ length: 300 }, (_, i) => [i + 1, "done"]),
    );
    const again = await server.runSweep(tinySweep(300));
    assert.equal(again.cached, 300);
    const newest = await server.api("/sweeps?limit=1");
    assert.deepEqual(
      [newest.items[0].id, (await server.api(`/sweeps?cursor=${newest.next}`)).items[0].id],
      [again.id, first.id],
    );
  });

  it("keep a label from becoming a formula", async () => {
    const sweep = await server.runSweep({ workloads: [{ ...TINY, label: '=SUM(1,"2")' }], space: {} });
    assert.match((await server.request(`/sweeps/${sweep.id}/results?format=csv`)).text, /,"'=SUM\(1,""2""\)",/);
    assert.equal((await server.rows(sweep))[0].workload, '=SUM(1,"2")');
  });

  it("keep a label from commanding the terminal", async () => {
    const sweep = await server.runSweep({ workloads: [{ ...TINY, label: "a\u001b[2J\nb" }], space: {} });
    assert.match(await server.output("results", `${sweep.id}`), /^workload .*\na \[2J b .*\n$/);
  });

  it("spell a path as a workload file's errors do", () =>
    server.refuses(
      "/sweeps",
      { workloads: [{ ...TINY, label: null }], space: {} },
      400,
      /^workloads\[0\]\.label: expected a string/,
    ));

  it("show issuing among the largest shares of wavefront time", async () => {
    const sweep = await server.runSweep({
      workloads: [{ ...TINY, params: { count: 1024 } }],
      set: { "mfma.scale": 0.1 },
      space: {},
    });
    const [row] = await server.rows(sweep);
    assert.match(
      await server.output("results", `${sweep.id}`),
      new RegExp(`issuing ${Math.round(100 * row["stall.issuing"])}%`),
    );
  });

  it("round the range of a parameter that must be whole", async () => {
    const space = { "param.count": { min: 8, max: 10, factor: 1.05 } };
    const { results } = JSON.parse(
      await server.output("sweep", box.write("whole.json", { workloads: [TINY], space }), "--wait", "--json"),
    );
    assert.deepEqual(
      results.map((row) => row["param.count"]),
      [8, 9, 10],
    );
  });

  it("tell a mistyped path from an upload's name", async () => {
    await server.api("/workloads", { ...(await uploadWalk(server)), name: "walk3.1" });
    await server.output("sweep", box.write("dot.json", { workloads: ["walk3.1"], space: {} }));
    for (const typo of [{ workloads: ["pipe.jsn"] }, { workloads: [TINY], gpu: "pipe.jsn" }]) {
      const { code, stderr } = await server.command("sweep", box.write("typo.json", { ...typo, space: {} }));
      assert.equal(code, 2);
      assert.match(stderr, /pipe.jsn: .*no such file/i);
    }
  });

  it("refuse a metric that a row's own field would hide", async () => {
    const file = await uploadWalk(server);
    for (const name of ["job", "state", "mode", "gpu"])
      await server.refuses("/workloads", { ...file, metrics: { [name]: 1 } }, 400, new RegExp(`^metrics.${name}: `));
  });

  it("stop checking values after a fixed number of probes", async () => {
    const require = [{ that: "steps < 4096", else: "too far" }];
    const { id } = await server.api("/workloads", { ...(await uploadWalk(server)), name: "short", require });
    const from = (min) => ({
      workloads: ["walk", id],
      space: { "param.steps": { min, max: 4096, step: 1 } },
      budget: 1,
    });
    await server.refuses("/sweeps", from(4090), 400, /too far/);
    assert.equal((await server.runSweep(from(1))).counts.done, 2);
  });

  it("vary keys whose values are names, in a table that fits 150 columns", async () => {
    const space = {
      "chip.compute_partition": ["SPX", "cpx"],
      "chip.memory_partition": ["nps1"],
      "power.regime": ["sustained", "Burst"],
    };
    const sweep = await server.runSweep({ workloads: [{ workload: "gemm", params: { m: 64, n: 64, k: 64 } }], space });
    const rows = parseCsv(await server.output("results", `${sweep.id}`, "--format", "csv"));
    assert.deepEqual(
      rows.map((row) => `${row["chip.compute_partition"]} ${row["power.regime"]} ${row.state}`),
      ["spx sustained done", "spx burst done", "cpx sustained done", "cpx burst done"],
    );
    const table = await server.output("results", `${sweep.id}`);
    assert.match(table, /^chip.compute_ .*\npartition .*mhz .*w .*mm2 /);
    for (const line of table.split("\n")) assert.ok(line.length <= 150, table);
  });

  for (const [space, status, detail] of [
    [{ "param.cont": [1] }, 400, /no workload has this parameter.*"count"/],
    [{ "param.count": [8, -1, 16] }, 400, /^space.param.count: .*-1 is outside/],
    [{ "param.count": [8, "8"] }, 400, /8 is there twice/],
    [
      { "l1.latency": { min: 1, max: 2000, step: 1 }, "l2.latency": { min: 1, max: 2000, step: 1 } },
      413,
      /4000000 jobs/,
    ],
  ])
    it(`refuse the space ${JSON.stringify(space)}`, async () => {
      await server.refuses("/sweeps", { workloads: [TINY], space }, status, detail);
      const { code, stdout } = await server.command("sweep", box.write("bad.json", { workloads: [TINY], space }));
      assert.deepEqual([code, stdout], [2, ""]);
    });
});

it("cancelling a sweep leaves another's share of its jobs alone", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 0 });
  const space = { "hbm.latency": { min: 1, max: 1000, step: 1 }, "l2.latency": { min: 1, max: 1000, step: 1 } };
  const huge = await server.api("/sweeps", { workloads: [TINY], space });
  const job = await server.api("/jobs", { ...TINY, set: { "hbm.latency": 1, "l2.latency": 1 } });
  const small = await server.api("/sweeps", { workloads: [TINY], space, budget: 3 });
  const { state, counts } = await server.api(`/sweeps/${huge.id}/cancel`, "");
  assert.deepEqual([state, counts], ["done", { queued: 0, running: 0, done: 0, failed: 0, cancelled: 1e6 }]);
  server.startWorker();
  assert.equal((await server.finishedJob(job)).state, "done");
  assert.equal((await server.finishedSweep(small)).counts.done, 3);
  assert.deepEqual(await server.rows(huge), []);
});

it("an interrupted wait says how to cancel the sweep, and that works", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0 });
  const waiting = box.start(["sweep", box.write("three.json", tinySweep(3)), "--wait", "--server", server.url]);
  await until(() => waiting.stderr.includes("has 3 jobs"));
  await waiting.kill("SIGINT");
  assert.equal(waiting.child.signalCode, "SIGINT");
  assert.equal((await server.api("/sweeps/1")).counts.queued, 3);
  const [, advice] = /Sweep 1 goes on.*To stop it: +mfmasim ([^\n]*)/s.exec(waiting.stderr);
  assert.equal(await box.output(advice.split(" ")), "Sweep 1 is cancelled: 0 of 3 jobs, 3 cancelled\n");
  for (const wrong of ["2", "one"]) assert.equal((await server.command("cancel", wrong)).code, 2);
});
