// What a sweep looks for, and reading what it found. Expected rows are worked out here from the plain list of all rows.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";
import { uploadWalk, writeWalk } from "./support/walk.js";

const steps = (max) => ({ min: 1, max, step: 1 });
const jobsOf = (rows) => rows.map((row) => row.job);

/** Time falls and area grows with the speed of the matrix cores, and a larger L2 only costs area. */
const TRADE_OFF = {
  workloads: [TINY],
  space: { "mfma.scale": [0.25, 0.5, 1, 2, 4], "l2.size": ["1MiB", "2MiB", "4MiB"], "l1.ways": [2, 4, 8] },
  objectives: { time_us: "min", area_mm2: "min" },
};

function frontOf(rows, names) {
  const beats = (a, b) => names.every((name) => a[name] <= b[name]) && names.some((name) => a[name] < b[name]);
  return rows.filter((row) => !rows.some((other) => beats(other, row)));
}

describe("exploring", () => {
  const box = new Sandbox();
  let server;
  before(async () => (server = await startServer(box, { workers: 2 })));
  after(() => box.close());

  const results = (sweep, ...args) => server.output("results", `${sweep.id}`, ...args);
  const rowsWhere = (sweep, query) => server.rows(sweep, `${new URLSearchParams(query)}`);
  const dryRun = async (file) =>
    JSON.parse(await server.output("sweep", box.write("dry.json", file), "--dry-run", "--json"));

  it("counts and times a sweep without running it", async () => {
    const file = { ...TRADE_OFF, constraints: ["l1.ways * l2.size <= 4MiB"] };
    const unknown = await server.api("/dry-runs?effort_ms=20000", file);
    assert.deepEqual([unknown.space, unknown.designs, unknown.stored, unknown.seconds], [45, 15, 0, null]);
    assert.ok((await dryRun(file)).seconds > 0);
    assert.deepEqual((await server.api("/sweeps")).items, []);
    await server.runSweep({ ...file, budget: 4 });
    const known = await server.api("/dry-runs?effort_ms=20000", file);
    assert.deepEqual([known.stored, known.stored_exact, known.workloads[0].jobs_to_run], [4, true, 11]);
    assert.equal(known.cpu_seconds, 11 * known.workloads[0].cpu_seconds_each);
    assert.match(
      await server.output("sweep", "dry.json", "--dry-run"),
      /^designs +15, .*\nstored +4 .*\ntime +about \d/s,
    );
  });

  it("estimates a space that it has no time to go through", async () => {
    const space = { "l1.latency": steps(2000), "l2.latency": steps(2000) };
    const reply = await server.api("/dry-runs?effort_ms=400", {
      workloads: [TINY],
      space,
      constraints: ["l1.latency <= 400"],
    });
    assert.ok(!reply.designs_exact && Math.abs(reply.designs / 800000 - 1) < 0.25, JSON.stringify(reply));
  });

  for (const [more, detail] of [
    [{ constraints: ["area_mm2 < 1"] }, /^constraints: no design meets .*"area_mm2 < 1"/],
    [{ objectives: { time: "min" } }, /^objectives.time: .*did you mean "time_us"/],
  ])
    it(`refuses ${JSON.stringify(more)}`, async () => {
      for (const route of ["/sweeps", "/dry-runs?effort_ms=20000"])
        await server.refuses(route, { ...TRADE_OFF, ...more }, 400, detail);
    });

  it("refuses workloads with too many metrics between them", async () => {
    const walk = await uploadWalk(server);
    const upload = async (first, count) => {
      const metrics = Object.fromEntries(Array.from({ length: count }, (_, i) => [`own_${first + i}`, "cycles"]));
      return (await server.api("/workloads", { ...walk, name: "measured", metrics })).id;
    };
    const most = await upload(0, 256);
    await server.api("/dry-runs", { workloads: [most, await upload(255, 1)], space: {} });
    const file = { workloads: [most, await upload(256, 1)], space: {} };
    await server.refuses("/sweeps", file, 413, /^workloads: they define 257 different metrics/);
  });

  it("gives the front, filters and importance", async () => {
    const sweep = await server.runSweep(TRADE_OFF);
    const rows = await server.rows(sweep);
    const front = frontOf(rows, ["time_us", "area_mm2"]);
    assert.ok(front.length > 1 && front.length < rows.length);
    assert.deepEqual(JSON.parse(await results(sweep, "--pareto", "--format", "json")), front);
    assert.deepEqual(
      rows.filter((row) => row.pareto),
      front,
    );
    assert.deepEqual(
      JSON.parse(
        await results(sweep, "--where", "l2.size >= 2MiB && state == 'DONE' && mfma.scale < 1", "--format", "json"),
      ),
      rows.filter((row) => row["l2.size"] >= 2 ** 21 && row["mfma.scale"] < 1),
    );
    const analysis = await server.api(`/sweeps/${sweep.id}/analysis`);
    assert.deepEqual([analysis.designs, analysis.front, analysis.progress.at(-1).designs], [45, front.length, 45]);
    assert.equal(analysis.objectives[0].best, Math.min(...rows.map((row) => row.time_us)));
    assert.match(await results(sweep, "--importance"), /\nmfma.scale +(100|99)\.\d% .*\nl2.size +0\.0% /);
    assert.match(await results(sweep, "--importance", "--where", "mfma.scale == 1"), /\nl2.size +\S+ +100\.0%\n/);
    for (const [query, detail] of [
      ["where=time>1", /^where: .*did you mean "time_us"/],
      ["where=bottleneck=='memory'", /^where: unknown value "memory"; choose from mfma/],
      ["where=bottleneck>1", /^where: bottleneck can be "mfma", which is text here/],
      ["columns=job,job", /^columns: "job" is there twice/],
      ["cursor=999999", /^cursor: /],
    ])
      await server.refuses(`/sweeps/${sweep.id}/results?${query}`, undefined, 400, detail);
  });

  it("solves a key, compares with the baseline, and refines the best", async () => {
    const sweep = await server.runSweep({
      workloads: [
        { ...TINY, weight: 3 },
        { ...TINY, params: { count: 64 }, label: "long chain" },
      ],
      space: { "mfma.scale": [2, 0.5, 0.75] },
      solve: { "chip.cus_per_xcd": "area_mm2 <= baseline.area_mm2" },
      constraints: ["long chain.cycles < baseline.long chain.cycles"],
      objectives: { cycles: "min" },
      refine: { top: 1 },
    });
    const rows = await server.rows(sweep);
    assert.equal(sweep.jobs, rows.length);
    assert.deepEqual(
      rows
        .filter((row) => row.workload === "long chain")
        .map((row) => `${row.design} ${row.mode} ${row.feasible} ${row.pareto}`),
      [
        "-1 fast null false",
        "0 fast false false",
        "1 fast null false",
        "2 fast true false",
        "-1 exact null false",
        "1 exact true true",
      ],
    );
    const [short, long] = rows.slice(2);
    assert.ok(Math.abs(short["objective.cycles"] / (short.cycles ** 0.75 * long.cycles ** 0.25) - 1) < 1e-14);
    const baseline = await server.api(`/sweeps/${sweep.id}/baseline`);
    assert.equal(baseline.workloads[1].figures.cycles, rows[1].cycles);
    const mean = baseline.workloads[0].figures["objective.cycles"];
    assert.ok(Math.abs(mean / (rows[0].cycles ** 0.75 * rows[1].cycles ** 0.25) - 1) < 1e-14);
    for (const row of rows.slice(2))
      assert.ok(row.area_mm2 <= baseline.area_mm2 && row.area_mm2 > 0.98 * baseline.area_mm2);
    assert.ok(short["chip.cus_per_xcd"] > 38 && rows[4]["chip.cus_per_xcd"] < 38);
    assert.match(await results(sweep), /baseline.*infeasible.*exact/s);
  });

  it("writes CSV that pandas reads as the rows are", async () => {
    const sweep = await server.runSweep({ ...TRADE_OFF, workloads: [{ ...TINY, label: 'a,"b"; é' }], budget: 3 });
    box.write("rows.csv", await results(sweep, "--format", "csv"));
    const script = `import json, pandas
table = pandas.read_csv("rows.csv", float_precision="round_trip").astype(object)
print(json.dumps(table.where(table.notna(), None).to_dict("records")))`;
    const read = JSON.parse(await box.output(["-c", script], { command: "/usr/bin/python3" }));
    assert.deepEqual(
      read,
      (await server.rows(sweep)).map((row) => ({ ...row, warnings: row.warnings.join(" | ") || null })),
    );
  });

  it("reads the same rows from the index as from the jobs", async () => {
    // The axis of counts has equal values in other spellings, so that 2,400 rows cost four simulations.
    const counts = Array.from({ length: 600 }, (_, i) => `${8 + (i % 2)} + 0 * l2.ways * ${i}`);
    const sweep = await server.runSweep({
      workloads: [TINY, { ...TINY, label: "again" }],
      space: { "param.count": counts, "mfma.scale": [2, 1] },
      objectives: { cycles: "min", area_mm2: "min" },
    });
    const indexed = `SELECT length(marks) AS n FROM row_marks WHERE sweep = ${sweep.id} AND marks NOT NULL`;
    await until(async () => JSON.stringify(await server.sql(indexed)).includes("2400"));
    const rows = await rowsWhere(sweep, { limit: 10000 });
    assert.deepEqual(
      rows.map((row) => row.design),
      Array.from({ length: 2400 }, (_, i) => i >> 1),
    );
    assert.deepEqual(jobsOf(rows.filter((row) => row.pareto)), jobsOf(frontOf(rows, ["cycles", "area_mm2"])));
    assert.deepEqual(
      await rowsWhere(sweep, {
        where: "workload == 'again' && design % 3 != 0",
        sort: "-objective.cycles",
        limit: 170,
      }),
      rows.filter((row) => row.workload === "again" && row.design % 3).sort((a, b) => b.cycles - a.cycles),
    );
    const names = ["job", "workload", "mfma.scale", "time_us", "useful_tflops", "pareto", "finished"];
    const reply = await fetch(`${server.url}/api/v1/sweeps/${sweep.id}/results?format=f64&columns=${names}`, {
      headers: { Authorization: `Bearer ${server.token}` },
    });
    const chosen = await rowsWhere(sweep, { columns: names });
    const cell = (value) => (typeof value === "string" ? Number(value === "again") : Number(value ?? NaN));
    assert.deepEqual(
      [...new Float64Array(await reply.arrayBuffer())],
      names.flatMap((name) => chosen.map((row) => cell(row[name]))),
    );
    const { finished } = chosen[1200];
    assert.deepEqual(
      jobsOf(await rowsWhere(sweep, { where: `finished > ${finished}`, columns: "job" })),
      jobsOf(chosen.filter((row) => row.finished > finished)),
    );
  });

  it("exports a sweep that is reproduced with no server", async () => {
    writeWalk(box);
    const file = {
      workloads: [{ workload: "walk.json", params: { lds: 16 } }, TINY],
      space: { "param.steps": [2, 3], "lds.size": ["64KiB", 0] },
      solve: { "chip.xcds": "chip.xcds <= param.steps" },
      baseline: true,
      refine: { top: 1 },
    };
    const { id, counts } = JSON.parse(await server.output("sweep", box.write("kept.json", file), "--wait", "--json"));
    assert.deepEqual([counts.done, counts.failed], [12, 2]);
    assert.equal(await server.output("export", `${id}`), `sweep-${id}.tar.gz\n`);
    assert.match(
      await box.output(["reproduce", `sweep-${id}.tar.gz`]),
      /^12 of 12 results .*\n2 of its jobs had failed/,
    );

    const reproduceAfter = async (change) => {
      const script = `rm -rf x && mkdir x && cd x && tar xf ../sweep-${id}.tar.gz && ${change} && tar cf ../changed.tar .`;
      await box.output(["-c", script], { command: "sh" });
      return box.run(["reproduce", "changed.tar", "--slots", "1"]);
    };
    for (const [change, status, message] of [
      [
        `sed -i '3s/"power_w":/"power_w":1/' results.jsonl`,
        1,
        /^design 0, walk: power_w is \d.*, but the archive has 1\d/,
      ],
      [`sed -i 's/"model_version": "[^"]*"/"model_version": "0ld"/' manifest.json`, 2, /needs .* model version 0ld,/],
      ["sed -i 1d results.jsonl", 2, /has 11 of its 12 results/],
      ["for blob in blobs/*; do echo >> $blob; done", 2, /blobs\/\w+: is damaged/],
    ]) {
      const { code, stderr } = await reproduceAfter(change);
      assert.equal(code, status, stderr);
      assert.match(stderr, message);
    }
    assert.equal((await box.run(["reproduce", "kept.json"])).code, 2);
  });
});

it("a retry brings back rows that were indexed as cancelled", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 0 });
  const workloads = Array.from({ length: 64 }, () => TINY);
  const sweep = await server.api("/sweeps", { workloads, space: { "hbm.latency": steps(17) } });
  await until(async () => (await server.sql("SELECT 1 FROM sweeps WHERE added = total")).length);
  await server.api("/sweeps/1/cancel", "");
  await until(async () => (await server.sql("SELECT 1 FROM row_marks WHERE marks NOT NULL")).length);
  assert.deepEqual(await server.rows(sweep), []);
  await server.api("/sweeps/1/retry", "");
  server.startWorker();
  await server.finishedSweep(sweep);
  assert.equal((await server.rows(sweep, "where=time_us>0%26%26feasible&columns=job")).length, 64 * 17);
});

it("a search picks the same designs on more workers, and through kills of its server", async (test) => {
  const file = { ...TRADE_OFF, sampler: "search", budget: 24, batch: 2, seed: 7, refine: "pareto", baseline: true };
  const picks = async (server) =>
    (await server.rows({ id: 1 })).map((row) => [
      row.design,
      row.mode,
      ...Object.keys(file.space).map((axis) => row[axis]),
    ]);
  const calm = await startServer(new Sandbox(test), { workers: 1 });
  const { jobs } = await calm.runSweep(file);

  const box = new Sandbox(test);
  let server = await startServer(box, { workers: 3 });
  await server.api("/sweeps", file);
  for (const done of [0, 7, 13, 19, 25]) {
    await until(async () => (await server.api("/sweeps/1")).counts.done >= done);
    await server.process.kill("SIGKILL");
    server = await startServer(box, { workers: 3 });
  }
  assert.equal((await server.finishedSweep({ id: 1 })).counts.done, jobs);
  assert.deepEqual(await picks(server), await picks(calm));
});
