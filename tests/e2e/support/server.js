// A real server in a sandbox, on a port of its own choosing, and the API calls that tests make of it.
import assert from "node:assert/strict";
import { childrenOf, until } from "./sandbox.js";

/** A job that takes milliseconds. */
export const TINY = { workload: "mfma-latency", params: { count: 16 } };

/** A sweep of `count` such jobs. */
export function tinySweep(count, more = {}) {
  return { workloads: [TINY], space: { "hbm.latency": { min: 1, max: count, step: 1 } }, ...more };
}

/** Workers that neither yield to the other tests nor wait for a stuck job. */
const PROMPT = ["--nice", "0", "--drain-seconds", "0"];

export async function startServer(box, { workers = 1, listen = "127.0.0.1:0", args = [], env } = {}) {
  const process = box.start(["serve", "--listen", listen, "--workers", `${workers}`, ...PROMPT, ...args], { env });
  const link = await until(() => {
    assert.ok(!process.over, process.stderr);
    return /(http:\S+)\/#token=(\S+)\n/.exec(process.stdout);
  });
  return new Server(box, process, link);
}

class Server {
  constructor(box, process, [link, url, token]) {
    Object.assign(this, { box, process, link: link.trim(), url, token: decodeURIComponent(token) });
  }

  /** A POST if there is a body. */
  async request(path, body, { token = this.token, method = body === undefined ? "GET" : "POST" } = {}) {
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const json = /json/.test(response.headers.get("content-type")) ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  }

  /** The reply to a request that must succeed. */
  async api(path, body) {
    const { status, text, json } = await this.request(path, body);
    assert.ok(status === 200 || status === 201, text);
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
    return this.box.run([...args, "--server", this.url]);
  }

  output(...args) {
    return this.box.output([...args, "--server", this.url]);
  }

  startWorker(...args) {
    return this.box.start(["worker", "--server", this.url, "--slots", "1", ...PROMPT, ...args]);
  }

  localWorker() {
    return until(() => childrenOf(this.process.pid)[0]);
  }
}
