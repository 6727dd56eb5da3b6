// A dry run warns of the designs that are sure to fail.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Sandbox } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";

describe("a dry run", () => {
  const box = new Sandbox();
  let server;
  before(async () => (server = await startServer(box)));
  after(() => box.close());

  const dryRun = (file) => server.api("/dry-runs?effort_ms=20000", file);
  // 405 billion weights of two bytes are 755 GiB, so a GPU of 192 GiB holds an eighth of them, but not a half.
  const workloads = [{ workload: "llm", params: { model: "llama-3.1-405b", type: "bf16" } }];

  it("counts the designs that lack the memory, and times none of them", async () => {
    const reply = await dryRun({ workloads, space: { "param.tp": [1, 2, 8] } });
    assert.equal(reply.warnings.length, 1);
    assert.match(reply.warnings[0], /^2 of the 3 designs will fail on llm, as at param.tp=[12]: the workload needs /);
    assert.match(reply.warnings[0], /hbm.size is 192 GiB .* The least tp that holds it is [48]$/);
    assert.deepEqual([reply.jobs, reply.workloads[0].jobs_to_run, reply.workloads[0].job.params.tp], [3, 1, 8]);
  });

  it("says so of a baseline, whose parameters are the file's", async () => {
    const { warnings } = await dryRun({
      workloads,
      space: { "param.tp": [8], "param.batch": ["max"] },
      baseline: true,
    });
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /^the baseline will fail on llm: the workload needs /);
  });

  it("gives the reason that the row then has", async () => {
    const file = { workloads, space: {} };
    const { stdout, stderr } = await server.command("sweep", box.write("large.json", file), "--dry-run");
    const [row] = await server.rows(await server.runSweep(file));
    assert.equal(row.state, "failed");
    assert.ok(stderr.includes(`the design will fail on llm: ${row.error}`), stderr);
    assert.match(stdout, /^jobs +1$/m);
  });

  it("counts a design that cannot be built once, whatever the workloads", async () => {
    const file = { workloads: [TINY, TINY], space: { "power.cap_w": [1, 750], "l2.size": ["2MiB", "4MiB"] } };
    const { warnings } = await dryRun(file);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /^2 of the 4 designs will fail, as at power.cap_w=1, l2.size=[24]MiB: power.cap_w: /);
    const rows = await server.rows(await server.runSweep(file));
    const failed = rows.filter((row) => row.state === "failed");
    assert.deepEqual([rows.length, failed.length], [8, 4]);
    assert.ok(failed.some((row) => warnings[0].endsWith(row.error)));
  });

  it("estimates the number in a large space", async () => {
    const space = { "power.cap_w": [1, 600, 700, 750], "hbm.latency": { min: 1, max: 500, step: 1 } };
    const { warnings } = await server.api("/dry-runs?effort_ms=20000", {
      workloads: [TINY],
      space,
      sampler: "search",
      budget: 400,
    });
    assert.match(warnings[0], /^about 100 of the 400 designs \(10 of 40 tried\) will fail, /);
  });
});
