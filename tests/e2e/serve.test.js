// Starting a server, and how its clients come by the token.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { it } from "node:test";
import { Sandbox } from "./support/sandbox.js";
import { startServer, tinySweep } from "./support/server.js";

it("keeps the token and the database private, and lets its user's clients in", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0 });
  const database = box.path("state/mfmasim/mfmasim.db");
  assert.equal(fs.readFileSync(`${database}.token`, "utf8").trim(), server.token);
  for (const file of [database, `${database}.token`]) assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  const file = box.write("sweep.json", tinySweep(1));
  assert.equal(await box.output(["sweep", file], { env: { MFMASIM_SERVER: server.url } }), "1\n");

  const asColleague = (env) =>
    box.run(["results", "1", "--server", server.url], { env: { XDG_STATE_HOME: box.path("colleague"), ...env } });
  assert.match((await asColleague()).stderr, /set MFMASIM_TOKEN/);
  assert.equal((await asColleague({ MFMASIM_TOKEN: "wrong" })).code, 2);
  assert.equal((await asColleague({ MFMASIM_TOKEN: server.token })).code, 0);
});

it("takes the administrator's token from MFMASIM_TOKEN", async (test) => {
  const server = await startServer(new Sandbox(test), {
    env: { MFMASIM_TOKEN: "chosen+&#" },
    args: ["--db", "new/x.db"],
  });
  assert.equal(server.token, "chosen+&#");
  await server.output("sweep", server.box.write("sweep.json", tinySweep(1)), "--wait");
});

it("never has a token that was found sent to another server, even one that passes on the proof", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0 });
  const authorizations = [];
  const other = http.createServer(async (request, response) => {
    authorizations.push(request.headers.authorization);
    response.end(await (await fetch(server.url + request.url)).text());
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  test.after(() => other.close());
  const { code } = await box.run(["results", "1", "--server", `http://127.0.0.1:${other.address().port}`]);
  assert.equal(code, 2);
  assert.deepEqual(authorizations, [undefined]);
});

it("says why it cannot start", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0 });
  for (const [args, reason] of [
    [[], /another server is using this database/],
    [["--db", "b.db", "--listen", new URL(server.url).host], /cannot listen on .*in use/],
    [["--db", "b.db", "--listen", "8750"], /HOST:PORT/],
    [["--db", box.write("notes.txt", "not a database ".repeat(20))], /notes.txt: .*not a database/],
    [["--workers", "-1"], /--workers: -1 is outside 0\.\./],
  ]) {
    const { code, stderr } = await box.run(["serve", "--listen", "127.0.0.1:0", ...args]);
    assert.notEqual(code, 0);
    assert.match(stderr, reason);
  }
  await server.output("sweep", box.write("sweep.json", tinySweep(1)));
});

it("refuses a worker with the wrong token or another model", async (test) => {
  const box = new Sandbox(test);
  const server = await startServer(box, { workers: 0 });
  const { code, stderr } = await box.run(["worker", "--server", server.url], { env: { MFMASIM_TOKEN: "wrong" } });
  assert.equal(code, 2);
  assert.match(stderr, /does not know the token/);
  await server.refuses("/leases", { worker: "old", model_version: "0" }, 409, /^model_version: the worker has 0/);
});
