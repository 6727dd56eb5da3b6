// What keeps one client, report or dry run from costing the others anything.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { it } from "node:test";
import { PROGRAM, Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";

/** Resolves once the text has been sent. */
async function connect(test, server, text) {
  const socket = net.connect(new URL(server.url).port, "127.0.0.1");
  socket.heard = "";
  socket.on("data", (data) => (socket.heard += data)).on("error", () => {});
  test.after(() => socket.destroy());
  await once(socket, "connect");
  socket.write(text);
  return socket;
}

it("a report that is refused fails its own job, and costs the rest of its batch nothing", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0, args: ["--lease-seconds", "3600"] });
  const sweep = await server.api("/sweeps", tinySweep(6));
  await until(async () => (await server.sql("SELECT added FROM sweeps"))[0][0]);
  const large = await server.api("/jobs", { ...TINY, analyses: ["timeline"] });

  // It takes no report until one batch has them all, and never a timeline.
  let gathered = false;
  const proxy = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    if (request.url.endsWith("/report")) {
      gathered ||= JSON.parse(body).items.length === 7;
      if (!gathered || body.includes('\\"timeline\\"')) return response.writeHead(gathered ? 413 : 503).end();
    }
    const onward = http.request(server.url + request.url, { method: request.method, headers: request.headers });
    onward.on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    onward.on("error", () => response.destroy()).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  test.after(() => proxy.close().closeAllConnections());
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const worker = box.start(["worker", "--server", url, "--slots", "1"], { env: { MFMASIM_TOKEN: server.token } });
  await until(() => /refused a report/.test(worker.stderr));
  assert.match((await server.api(`/jobs/${large.id}?wait=20`)).error, /^the server refused this job's report: .*413/);
  assert.equal((await server.finishedSweep(sweep)).counts.done, 6);
  await worker.kill("SIGTERM");
});

it("clients without a token cannot keep the others out", async (test) => {
  // 256 files make 64 connections, and 16 of those may be strangers'.
  const launcher = ["prlimit", "--nofile=256", PROGRAM];
  const server = await startServer(new Sandbox(test), { workers: 0, launcher });
  const me = `GET /api/v1/me HTTP/1.1\r\nHost: box\r\nAuthorization: Bearer ${server.token}\r\n\r\n`;
  const regular = await connect(test, server, me);
  await until(() => regular.heard);
  const starts = [
    "",
    "GET /api/v1/me HTTP/1.1\r\n",
    "GET /healthz HTTP/1.1\r\nHost: box\r\n\r\n",
    me.replace("r ", "r x"),
  ];
  const strangers = [];
  for (let i = 0; i < 100; i++) {
    strangers.push(await connect(test, server, starts[i % starts.length]));
    if (i % 20 === 19) await until(() => strangers.filter((each) => !each.closed).length <= 16, 20_000);
  }
  assert.equal((await server.api("/me")).name, "admin");
  regular.write(me);
  await until(() => regular.heard.match(/200 OK/g).length === 2);
});

it("a user's large bodies wait for each other, and for nobody else's", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 0 });
  const [alice, bob] = [await server.addUser("alice"), await server.addUser("bob")];
  const upload = (user, size) =>
    connect(
      test,
      server,
      `POST /api/v1/blobs HTTP/1.1\r\nHost: box\r\nAuthorization: Bearer ${user.token}\r\n` +
        `Expect: 100-continue\r\n${size}\r\n\r\n`,
    );
  const stalled = [
    await upload(alice, `Content-Length: ${2 ** 31}`),
    await upload(alice, "Transfer-Encoding: chunked"),
  ];
  await until(() => stalled.every((each) => /100 Continue/.test(each.heard)));
  const third = await upload(alice, `Content-Length: ${2 ** 20}`);
  await bob.api("/blobs", Buffer.alloc(2 ** 20, 1));
  await alice.api("/jobs", TINY);
  assert.equal(third.heard, "");
  stalled[0].destroy();
  await until(() => /100 Continue/.test(third.heard));
});

it("a dry run stops checking when its effort is spent, and says so", async (test) => {
  const server = await startServer(new Sandbox(test), { workers: 0 });
  const values = { min: 1, max: 4096, step: 1 };
  const space = { "param.tokens": values, "param.batch": values };
  const file = { workloads: ["transformer-layer"], space, sampler: "random" };
  const { designs, warnings } = await server.api("/dry-runs?effort_ms=1", file);
  assert.equal(designs, 100);
  const unchecked = warnings.filter((text) => !/ will fail on .* batch \* tokens must be at most/.test(text));
  assert.match(unchecked.join(), /^there was no time to try every value[^,]*,[^,]*$/);
  assert.deepEqual((await server.api("/dry-runs?effort_ms=1", tinySweep(2))).warnings, []);
});
