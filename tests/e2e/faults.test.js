// Kernels that go wrong, and processes that die. A frozen slot holds its job for as long as a test needs.
import assert from "node:assert/strict";
import { it } from "node:test";
import { childrenOf, isAlive, Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";
import { LONG_WALK, uploadWalk } from "./support/walk.js";

it("a kernel that faults or never ends fails its own job", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 2, args: ["--job-seconds", "5"] });
  await uploadWalk(server);
  const workloads = [
    { workload: "walk", label: "endless", params: { steps: -1 } },
    { workload: "walk", label: "wild", params: { start: 1e9 } },
    { workload: "walk", label: "fine" },
  ];
  const [endless, wild, fine] = await server.rows(await server.runSweep({ workloads, space: {} }));
  assert.deepEqual([endless.state, wild.state, fine.state], ["failed", "failed", "done"]);
  assert.match(endless.error, /loop|time limit/);
  assert.match(wild.error, /walk.*_load_dword/);
  assert.equal((await server.runJob(TINY)).state, "done");
});

for (const [option, value, reason] of [
  ["--job-seconds", "0.1", /time limit of 0.1 s; raise it with --job-seconds/],
  ["--job-memory", "1MiB", /memory limit of 1MiB; raise it with --job-memory/],
])
  it(`a job over ${option} fails with that reason`, async (test) => {
    const server = await startServer(new Sandbox(test), { args: [option, value] });
    await uploadWalk(server);
    assert.match((await server.runJob(LONG_WALK)).error, reason);
  });

it("a killed slot costs one attempt", async (test) => {
  const server = await startServer(new Sandbox(test));
  const slot = await server.freezeSlot(await server.localWorker());
  const job = await server.startStuckJob();
  process.kill(slot, "SIGKILL");
  assert.equal((await server.finishedJob(job)).state, "done");
});

it("a signal to stop is left to the worker, and does not end its slot", async (test) => {
  const server = await startServer(new Sandbox(test));
  const worker = await server.localWorker();
  const slot = await server.freezeSlot(worker);
  for (const signal of ["SIGINT", "SIGTERM", "SIGCONT"]) process.kill(slot, signal);
  assert.equal((await server.runJob(TINY)).state, "done");
  assert.deepEqual(childrenOf(worker), [slot]);
});

it("a job that kills its slot three times fails, and others go on", async (test) => {
  const server = await startServer(new Sandbox(test));
  await uploadWalk(server);
  const worker = await server.localWorker();
  const job = await server.api("/jobs", LONG_WALK);
  await server.untilRunning(job);
  const { error } = await until(async () => {
    for (const slot of childrenOf(worker)) process.kill(slot, "SIGKILL");
    const now = await server.api(`/jobs/${job.id}?wait=0.2`);
    return now.state === "failed" && now;
  });
  assert.match(error, /signal 9.*3 attempts/);
  assert.equal((await server.runJob(TINY)).state, "done");
});

it("cancelling a job stops its process", async (test) => {
  const server = await startServer(new Sandbox(test));
  const slot = await server.freezeSlot(await server.localWorker());
  const job = await server.startStuckJob();
  assert.equal((await server.api(`/jobs/${job.id}/cancel`, "")).state, "cancelled");
  await until(() => !isAlive(slot));
  assert.equal((await server.runJob(TINY)).state, "done");
});

for (const [signal, leaseSeconds] of [
  ["SIGKILL", "1"],
  ["SIGTERM", "3600"],
])
  it(`after a worker's ${signal}, its slot is gone and another worker takes its job`, async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0, args: ["--lease-seconds", leaseSeconds] });
    const worker = server.startWorker();
    const slot = await server.freezeSlot(worker.pid);
    const job = await server.startStuckJob();
    await worker.kill(signal);
    await until(() => !isAlive(slot));
    server.startWorker();
    assert.equal((await server.finishedJob(job)).state, "done");
  });

it("the server replaces its own worker", async (test) => {
  const server = await startServer(new Sandbox(test), { args: ["--lease-seconds", "3600"] });
  const worker = await server.localWorker();
  await server.freezeSlot(worker);
  const job = await server.startStuckJob();
  process.kill(worker, "SIGKILL");
  assert.equal((await server.finishedJob(job)).state, "done");
});

it("queued and leased work survives a killed server", async (test) => {
  const box = new Sandbox(test);
  const first = await startServer(box, { args: ["--lease-seconds", "3600"] });
  const worker = await first.localWorker();
  const slot = await first.freezeSlot(worker);
  const job = await first.startStuckJob();
  const sweep = await first.api("/sweeps", tinySweep(20));
  await first.process.kill("SIGKILL");
  await until(() => !isAlive(worker) && !isAlive(slot));

  const second = await startServer(box, { args: ["--lease-seconds", "3600"] });
  assert.equal(second.token, first.token);
  assert.equal((await second.finishedJob(job)).state, "done");
  assert.equal((await second.finishedSweep(sweep)).counts.done, 20);
  assert.deepEqual(
    (await second.rows(sweep)).map(({ design }) => design),
    [...Array(20).keys()],
  );
});

it("a worker and a waiting command ride out a restart of the server", async (test) => {
  const box = new Sandbox(test);
  const first = await startServer(box, { workers: 0 });
  const worker = first.startWorker();
  const slot = await first.freezeSlot(worker.pid);
  const command = box.start(["sweep", box.write("sweep.json", tinySweep(3)), "--wait", "--server", first.url]);
  await until(async () => command.stderr && (await first.api("/sweeps")).items[0].counts.running);
  await first.process.kill("SIGKILL");
  process.kill(slot, "SIGCONT");
  await until(() => /waiting for the server/.test(worker.stderr));

  await startServer(box, { workers: 0, listen: new URL(first.url).host });
  const { code, stderr } = await command.ended;
  assert.equal(code, 0, stderr);
  assert.match(stderr, /3 of 3 jobs\n$/);
});
