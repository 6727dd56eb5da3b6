// Uploads are private. Every route of the OpenAPI document is called by a user who must not see Alice's code or data.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, describe, it } from "node:test";
import { launchBrowser, signedIn } from "./support/browser.js";
import { downgrade } from "./support/database.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";
import { SECRETS, writeSecret } from "./support/secret.js";

const ANALYSES = ["profile", "timeline", "sensitivity", "roofline"];

/** Its cache draws a warning about the design. */
const JOB = { workload: "chase", gpu: "mi355x", set: { "l2.size": "64MiB" }, analyses: ANALYSES };

/** Alice's sweep has a result, a fault and a design that the workload refuses, beside a built-in's rows. */
async function submitAsAlice(alice, ...options) {
  const file = {
    gpu: "mi355x",
    workloads: [writeSecret(alice.box), TINY],
    space: { "param.start": [1, 1e9, 7], "l1.ways": [4, 8] },
    baseline: true,
  };
  const id = await alice.output("sweep", alice.box.write("sweep.json", file), ...options);
  const sweep = await alice.finishedSweep({ id: id.trim() });
  const workload = await alice.api("/workloads/chase");
  const job = await alice.runJob(JOB);
  const blobs = [workload.file.code.gfx950, workload.file.buffers.next.init.file];
  return { sweep, workload, job, blobs, rows: await alice.rows(sweep) };
}

/** The text of a reply; of a stream that stays open, its first part. */
async function call(user, method, path, body) {
  const headers = { Authorization: `Bearer ${user.token}` };
  const reply = await fetch(user.url + path, { method, headers, body: body && JSON.stringify(body) });
  if (!/event-stream/.test(reply.headers.get("content-type")))
    return { status: reply.status, text: await reply.text() };
  for await (const chunk of reply.body) return { status: reply.status, text: Buffer.from(chunk).toString() };
}

/** Each way to point a route at Alice's things. A route with a new kind of path or body fails here until it has one. */
function attempts({ operationId, path, requestBody }, { sweep, workload, job, blobs, rows }) {
  const names = [workload.id, "chase", "CHASE"];
  const ids = {
    jobs: [job.id, ...rows.map((row) => row.job)],
    sweeps: [sweep.id],
    blobs: [...blobs, workload.id],
    workloads: names,
    users: ["alice"],
    tokens: [1],
  };
  const bodies = {
    JobRequest: names.map((name) => ({ ...JOB, workload: name })),
    SweepFile: [...names.map((name) => ({ gpu: "mi355x", workloads: [name], space: {} })), sweep.definition],
    workload_register: [workload.file],
    Sharing: [{ shared: true }],
    RobustnessRequest: [{ draws: 1 }],
    PredictRequest: [1, 1e9, 7].map((start) => ({ set: { "param.start": start, "l1.ways": 4 }, explain: true })),
    SweepChange: [{ priority: 1 }],
    GcRequest: [{ older_than_hours: 0, jobs: true }],
    TokenRequest: [{ user: "alice" }],
    UserChange: [{ role: "admin" }],
    ...Object.fromEntries(
      ["blob_upload", "UserRequest", "Claim", "Renewal", "Reports", "Release"].map((name) => [name, [{}]]),
    ),
  };
  const takes = requestBody?.content["application/json"]?.schema.$ref?.split("/").at(-1) ?? operationId;
  const wanted = path.includes("{") ? ids[path.split("/")[3]] : [""];
  assert.ok(wanted && (!requestBody || bodies[takes]), `say how ${operationId} could name another user's upload`);
  const queries = path.endsWith("/results")
    ? ["", "?format=csv", "?columns=error,warnings&where=error||warnings"]
    : [""];
  return wanted.flatMap((id) =>
    (bodies[takes] ?? [undefined]).flatMap((body) => queries.map((rest) => [path.replace(/{\w+}/, id) + rest, body])),
  );
}

/** Said apart from the server's table: what another user may do with the thing that the path or body names. */
const OPEN_TO_OTHERS =
  /^(job_show|sweep_(show|results|analysis|baseline|predict|axes|events)|user_show|blob_upload|gc_run)$/;

async function assertPrivate(bob, hers) {
  const { operations } = await bob.contract();
  assert.ok(operations.length >= 40);
  for (const operation of operations)
    for (const [path, body] of attempts(operation, hers)) {
      const { status, text } = await call(bob, operation.method, path, body);
      const what = `${operation.method} ${path}`;
      const aimed = operation.path.includes("{") || operation.requestBody;
      if (aimed) assert.equal(status < 300, OPEN_TO_OTHERS.test(operation.operationId), `${what}: ${text}`);
      assert.ok(status < 500, `${what}: ${text}`);
      for (const secret of SECRETS) assert.doesNotMatch(text, secret, what);
    }
  assert.deepEqual(
    (await bob.api("/workloads")).items.filter(({ builtin }) => !builtin),
    [],
  );
}

describe("an upload", () => {
  const box = new Sandbox();
  let admin, alice, bob, worker, hers;
  before(async () => {
    admin = await startServer(box);
    [alice, bob] = [await admin.addUser("alice"), await admin.addUser("bob")];
    worker = await admin.addUser("rack", { role: "worker" });
    hers = await submitAsAlice(alice);
  });
  after(() => box.close());

  async function assertReadable(user) {
    const paths = [`/jobs/${hers.job.id}`, `/sweeps/${hers.sweep.id}/results`, `/workloads/${hers.workload.id}`];
    const texts = [...paths, ...hers.blobs.map((id) => `/blobs/${id}`)].map(
      async (path) => (await user.request(path)).text,
    );
    const all = (await Promise.all(texts)).join();
    for (const secret of SECRETS) assert.match(all, secret);
  }

  it("is whole to its owner and the administrator, and its files to workers", async () => {
    await assertReadable(alice);
    await assertReadable(admin);
    for (const id of hers.blobs) assert.equal((await worker.request(`/blobs/${id}`)).status, 200);
    assert.equal((await worker.api(`/workloads/${hers.workload.id}`)).shared, false);
  });

  it("gives another user nothing of its code or data on any route", () => assertPrivate(bob, hers));

  it("gives another user its figures, and says what is withheld", async () => {
    const [own, seen] = [hers.job, await bob.api(`/jobs/${hers.job.id}`)];
    assert.deepEqual([own.private, seen.private], [false, true]);
    for (const member of ["metrics", "stalls", "breakdown", "config", "bottleneck", "trust"])
      assert.deepEqual(seen.result[member], own.result[member]);
    const unnamed = (key, value) => (key === "kernel" || key === "reason" ? "(private)" : value);
    for (const member of ["params", "launches", "sensitivity", "roofline"])
      assert.deepEqual(seen.result[member], JSON.parse(JSON.stringify(own.result[member], unnamed)));
    assert.deepEqual([seen.result.outputs, seen.result.profile, seen.result.timeline], [{}, undefined, undefined]);
    assert.deepEqual(seen.result.hazards, [{ kind: "wait" }, { kind: "wait" }]);
    assert.match(
      seen.result.warnings.join("\n"),
      /^2 hazards can make results wrong on hardware\nl2.size is 16 times [^]*\n\d warnings? (is|are) withheld/,
    );
    assert.deepEqual((await bob.api(`/sweeps/${hers.sweep.id}`)).private, ["chase"]);
    const figures = (row) =>
      row.workload === "chase" ? { ...row, error: !row.error, warnings: !row.warnings.length } : row;
    assert.deepEqual((await bob.rows(hers.sweep)).map(figures), hers.rows.map(figures));
  });

  it("shows another user its figures in the dashboard, and offers nothing that would be refused", async (test) => {
    const browser = await launchBrowser();
    try {
      const { page, errors } = await signedIn(browser, test, bob, `/sweeps/${hers.sweep.id}`);
      await page.getByText("code and data of chase are private").waitFor();
      await page.locator(".designs tbody tr").first().waitFor();
      assert.equal(await page.getByText("Clone", { exact: true }).count(), 0);
      const failed = hers.rows.find((row) => row.error);
      await page.goto(`${bob.url}/jobs/${failed.job}#token=${bob.token}`);
      await page.getByText("the reason is withheld").waitFor();
      await page.goto(`${bob.url}/jobs/${hers.job.id}?view=listing#token=${bob.token}`);
      await page.getByText("this page has only figures").waitFor();
      await page.getByRole("region", { name: "Launches" }).getByText("(private)").waitFor();
      assert.deepEqual(errors, []);
      const own = await signedIn(browser, test, alice, `/jobs/${hers.job.id}`);
      await own.page.getByRole("region", { name: "Hazards" }).getByText("v_not_b32").waitFor();
    } finally {
      await browser.close();
    }
  });

  it("cannot be exported by another user, nor reached through their own workload", async () => {
    const { code, stderr } = await bob.command("export", `${hers.sweep.id}`, "-o", "stolen.tar.gz");
    assert.deepEqual([code, fs.existsSync(box.path("stolen.tar.gz"))], [2, false]);
    assert.match(stderr, /are private; their owner can/);
    const { file } = hers.workload;
    await box.output(["compile", "chase.hip", "--gpu", "mi355x", "-o", "his.hsaco"]);
    const { id } = await bob.api("/blobs", fs.readFileSync(box.path("his.hsaco")));
    await bob.refuses(
      "/workloads",
      { ...file, code: id },
      400,
      /^buffers.next.init.file: .* is another user's and not shared/,
    );
  });

  it("is everyone's while its owner shares it", async () => {
    const carol = await admin.addUser("carol");
    assert.match(await alice.output("share", "chase"), /^chase, sha256:\w+, is shared\.\n$/);
    await assertReadable(carol);
    const job = await carol.runJob({ workload: "chase", gpu: "mi355x" });
    assert.deepEqual([job.result.outputs, job.private], [hers.job.result.outputs, false]);
    await carol.output("export", `${hers.sweep.id}`, "-o", "shared.tar.gz");
    assert.match((await carol.command("unshare", "chase")).stderr, /only its owner or the administrator/);
    assert.match(await alice.output("unshare", hers.workload.id), /is private\.\n$/);
    assert.equal((await carol.api(`/jobs/${job.id}`)).private, true);
    await assertPrivate(carol, hers);
    await admin.assertSound();
  });

  it("is shared by sweep --share, and stays so", async () => {
    await submitAsAlice(alice, "--share");
    await assertReadable(bob);
    await submitAsAlice(alice);
    assert.equal((await bob.api("/workloads/chase")).shared, true);
    await admin.api(`/workloads/${hers.workload.id}`, { shared: false }, "PATCH");
    await bob.refuses("/workloads/chase", undefined, 404, /private until they share it/);
  });

  it("is private in every version once its name is unshared, and the list of uploads says so", async () => {
    const [erin, frank] = [await admin.addUser("erin"), await admin.addUser("frank")];
    const own = JSON.parse(fs.readFileSync(box.path("chase.json")));
    const share = async (user, name, description) => {
      const workloads = [box.write("rev.json", { ...own, name, description })];
      const file = box.write("revs.json", { gpu: "mi355x", workloads, space: {} });
      const id = (await user.output("sweep", file, "--share")).trim();
      return { sweep: id, id: (await user.api(`/sweeps/${id}`)).definition.workloads[0].workload };
    };
    const [first, last] = [await share(erin, "rev", "First."), await share(erin, "rev", "Last.")];
    const [other, franks] = [await share(erin, "other", "Other."), await share(frank, "rev", "Frank's.")];
    assert.match((await erin.command("unshare", last.id)).stderr, new RegExp(`${first.id}, is still shared`));
    const { stdout, stderr } = await erin.command("unshare", "REV");
    assert.deepEqual([stdout, stderr], [`rev, ${last.id}, is private.\n`, ""]);
    await bob.refuses(`/workloads/${first.id}`, undefined, 404, /another user's and not shared/);
    assert.equal((await bob.api(`/workloads/${franks.id}`)).shared, true);
    assert.match((await bob.command("rerun", first.sweep)).stderr, /: the code and data of rev are private; their/);

    await erin.output("share", "rev");
    const listed = [...(await erin.output("uploads")).matchAll(/^(\w+) +erin .* (shared|private) +(\S+)$/gm)];
    assert.deepEqual(
      listed.map((match) => match.slice(1).join(" ")),
      [`other shared ${other.id}`, `rev shared ${last.id}`, `rev private ${first.id}`],
    );
    assert.deepEqual((await bob.api("/uploads")).items, []);
    for (const mistake of [first.sweep, "rev.json"])
      assert.match((await erin.command("share", mistake)).stderr, /choose from other, rev\. .* not a sweep's number/);
  });

  it("is whole to a user who has the same code and data, whoever ran it first", async () => {
    const dave = await admin.addUser("dave");
    const own = JSON.parse(fs.readFileSync(box.path("chase.json")));
    const file = { gpu: "mi355x", workloads: [box.write("his.json", { ...own, description: "His." })], space: {} };
    await dave.output("sweep", box.write("daves.json", file));
    const job = await dave.runJob(JOB);
    assert.deepEqual([job.cached, job.private, job.result], [true, false, hers.job.result]);
    assert.notEqual(job.upload, hers.workload.id);
  });
});

for (const version of [1, 2])
  it(`a database of version ${version} opens whole, with one backup, and its uploads private`, async (test) => {
    const box = new Sandbox(test);
    const old = await startServer(box);
    const [alice, bob] = [await old.addUser("alice"), await old.addUser("bob")];
    const hers = await submitAsAlice(alice);
    const backups = () => fs.readdirSync(box.path("state/mfmasim")).filter((name) => name.endsWith(".backup"));
    assert.deepEqual(backups(), []);
    await old.process.kill("SIGTERM");
    await downgrade(box, old.database, version);
    const server = await startServer(box);
    assert.deepEqual(backups(), [`mfmasim.db.v${version}.backup`]);
    assert.deepEqual(await server.as(alice.token).api(`/jobs/${hers.job.id}`), hers.job);
    assert.deepEqual(await server.as(alice.token).rows(hers.sweep), hers.rows);
    await assertPrivate(server.as(bob.token), hers);
    await server.assertSound();
  });
