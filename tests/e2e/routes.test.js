// Every route in the table, as the OpenAPI document lists them: whom it lets in, and what it replies.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { follow } from "./support/events.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";
import { uploadWalk } from "./support/walk.js";

/** Said apart from the table, so that a slip there cannot open a route. Any other is for users and the administrator. */
const ROLES = {
  admin: ["user_add", "user_change", "user_remove", "backup_download"],
  "worker admin": ["lease_claim", "lease_renew", "lease_report", "lease_release"],
  "user worker admin": ["blob_download", "workload_show", "user_self", "openapi_show", "metrics_show"],
};
const rolesOf = ({ operationId }) =>
  (Object.keys(ROLES).find((roles) => ROLES[roles].includes(operationId)) ?? "user admin").split(" ");

/** Whatever changes a numbered thing is for its owner. */
const isOwned = ({ method, path }) =>
  method !== "GET" && path.includes("{id}") && !/\/(rerun|robustness|predict)$/.test(path);

describe("every route", () => {
  const box = new Sandbox();
  let admin, alice, bob, worker, revoked, contract, guarded;

  before(async () => {
    admin = await startServer(box);
    alice = await admin.addUser("alice");
    bob = await admin.addUser("bob");
    worker = await admin.addUser("rack", { role: "worker" });
    revoked = await admin.api("/tokens", {});
    await admin.api(`/tokens/${revoked.id}`, undefined, "DELETE");
    await alice.runJob(TINY);
    await alice.runSweep(tinySweep(2));
    contract = await admin.contract();
    guarded = contract.operations.filter(({ path }) => path !== "/healthz");
  });
  after(() => box.close());

  /** Job 1, sweep 1 and token 1 are Alice's. */
  const call = ({ method, path }, token) =>
    admin.fetch(path.replace(/{\w+}/, "1"), method === "GET" ? undefined : {}, { method, token });

  it("refuses a missing, wrong or revoked token", async () => {
    assert.ok(guarded.length >= 38);
    for (const operation of guarded)
      for (const [token, detail] of [
        ["", /is needed/],
        ["wrong", /does not know/],
        [admin.token.slice(0, -1), /does not know/],
        [revoked.token, /revoked/],
      ]) {
        const { status, headers, json } = await call(operation, token);
        assert.deepEqual([status, headers.get("www-authenticate")], [401, "Bearer"], operation.operationId);
        assert.match(json.detail, detail);
      }
  });

  it("refuses the wrong role", async () => {
    for (const operation of guarded) {
      assert.deepEqual(operation["x-roles"], rolesOf(operation), operation.operationId);
      for (const [role, { token }] of Object.entries({ user: alice, worker }))
        if (!rolesOf(operation).includes(role))
          assert.equal((await call(operation, token)).status, 403, `${operation.operationId} as a ${role}`);
    }
  });

  it("refuses to change what is another's", async () => {
    for (const operation of guarded) {
      assert.equal(operation["x-owner-only"], isOwned(operation), operation.operationId);
      if (isOwned(operation)) assert.equal((await call(operation, bob.token)).status, 403, operation.operationId);
    }
    await bob.refuses("/tokens", { user: "alice" }, 403, /only the administrator/);
    assert.equal((await alice.api("/sweeps/1")).counts.done, 2);
  });

  it("replies as the document says", async () => {
    const file = await uploadWalk(admin);
    await admin.api("/workloads/walk", { shared: true }, "PATCH");
    const { model_version } = (await admin.fetch("/healthz", undefined, { token: "" })).json;
    const special = {
      job_submit: () => bob.api("/jobs", TINY),
      sweep_dry_run: () => bob.api("/dry-runs", tinySweep(2)),
      robustness_show: async () =>
        bob.api(`/sweeps/${(await bob.api("/sweeps/1/robustness", { top: 1, draws: 1 })).id}/robustness`),
      sweep_predict: () => bob.api("/sweeps/1/predict", { set: { "hbm.latency": 2 } }),
      blob_upload: () => bob.api("/blobs", "bytes"),
      blob_download: () => worker.api(`/blobs/${file.code.gfx942}`),
      workload_register: () => bob.api("/workloads", file),
      workload_show: () => worker.api("/workloads/walk"),
      user_show: () => bob.api("/users/ALICE"),
      user_change: () => admin.api("/users/bob", { storage_bytes_max: "1GiB", sweep_cpu_hours_max: 2 }, "PATCH"),
      user_remove: () => admin.addUser("carol").then(() => admin.api("/users/carol", undefined, "DELETE")),
      lease_claim: () => worker.api("/leases", { worker: "w", model_version }),
      lease_renew: () => worker.api("/leases/renew", { worker: "w", items: [{ token: "t" }] }),
      lease_report: () => worker.api("/leases/report", { items: [{ token: "t", outcome: "returned" }] }),
      lease_release: () => worker.api("/leases/release", { worker: "w" }),
      events_follow: () => follow(bob, "/events"),
    };
    const deletesLast = [...guarded].sort((a, b) => (a.method === "DELETE") - (b.method === "DELETE"));
    for (const operation of deletesLast) {
      if (special[operation.operationId]) await special[operation.operationId]();
      if (contract.seen.has(operation.operationId)) continue;
      const reader = operation.method === "GET" ? bob : alice;
      const { status, text } = await call(operation, (rolesOf(operation).includes("user") ? reader : admin).token);
      assert.ok(status < 300, `${operation.operationId}: ${text}`);
    }
    assert.equal(contract.seen.size, contract.operations.length);
  });

  it("would be caught if its reply strayed from the document", () => {
    contract.assertFits("Blob", { id: "x", size: 1 });
    for (const stray of [{ id: "x" }, { id: "x", size: "1" }, { id: "x", size: 1, more: 1 }])
      assert.throws(() => contract.assertFits("Blob", stray));
  });
});
