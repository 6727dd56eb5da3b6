// A full disk, a lost reply, an upgrade, a backup, and workers that are told to leave.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { it } from "node:test";
import { assertSound, query } from "./support/database.js";
import { NO_DISK, smallDisk } from "./support/disk.js";
import { childrenOf, Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";
import { LONG_WALK, uploadWalk } from "./support/walk.js";

it(
  "a full disk refuses new work, survives a restart, and is relieved by delete and gc",
  { skip: NO_DISK },
  async (test) => {
    const box = new Sandbox(test);
    const disk = await smallDisk(box, 32);
    let server = await startServer(box, { workers: 0, ...disk.options });
    await server.api("/blobs", Buffer.alloc(12 << 20, 1));
    const [unwanted, wanted] = [await server.api("/sweeps", tinySweep(300)), await server.api("/sweeps", tinySweep(3))];
    await until(async () => (await server.request("/jobs/303")).status === 200);
    disk.fill();
    await until(async () => (await server.api("/queue")).disk_full);
    await server.refuses("/sweeps", tinySweep(1), 507, /disk is full.*mfmasim gc/);
    await server.process.kill("SIGKILL");

    disk.fill();
    server = await startServer(box, disk.options);
    await server.refuses("/jobs", TINY, 507, /disk is full/);
    await server.output("delete", `${unwanted.id}`);
    assert.equal((await server.api(`/sweeps/${wanted.id}`)).counts.queued, 3);
    assert.ok((await server.api("/gc", { older_than_hours: 0 })).freed_bytes > 12 << 20);
    assert.equal((await server.finishedSweep(wanted)).counts.done, 3);
    assert.match(server.process.stderr, /the disk is full[^]*the disk has room again/);
    await server.assertSound();
  },
);

it("a result that cannot be written waits with its worker, at no cost", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0, args: ["--lease-seconds", "3"] });
  const worker = server.startWorker();
  const slot = await server.freezeSlot(worker.pid);
  const job = await server.startStuckJob();
  const limitFiles = (bytes) =>
    box.output([`--pid=${server.process.pid}`, `--fsize=${bytes}:`], { command: "prlimit" });
  await limitFiles(1);
  process.kill(slot, "SIGCONT");
  await until(() => /waiting for the server: .*disk is full/.test(worker.stderr));
  await server.refuses("/sweeps", tinySweep(1), 507, /disk is full/);
  await limitFiles("unlimited");
  assert.equal((await server.finishedJob(job)).state, "done");
});

it("an Idempotency-Key makes one sweep or job, for each user", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0 });
  const submit = (user, path, body, key = "k") => user.request(path, body, { headers: { "Idempotency-Key": key } });
  const replies = await Promise.all(Array.from({ length: 8 }, () => submit(server, "/sweeps", tinySweep(2))));
  assert.deepEqual([...new Set(replies.map(({ status, json }) => `${status} ${json.id}`))], ["201 1"]);
  assert.match((await submit(server, "/sweeps", tinySweep(3))).json.detail, /^Idempotency-Key: .*another request/);
  assert.match((await submit(server, "/jobs", TINY, "k".repeat(256))).json.detail, /1 to 255/);
  assert.equal((await submit(await server.addUser("bob"), "/sweeps", tinySweep(2))).json.id, 2);
  assert.equal((await submit(server, "/jobs", TINY, "j")).json.id, (await submit(server, "/jobs", TINY, "j")).json.id);

  let requests = 0;
  const lossy = http.createServer(async ({ url, method, headers }, response) => {
    const sent = { authorization: headers.authorization, "idempotency-key": headers["idempotency-key"] };
    const text = await (await fetch(server.url + url, { method, headers: sent })).text();
    return requests++ ? response.end(text) : response.destroy();
  });
  await once(lossy.listen(0, "127.0.0.1"), "listening");
  test.after(() => lossy.close());
  const env = { MFMASIM_TOKEN: server.token, MFMASIM_SERVER: `http://127.0.0.1:${lossy.address().port}` };
  assert.deepEqual([await box.output(["rerun", "1"], { env }), requests], ["3\n", 2]);
  assert.equal((await server.api("/sweeps")).items.length, 3);
});

it("after an upgrade a sweep pauses, and offers a rerun", async (test) => {
  const box = new Sandbox(test);
  const before = await startServer(box, { workers: 0 });
  await before.api("/sweeps", tinySweep(3));
  await until(async () => (await before.request("/jobs/3")).status === 200);
  await before.process.kill("SIGTERM");
  const older = ["UPDATE sweeps SET model_version = 'old'", "UPDATE runs SET model_version = 'old', input_hash = id"];
  await query(box, before.database, older);

  const server = await startServer(box);
  const [, advice] = /paused: .*model has changed.*`mfmasim (.*)`/.exec(await server.output("sweeps"));
  await server.refuses("/sweeps/1/resume", "", 409, /never mixes versions/);
  const rerun = await server.finishedSweep({ id: Number(await server.output(...advice.split(" "))) });
  assert.deepEqual([rerun.counts.done, (await server.api("/sweeps/1")).counts.queued], [3, 3]);
});

it("a backup taken under load holds the uploads, and a server goes on from it", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box);
  await uploadWalk(server);
  const space = { "hbm.latency": { min: 1, max: 1000, step: 1 }, "l2.latency": { min: 1, max: 1000, step: 1 } };
  const { id } = await server.api("/sweeps", { workloads: ["walk"], space });
  const done = await until(async () => (await server.api(`/sweeps/${id}`)).counts.done);
  await server.output("backup", "served.db");
  await box.output(["backup", "direct.db", "--db", server.database]);
  box.write("notes.txt", "mine");
  assert.match((await server.command("backup", "notes.txt")).stderr, /exists and is not a backup/);
  assert.match((await server.command("backup", server.database)).stderr, /would replace it/);
  await server.process.kill("SIGTERM");
  for (const file of ["served.db", "direct.db"]) {
    assert.equal(fs.statSync(box.path(file)).mode & 0o777, 0o600);
    await assertSound(box, file);
  }
  const restored = await startServer(box, { database: "served.db" });
  const kept = (await restored.api(`/sweeps/${id}`)).counts.done;
  assert.ok(kept >= done);
  await until(async () => (await restored.api(`/sweeps/${id}`)).counts.done > kept);
});

for (const who of ["worker", "server"])
  it(`SIGTERM lets a ${who} finish its job, and start no other`, async (test) => {
    const box = new Sandbox(test);
    const patient = ["--drain-seconds", "600"];
    const server = await startServer(box, { workers: Number(who === "server"), args: patient });
    const leaving = who === "server" ? server.process : server.startWorker(...patient);
    const slot = await server.freezeSlot(who === "server" ? await server.localWorker() : leaving.pid);
    await server.startStuckJob();
    leaving.kill("SIGTERM");
    await until(() => /is leaving/.test(leaving.stderr));
    await server.api("/jobs", { ...TINY, params: { count: 17 } });
    process.kill(slot, "SIGCONT");
    assert.equal((await leaving.ended).code, 0);
    assert.deepEqual((await server.sql("SELECT state FROM jobs WHERE id > 1 ORDER BY id")).flat(), ["done", "queued"]);
    assert.deepEqual(await server.sql("SELECT name FROM workers"), []);
  });

it("a worker leaves when it is idle, and hands its job back before its deadline", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 0 });
  assert.match((await server.startWorker("--idle-seconds", "0.2").ended).stderr, /leaving: .*nothing to do/);
  await uploadWalk(server);
  const job = await server.api("/jobs", LONG_WALK);
  const { code, stderr } = await server.startWorker("--deadline", "+5").ended;
  assert.deepEqual([code, (await server.api(`/jobs/${job.id}`)).state], [0, "queued"]);
  assert.match(stderr, /leaving: its time is nearly up/);
  assert.deepEqual((await server.api("/workers")).items, []);
  assert.match((await server.startWorker("--deadline", "noon").ended).stderr, /--deadline: must be like/);
});

it("a job keeps its lease through the server's sleep", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0, args: ["--lease-seconds", "4"] });
  const worker = server.startWorker();
  await server.freezeSlot(worker.pid);
  const job = await server.startStuckJob();
  process.kill(server.process.pid, "SIGSTOP");
  await until(async () => (await server.sql("SELECT max(expires_us) FROM leases"))[0][0] < Date.now() * 1000 - 2e6);
  process.kill(server.process.pid, "SIGCONT");
  assert.equal((await server.api(`/jobs/${job.id}?wait=1`)).state, "running");
  assert.doesNotMatch(server.process.stderr, /stopped answering/);
  assert.equal(childrenOf(worker.pid).length, 1);
});
