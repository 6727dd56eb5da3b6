// A temporary folder in which a test runs the program under test, and the processes that it starts there.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const PROGRAM = path.resolve(process.env.MFMASIM ?? "build/mfmasim");

/** Only a hang should reach this, even under the sanitizers on a busy machine. */
const PATIENCE_MS = 120_000;

/** Polls until `look` gives something, and returns that. */
export async function until(look, patience = PATIENCE_MS) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(20)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`never happened: ${look}`);
}

function status(pid) {
  try {
    const [state, parent] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    return { alive: state !== "Z", parent: Number(parent) };
  } catch {
    return { alive: false };
  }
}

export const isAlive = (pid) => status(pid).alive;

export function childrenOf(pid) {
  const pids = fs.readdirSync("/proc").map(Number).filter(Boolean);
  return pids.filter((child) => status(child).parent === pid && isAlive(child));
}

class Process {
  stdout = "";
  stderr = "";

  constructor(command, args, options) {
    this.child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    this.pid = this.child.pid;
    for (const name of ["stdout", "stderr"])
      this.child[name].setEncoding("utf8").on("data", (text) => (this[name] += text));
    this.ended = once(this.child, "close").then(([code]) => Object.assign(this, { code, over: true }));
  }

  kill(signal) {
    this.child.kill(signal);
    return this.ended;
  }
}

export class Sandbox {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "mfmasim-test-"));
  processes = [];

  /** Closes itself when the test ends. Without a test, the caller closes it. */
  constructor(test) {
    test?.after(() => this.close());
  }

  path(name) {
    return path.join(this.folder, name);
  }

  write(name, content) {
    const raw = typeof content === "string" || Buffer.isBuffer(content);
    fs.writeFileSync(this.path(name), raw ? content : JSON.stringify(content));
    return name;
  }

  start(args, { command = PROGRAM, env = {} } = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^MFMASIM_(SERVER|TOKEN)$|_proxy$/i.test(name));
    const whole = { ...Object.fromEntries(inherited), XDG_STATE_HOME: this.path("state"), ...env };
    this.processes.push(new Process(command, args, { cwd: this.folder, env: whole }));
    return this.processes.at(-1);
  }

  run(args, options) {
    return this.start(args, options).ended;
  }

  /** The standard output of a command that must succeed. */
  async output(args, options) {
    const { code, stdout, stderr } = await this.run(args, options);
    assert.equal(code, 0, stderr);
    return stdout;
  }

  /** Whatever is still running must stop cleanly when asked, and no process may have upset a sanitizer. */
  async close() {
    const running = this.processes.filter(({ over }) => !over);
    await Promise.all(running.map((each) => each.kill("SIGTERM")));
    fs.rmSync(this.folder, { recursive: true });
    for (const { code, stderr } of running) assert.equal(code, 0, stderr);
    for (const { stderr } of this.processes) assert.doesNotMatch(stderr, /Sanitizer|runtime error|CRITICAL/);
  }
}
