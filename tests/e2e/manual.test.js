// The man page, as man shows it, and the completion script, as bash runs it. Both must agree with --help.
import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { Sandbox } from "./support/sandbox.js";

/** Each command's name, and the options that its --help lists. */
async function commandsOf(box) {
  const names = (await box.output(["--help"])).match(/(?<=^ {2})[a-z]+/gm);
  assert.ok(names.includes("serve"));
  const optionsOf = async (name) => (await box.output([name, "--help"])).match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm) ?? [];
  return Promise.all(names.map(async (name) => [name, await optionsOf(name)]));
}

/** Gives a function from the words typed, as bash splits them, to the completions of the last. */
async function completer(box) {
  box.write("completion", await box.output(["completion"]));
  const script = `set -u; source completion; COMP_WORDS=(mfmasim "$@") COMP_CWORD=$#; _mfmasim; printf '%s\\n' "\${COMPREPLY[@]}"`;
  return async (...words) => {
    const { stdout, stderr } = await box.run(["-c", script, "bash", ...words], { command: "bash" });
    assert.equal(stderr, "");
    return stdout.split("\n").filter(Boolean).sort();
  };
}

it("has every command and option in the man page and the completions", async (test) => {
  const box = new Sandbox(test);
  box.write("mfmasim.1", await box.output(["manual"]));
  const man = await box.run(["--warnings", "-l", "mfmasim.1"], { command: "man", env: { MANWIDTH: "200" } });
  assert.equal(man.stderr, "");
  const sections = man.stdout.split(/^ {3}mfmasim /m);
  const complete = await completer(box);
  const offered = await complete("");
  for (const [name, options] of await commandsOf(box)) {
    const section = sections.find((text) => text.split(/\s/)[0] === name);
    for (const option of options.filter((each) => each !== "--help")) assert.ok(section.includes(option), option);
    assert.ok(offered.includes(name));
    assert.deepEqual(await complete(name, "--"), options.sort());
  }
});

it("completes GPUs, keys, workloads, choices and files", async (test) => {
  const box = new Sandbox(test);
  const complete = await completer(box);
  box.write("get well.json", "");
  fs.mkdirSync(box.path("folder"));
  assert.deepEqual(await complete("run", "ge"), ["gemm", "get well.json"]);
  assert.deepEqual(await complete("run", "gemm", "--json", "fo"), ["folder"]);
  assert.deepEqual(await complete("run", "--gpu", "mi300"), ["mi300a", "mi300x"]);
  assert.deepEqual(await complete("run", "--gpu", "=", "mi6"), ["mi60"]);
  assert.deepEqual(await complete("run", "--mode", "="), ["exact", "fast"]);
  assert.deepEqual(await complete("run", "--set", "l2.si"), ["l2.size="]);
  assert.deepEqual(await complete("run", "--set", "l2.size", "="), []);
  assert.deepEqual(await complete("params", "mfma.sc"), ["mfma.scale"]);
  assert.deepEqual(await complete("sweep", "ge"), ["get well.json"]);
  assert.deepEqual(await complete("serve", "--workers", ""), []);
  assert.deepEqual(await complete("no]such$(touch made)", "--x", ""), []);
  assert.equal(fs.existsSync(box.path("made")), false);
});
