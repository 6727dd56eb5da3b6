// One sweep through seeded SIGKILLs, a frozen worker and a full disk. `make test-chaos` runs the long form.
import assert from "node:assert/strict";
import { it } from "node:test";
import { NO_DISK, smallDisk } from "./support/disk.js";
import { childrenOf, Sandbox, until } from "./support/sandbox.js";
import { startServer } from "./support/server.js";
import { writeWalk } from "./support/walk.js";

const LONG = Boolean(process.env.MFMASIM_LONG_TESTS);
const [JOBS, KILLS] = LONG ? [10_000, 50] : [200, 5];
const SEED = Number(process.env.MFMASIM_SEED ?? 1);

/** Each design has a result of its own, so none can stand in for another. */
const SWEEP = {
  set: { "chip.xcds": 1, "chip.cus_per_xcd": 1, "mall.size": "1MiB", "power.cap_w": 0 },
  workloads: [{ workload: "walk.json", params: { steps: 2000 } }],
  space: { "hbm.latency": { min: 1, max: JOBS / 100, step: 1 }, "l2.latency": { min: 1, max: 100, step: 1 } },
};

/** Park and Miller's generator. */
function randomBelow(seed) {
  return (limit) => (seed = (seed * 48271) % 2147483647) % limit;
}

/** False if it had already gone. */
function kill(pid) {
  try {
    return process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}

async function submit(server) {
  writeWalk(server.box);
  return { id: Number(await server.output("sweep", server.box.write("sweep.json", SWEEP))) };
}

/** Every row, and every stored result byte for byte. */
async function outcome(server, sweep) {
  const { counts } = await until(async () => {
    const now = await server.finishedSweep(sweep);
    return now.state === "done" && now;
  }, 3600_000);
  assert.deepEqual(counts, { queued: 0, running: 0, done: JOBS, failed: 0, cancelled: 0 });
  const results = await server.sql("SELECT design, hex(result) FROM jobs JOIN results USING (run) ORDER BY design");
  return { rows: await server.rows(sweep), results };
}

/** A server with its own worker, and another worker beside it. Each method is a fault, and puts things back. */
class Cluster {
  async start(box) {
    this.box = box;
    this.disk = NO_DISK ? null : await smallDisk(box, 256);
    await this.startServer("127.0.0.1:0");
    this.worker = this.server.startWorker("--name", "remote");
    this.sweep = await submit(this.server);
  }

  async startServer(listen) {
    this.server = await startServer(this.box, { listen, args: ["--lease-seconds", "2"], ...this.disk?.options });
  }

  async counts() {
    return (await this.server.api(`/sweeps/${this.sweep.id}`)).counts;
  }

  async killServer() {
    await this.server.process.kill("SIGKILL");
    await this.startServer(new URL(this.server.url).host);
  }

  async killWorker() {
    await this.worker.kill("SIGKILL");
    this.worker = this.server.startWorker("--name", "remote");
  }

  async killLocalWorker() {
    await until(async () => kill(await this.server.localWorker()));
  }

  async killSlot(random) {
    const first = random(2);
    await until(async () => {
      const slots = [this.worker.pid, await this.server.localWorker()].flatMap(childrenOf);
      return slots.length ? kill(slots[first % slots.length]) : !(await this.counts()).queued;
    });
  }

  /** It comes back once its leases have gone to others. The sweep waits meanwhile, or it would end too soon. */
  async freezeWorker() {
    const worker = this.server.startWorker("--name", "sleeper");
    const holds = async () => (await this.server.api("/workers")).items.find(({ name }) => name === "sleeper")?.leases;
    await until(async () => (await holds()) || !(await this.counts()).queued);
    process.kill(worker.pid, "SIGSTOP");
    await this.server.api(`/sweeps/${this.sweep.id}/pause`, "");
    await until(async () => !(await holds()));
    await this.server.api(`/sweeps/${this.sweep.id}/resume`, "");
    process.kill(worker.pid, "SIGCONT");
    this.sleeper = /worker sleeper has stopped answering/.test(this.server.process.stderr);
    await worker.kill("SIGTERM");
  }

  /** Without a file system to fill, a limit on the size of files has the same effect on the server. */
  async fillDisk() {
    const limit = (bytes) =>
      this.box.output([`--pid=${this.server.process.pid}`, `--fsize=${bytes}:`], { command: "prlimit" });
    await (this.disk ? this.disk.fill() : limit(1));
    await until(async () => (await this.server.request("/blobs", "x")).status === 507);
    await this.server.api(`/sweeps/${this.sweep.id}?wait=${LONG ? 5 : 0.5}`);
    await (this.disk ? this.disk.clear() : limit("unlimited"));
    await until(async () => (await this.server.request("/blobs", "x")).status === 201);
  }
}

function plan(random) {
  const kills = ["killServer", "killWorker", "killSlot", "killLocalWorker"];
  const faults = Array.from({ length: KILLS }, (_, i) => kills[i < kills.length ? i : random(kills.length)]);
  for (const fault of ["freezeWorker", "fillDisk"]) faults.splice(random((KILLS / 2) >> 0), 0, fault);
  return faults;
}

it(`${JOBS} jobs end with each result once, as if undisturbed, through ${KILLS} kills`, async (test) => {
  const calm = await startServer(new Sandbox(test), { workers: 2 });
  const expected = await outcome(calm, await submit(calm));
  assert.equal(new Set(expected.results.map(([, result]) => result)).size, JOBS);

  const random = randomBelow(SEED);
  const cluster = new Cluster();
  await cluster.start(new Sandbox(test));
  const struck = {};
  for (const fault of plan(random)) {
    const goal = (await cluster.counts()).done + 1 + random(Math.floor(JOBS / KILLS / 2));
    const { queued } = await until(async () => {
      const counts = await cluster.counts();
      return (counts.done >= goal || !counts.queued) && counts;
    });
    assert.ok(queued || !LONG, `the sweep ran out before ${fault}`);
    await cluster[fault](random);
    if (queued) struck[fault] = (struck[fault] ?? 0) + 1;
  }
  assert.deepEqual(await outcome(cluster.server, cluster.sweep), expected);
  await cluster.server.assertSound();
  const [attempts] = await cluster.server.sql("SELECT sum(crashes), sum(losses) FROM runs");
  test.diagnostic(`with jobs queued: ${JSON.stringify(struck)}; attempts crashed, lost: ${attempts}`);
  test.diagnostic(`the frozen worker lost its leases: ${cluster.sleeper}`);
});
