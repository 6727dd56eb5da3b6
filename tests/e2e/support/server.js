// A real server in a sandbox, on a port of its own choosing, and the API calls that tests make of it.
import assert from "node:assert/strict";
import { Contract } from "./contract.js";
import { assertSound, query } from "./database.js";
import { childrenOf, PROGRAM, until } from "./sandbox.js";

/** A job that takes milliseconds. */
export const TINY = { workload: "mfma-latency", params: { count: 16 } };

/** A sweep of `count` such jobs. */
export function tinySweep(count, more = {}) {
  return { workloads: [TINY], space: { "hbm.latency": { min: 1, max: count, step: 1 } }, ...more };
}

/** Workers that neither yield to the other tests nor wait for a stuck job. */
const PROMPT = ["--nice", "0", "--drain-seconds", "0"];

/** `launcher` is the command line up to "serve". */
export async function startServer(
  box,
  { workers = 1, listen = "127.0.0.1:0", args = [], env, database, launcher = [PROGRAM] } = {},
) {
  const [command, ...words] = [...launcher, "serve", "--listen", listen, "--workers", `${workers}`, ...PROMPT, ...args];
  const process = box.start(database ? [...words, "--db", database] : words, { command, env });
  const [link, url, token] = await until(() => {
    assert.ok(!process.over, process.stderr);
    return /(https?:\S+)\/#token=(\S+)\n/.exec(process.stdout);
  });
  database ??= box.path("state/mfmasim/mfmasim.db");
  const adminToken = decodeURIComponent(token);
  return new Server({ box, process, link: link.trim(), url, token: adminToken, adminToken, database, launcher });
}

/** Every server of one program has the same. */
let contract;

class Server {
  constructor(members) {
    Object.assign(this, members);
  }

  /** The same server, with another's token in its requests and commands. */
  as(token) {
    return new Server({ ...this, token, env: { MFMASIM_TOKEN: token } });
  }

  async addUser(name, settings = {}) {
    return this.as((await this.api("/users", { name, ...settings })).token);
  }

  contract() {
    const headers = { Authorization: `Bearer ${this.adminToken}` };
    contract ??= fetch(`${this.url}/api/v1/openapi.json`, { headers }).then(
      async (reply) => new Contract(await reply.text()),
    );
    return contract;
  }

  /** A POST if there is a body. The reply must be as the OpenAPI document says. */
  async fetch(path, body, { token = this.token, method = body === undefined ? "GET" : "POST", headers } = {}) {
    const contract = await this.contract();
    const response = await fetch(this.url + path, {
      method,
      headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const json = /json/.test(response.headers.get("content-type")) ? JSON.parse(text) : undefined;
    const reply = { status: response.status, headers: response.headers, text, json };
    contract.check(method, path.split("?")[0], reply);
    return reply;
  }

  request(path, body, options) {
    return this.fetch(`/api/v1${path}`, body, options);
  }

  /** The reply to a request that must succeed. */
  async api(path, body, method) {
    const { status, text, json } = await this.request(path, body, { method });
    assert.ok(status < 300, text);
    return json;
  }

  async refuses(path, body, status, detail) {
    const reply = await this.request(path, body);
    assert.equal(reply.status, status, reply.text);
    assert.equal(reply.headers.get("content-type"), "application/problem+json");
    assert.equal(reply.json.status, status);
    assert.match(reply.json.detail, detail);
  }

  finishedJob({ id }) {
    return this.api(`/jobs/${id}?wait=120`);
  }

  finishedSweep({ id }) {
    return this.api(`/sweeps/${id}?wait=120`);
  }

  async runJob(job) {
    return this.finishedJob(await this.api("/jobs", job));
  }

  async runSweep(sweep) {
    return this.finishedSweep(await this.api("/sweeps", sweep));
  }

  untilRunning({ id }) {
    return until(async () => (await this.api(`/jobs/${id}`)).state === "running");
  }

  /** Every row, a page at a time. */
  async rows({ id }, query = "") {
    const rows = [];
    for (let cursor = ""; cursor !== null;) {
      const page = await this.api(`/sweeps/${id}/results?${query}${cursor && `&cursor=${cursor}`}`);
      rows.push(...page.items);
      cursor = page.next;
    }
    return rows;
  }

  /** Runs a client command against this server. */
  command(...args) {
    return this.box.run([...args, "--server", this.url], { env: this.env });
  }

  output(...args) {
    return this.box.output([...args, "--server", this.url], { env: this.env });
  }

  startWorker(...args) {
    return this.box.start(["worker", "--server", this.url, "--slots", "1", ...PROMPT, ...args]);
  }

  /** Runs a job so that the worker's one slot has a process, and stops that process. It then holds its next job. */
  async freezeSlot(worker) {
    await this.runJob({ ...TINY, set: { "l1.latency": 77 } });
    const slot = await until(() => childrenOf(worker)[0]);
    process.kill(slot, "SIGSTOP");
    return slot;
  }

  async startStuckJob() {
    const job = await this.api("/jobs", TINY);
    await this.untilRunning(job);
    return job;
  }

  /** The rows that a statement gives on its database. */
  async sql(statement) {
    return (await query(this.box, this.database, [statement], this.launcher.slice(0, -1)))[0];
  }

  assertSound() {
    return assertSound(this.box, this.database, this.launcher.slice(0, -1));
  }

  localWorker() {
    return until(() => childrenOf(this.process.pid)[0]);
  }
}
