// Workers on a real Slurm of two nodes, with two CPUs each.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";
import { Cluster, freePorts } from "./support/slurm.js";
import { LONG_WALK, uploadWalk } from "./support/walk.js";

const ADMIN_TOKEN = "the-administrators-own-token";
const cluster = new Cluster();
before(() => cluster.start());
after(() => cluster.stop());

async function serve(box, { sbatch = "--cpus-per-task=2", idle = 2, port, more = [] } = {}) {
  const listen = `127.0.0.1:${port ?? (await freePorts(1))[0]}`;
  const args = ["--slurm", sbatch, "--slurm-url", `http://${listen}`, "--slurm-poll-seconds", "0.3"];
  args.push("--slurm-idle-seconds", `${idle}`, ...more);
  return startServer(box, { workers: 0, listen, args, env: { ...cluster.env, MFMASIM_TOKEN: ADMIN_TOKEN } });
}

const workersOf = async (server) => (await server.api("/workers")).items;

/** Fills slots with jobs that do not end. */
async function occupy(server, count) {
  const space = { "hbm.latency": { min: 1, max: count, step: 1 } };
  const sweep = await server.api("/sweeps", { workloads: [LONG_WALK], space });
  await until(async () => (await server.api(`/sweeps/${sweep.id}`)).counts.running === Math.min(count, 4));
  return sweep;
}

function readOrEmpty(file) {
  try {
    return fs.readFileSync(file, "latin1");
  } catch {
    return "";
  }
}

/** Returns the workers' token, after looking for it, and for the administrator's, wherever they must not be. */
async function checkSecrets(box, { id }) {
  const script = await cluster.output("scontrol", "write", "batch_script", id, "-");
  const [, token] = /MFMASIM_TOKEN='(.+)'/.exec(script);
  const pids = fs.readdirSync("/proc").filter(Number);
  const commandLines = pids.map((pid) => readOrEmpty(`/proc/${pid}/cmdline`)).join();
  assert.ok(commandLines.includes(`slurm-${id}@`));
  assert.ok(!(commandLines + (await cluster.output("scontrol", "--details", "show", "job"))).includes(token));
  const holders = (text, ...tests) =>
    box.run(
      [
        box.folder,
        cluster.box.folder,
        "-type",
        "f",
        ...tests,
        "-exec",
        "grep",
        "-lFf",
        box.write("text", text),
        "{}",
        "+",
      ],
      { command: "find" },
    );
  fs.writeFileSync(box.path("text"), "", { mode: 0o600 });
  assert.notEqual((await holders(token, "!", "-name", "text")).stdout, "");
  assert.equal((await holders(token, "-perm", "/044")).stdout, "");
  assert.equal((await holders(ADMIN_TOKEN, "-path", `${cluster.box.folder}/*`)).stdout, "");
  return token;
}

it("finishes a sweep with one worker cancelled midway, and the workers leave", async (test) => {
  const box = new Sandbox(test);
  const server = await serve(box, { more: ["--slurm-max", "2"] });
  assert.deepEqual(await cluster.jobs(), []);
  await uploadWalk(server);
  const blockers = await occupy(server, 8);
  const first = await cluster.jobs();
  assert.deepEqual(first.map(({ node }) => node).sort(), ["one", "two"]);
  assert.deepEqual(
    (await workersOf(server)).map(({ slots }) => slots),
    [2, 2],
  );
  const token = await checkSecrets(box, first[0]);
  assert.equal((await server.request("/jobs", TINY, { token })).status, 403);

  // Both workers are up, so they start on the sweep together.
  const workload = { workload: "walk", params: { steps: 80_000 } };
  const sweep = await server.api("/sweeps", tinySweep(12, { workloads: [workload], mode: "exact" }));
  await server.api(`/sweeps/${blockers.id}/cancel`, {});
  await until(async () => (await server.api(`/sweeps/${sweep.id}`)).counts.running >= 4);
  await cluster.output("scancel", first[0].id);
  assert.notEqual((await server.api(`/sweeps/${sweep.id}`)).state, "done");

  for (let done = 1; done <= 12; done++)
    await until(async () => (await server.api(`/sweeps/${sweep.id}`)).counts.done >= done);
  assert.equal((await server.finishedSweep(sweep)).counts.done, 12);
  const rows = await server.rows(sweep);
  assert.deepEqual([rows.length, new Set(rows.map((row) => row["hbm.latency"])).size], [12, 12]);
  const here = ["run", "walk.json", "--param", "steps=80000", "--set", "hbm.latency=3", "--mode", "exact", "--json"];
  assert.equal(rows.find((row) => row["hbm.latency"] === 3).cycles, JSON.parse(await box.output(here)).metrics.cycles);

  await cluster.untilEmpty();
  const states = Object.fromEntries((await cluster.jobs("all")).map(({ id, state }) => [id, state]));
  assert.deepEqual([states[first[0].id], states[first[1].id]], ["CANCELLED", "COMPLETED"]);
  assert.deepEqual(await workersOf(server), []);
  await until(async () => (await server.request("/workers", undefined, { token })).status === 401);
});

it("finds its workers again after a crash, cancels those that it no longer needs, and all when it stops", async (test) => {
  const box = new Sandbox(test);
  const [port] = await freePorts(1);
  const settings = { port, idle: 600, more: ["--slurm-max", "3"] };
  const crashed = await serve(box, settings);
  await uploadWalk(crashed);
  const blockers = await occupy(crashed, 8);
  await until(async () => (await cluster.jobs()).length === 3);
  const jobs = await cluster.jobs();
  await crashed.process.kill("SIGKILL");

  const server = await serve(box, settings);
  await server.api(`/sweeps/${blockers.id}/cancel`, {});
  assert.equal((await server.runSweep(tinySweep(4))).counts.done, 4);
  await until(async () => (await cluster.jobs("pending")).length === 0);
  assert.deepEqual(await cluster.jobs(), jobs.slice(0, 2));
  assert.doesNotMatch(server.process.stderr, /asked Slurm/);

  assert.equal((await server.process.kill("SIGTERM")).code, 0);
  assert.deepEqual(await cluster.jobs("pending,running"), []);
});

it("asks less and less often for workers that fail", async (test) => {
  const box = new Sandbox(test);
  const server = await serve(box, { more: ["--slurm-program", "/no/such 'program'", "--slurm-max", "1"] });
  await server.api("/jobs", TINY);
  await until(() => server.process.stderr.includes("for 1.2 s"));
  const [, id] = /Slurm job (\d+) failed.* for 0.6 s/.exec(server.process.stderr);
  assert.match(fs.readFileSync(box.path(`mfmasim-${id}.out`), "utf8"), /no\/such 'program': not found/);
});

it("says so when a worker cannot reach it", async (test) => {
  const box = new Sandbox(test);
  const [closed] = await freePorts(1);
  const server = await serve(box, { idle: 1, more: ["--slurm-url", `http://127.0.0.1:${closed}`] });
  await server.api("/jobs", TINY);
  const [, id] = await until(() => /Slurm job (\d+) was never heard from/.exec(server.process.stderr));
  assert.match(fs.readFileSync(box.path(`mfmasim-${id}.out`), "utf8"), /no server answers/);
});

it("refuses settings that could never give a worker", async (test) => {
  const box = new Sandbox(test);
  const url = ["--slurm-url", "http://127.0.0.1:1"];
  for (const [args, cause] of [
    [["--slurm", ""], /cannot reach http:..127.0.0.1.*--slurm-url/],
    [["--slurm", "", "--slurm-url", "login1"], /--slurm-url: "login1" is not a URL/],
    [["--slurm", "--partition=gone", ...url], /--slurm: sbatch failed: .*invalid partition/i],
    [["--slurm", "--array=1-4", ...url], /--array cannot be used/],
    [["--slurm", "--comment='open", ...url], /--slurm: .*quote/],
    [["--slurm", "", "--slurm-max", "0"], /--slurm-max: 0 is outside/],
    [["--slurm-max", "2"], /need --slurm/],
  ]) {
    const { code, stderr } = await box.run(["serve", "--listen", "127.0.0.1:0", ...args], { env: cluster.env });
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
  }
});

const long = { skip: !process.env.MFMASIM_LONG_TESTS && "takes a minute; make test-slurm runs it" };

it("hands a job back before the allocation ends, and fails one that no allocation could finish", long, async (test) => {
  const server = await serve(new Sandbox(test), { sbatch: "--time=1", idle: 600, more: ["--slurm-max", "1"] });
  await uploadWalk(server);
  await server.runJob(TINY);
  const [first] = await cluster.jobs();
  await sleep(20_000); // into the allocation, so that it ends before the job's own limit
  const job = await server.api("/jobs", LONG_WALK);
  await server.untilRunning(job);
  await until(async () => (await cluster.jobs("completed")).some(({ id }) => id === first.id));
  assert.notEqual((await server.api(`/jobs/${job.id}`)).state, "failed");
  assert.match((await server.finishedJob(job)).error, /\b3\d s/);
});
