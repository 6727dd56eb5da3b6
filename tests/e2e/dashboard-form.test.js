// The form and the filters in Chromium, against the real server: input is taken as meant, or refused.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, describe, it } from "node:test";
import { button, column, field, launchBrowser, openPage, shown, state } from "./support/browser.js";
import { dropFiles } from "./support/drop.js";
import { fillWithMadeUp, madeUpFigures } from "./support/made-up.js";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";
import { writeWalk } from "./support/walk.js";

const box = new Sandbox();
let browser, server, page, errors;
before(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer(box, { workers: 0 })]);
  ({ page, errors } = await openPage(browser, server.link));
});
after(async () => {
  await browser.close();
  await box.close();
});

const group = (name) => page.getByRole("group", { name, exact: true });
const link = (name) => page.getByRole("link", { name, exact: true }).first();
const file = async () => JSON.parse(await field(page, "JSON").textContent());
const faults = () => page.locator(".field-error").allTextContents();
const drop = (...names) =>
  dropFiles(
    page.locator(".drop"),
    names.map((name) => box.path(name)),
  );

let forms = 0;
async function openForm(members = {}) {
  const wanted = { name: `Form ${++forms}`, workloads: ["gemm"], space: {}, ...members };
  await page.goto(`${server.url}/sweeps/new#file=${encodeURIComponent(JSON.stringify(wanted))}`);
  await field(page, "JSON").getByText(`"${wanted.name}"`).waitFor();
}

describe("a filter", () => {
  const space = { "hbm.gb_per_s": [2650, 5300, 8000], "l2.size": ["1MiB", "2MiB", "8MiB"] };
  const times = space["hbm.gb_per_s"].flatMap((rate) =>
    [1, 2, 8].map((size) => madeUpFigures({ "hbm.gb_per_s": rate, "l2.size": size * 2 ** 20 }).metrics.time_us),
  );
  async function filter(label, text) {
    await field(page, `Filter ${label}`).fill(text);
    await page.keyboard.press("Enter");
  }
  async function keeps(label, text, count) {
    await filter(label, text);
    await shown(page, `${count} of 9 designs`);
    assert.equal(await field(page, `Filter ${label}`).inputValue(), text);
    await button(page, "Clear filters").click();
    await shown(page, "9 designs");
  }
  before(async () => {
    const { id } = await fillWithMadeUp(server, { workloads: [TINY], space });
    await page.goto(`${server.url}/sweeps/${id}`);
  });

  it("reads lists, ranges and units", async () => {
    await keeps("L2 size", "2..8MiB", 6);
    await keeps("HBM peak", "2,650, 5,300", 6);
    await keeps("HBM peak", "≥ 5.3 TB/s", 6);
    await keeps("Time", "<0.2ms", times.filter((time) => time < 200).length);
    await keeps("L2 hit rate", "40–60%", 3);
  });

  it("leaves out a strict limit, by the figures that the table prints", async () => {
    await filter("HBM peak", ">8000");
    await shown(page, "0 of 9 designs");
    await button(page, "Clear filters").click();
    await shown(page, "9 designs");
    const printed = (await column(page, "Time")).map(Number).sort((a, b) => a - b);
    await keeps("Time", `>${printed[4]}`, 4);
    await keeps("Time", `<${printed[4]}us`, 4);
    await keeps("Time", `>=${printed[4]} µs`, 5);
    await keeps("Time", `<=${printed[4]}`, 5);
  });

  it("says why it refuses, until that is mended", async () => {
    await filter("L2 size", ">4");
    await page.getByRole("alert").getByText("L2 size: 4 needs a unit").waitFor();
    await filter("L2 size", "1MiB, 8MiB");
    await page.getByRole("alert").getByText("keeps one range").waitFor();
    await keeps("L2 size", ">4MB", 3);
    assert.equal(await page.getByRole("alert").count(), 0);
    assert.deepEqual(errors, []);
  });
});

describe("the form", () => {
  it("reads numbers as the page prints them, and says how it has read them", async () => {
    await openForm({ space: { "hbm.gb_per_s": [1], "l2.size": ["1MiB"] } });
    await field(page, "m").fill("1,024");
    await field(group("HBM peak"), "Values").fill("2,650, 5,300");
    await group("HBM peak").getByText("2 values: 2,650 GB/s · 5,300 GB/s").waitFor();
    await field(group("L2 size"), "Values").fill("2..8MiB");
    await page.getByText("is a range. Choose Even steps or Multiples").waitFor();
    await field(group("L2 size"), "Kind").selectOption("step");
    await page.getByText("From 2 MiB to 8 MiB, in steps of 2 MiB").waitFor();
    await page.getByText("8 jobs").waitFor();
    const { workloads, space } = await file();
    assert.deepEqual(workloads, [{ workload: "gemm", params: { m: 1024 } }]);
    assert.deepEqual(space, { "hbm.gb_per_s": [2650, 5300], "l2.size": { min: "2MiB", max: "8MiB", step: "2MiB" } });
  });

  it("shows all its errors at once, each beside its field with what to type", async () => {
    await openForm({
      workloads: [{ workload: "gemm", params: { m: 0, n: "4k" } }],
      space: { "mfma.cores_per_cu": [2, 3], "param.k": [0, 64], "hbm.gb_per_s": ["2,650"] },
      objectives: { enrgy_j: "min" },
      constraints: ["", "watts < 1", "param.k > 1"],
      budget: 0,
    });
    await button(page, "8 fields need mending.").waitFor();
    const wanted = [
      /^m: 0 is out of range. Type a value from 1 to 1048576\.$/,
      /^n: .* 4000 or 4096\.$/,
      /^3 will not do. Type a power of two from 1 to 16\.$/,
      /^0 is out of range/,
      /Type “2650” or “2, 650”/,
      /did you mean "energy_j"/,
      /^Unknown name "watts"/,
      /^Budget: Type a whole number from 1/,
    ];
    (await faults()).forEach((message, i) => assert.match(message, wanted[i]));
    assert.equal(await page.locator("[aria-invalid=true]").count(), 8);
    assert.equal(await field(page, "Constraint 2").getAttribute("aria-invalid"), "true");
    assert.ok(await button(page, "Start the sweep").isDisabled());
    await field(page, "m").fill("64");
    await button(page, "7 fields need mending.").waitFor();
  });

  it("says what a clone or a change of workload carries along, and refuses a key that is set and an axis", async () => {
    await openForm({
      gpu: { base: "mi300x", set: { "chip.clock_mhz": 1050 } },
      workloads: ["stream"],
      set: { "l2.ways": 8 },
      space: { "param.n": [1024], "l2.ways": [8, 16], "mfma.cores_per_cu": [32] },
    });
    await page.getByText("This key is an axis too").waitFor();
    await page.getByText("32 is out of range. Type a power of two from 1 to 16.").waitFor();
    await field(page, "Workload").selectOption("gemm");
    await page.getByText("The axis n is kept from stream, and now sets gemm's n").waitFor();
    assert.equal(await field(page, "split_k").getAttribute("placeholder"), "automatic");
    await field(page, "GPU").selectOption("mi210");
    assert.match(await group("Changes to the GPU").textContent(), /MI210 withPeak clock 1,050 MHz/);
    await button(page, "Remove the baseline's Peak clock").click();
    assert.equal((await file()).gpu, "mi210");
  });

  it("loses nothing to a change of workload, the top bar or a reload", async () => {
    await openForm({ space: { "l2.size": ["1MiB"] } });
    const typed = { m: "1,024", n: "half typed,", Values: "2, 4 MiB" };
    for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);
    async function isKept() {
      for (const [label, text] of Object.entries(typed)) assert.equal(await field(page, label).inputValue(), text);
    }
    await field(page, "Workload").selectOption("stream");
    assert.deepEqual((await file()).workloads, ["stream"]);
    await link("New sweep").click();
    await page.reload();
    await field(page, "Workload").selectOption("gemm");
    await isKept();
    await link("Sweeps").click();
    await page.getByRole("heading", { name: "Sweeps" }).waitFor();
    await link("New sweep").click();
    await isKept();
    await link("Start over").click();
    await group("Matrix cores per CU").waitFor();
    assert.equal(await field(page, "m").inputValue(), "");
  });

  it("adds nothing for keys on a closed menu, and one thing for a double click", async () => {
    await openForm();
    const before = await file();
    for (const label of ["Add an axis", "Add a workload", "Set a key in every design…"])
      for (const key of ["ArrowDown", "End", "s"]) {
        await field(page, label).press(key);
        await page.keyboard.press("Escape");
      }
    assert.deepEqual(await file(), before);
    await field(page, "Add a workload").press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await group("Workload 2").waitFor();
    await button(page, "Remove objective 1").dblclick();
    assert.deepEqual(Object.keys((await file()).objectives), ["energy_j", "area_mm2"]);
  });

  it("takes best for a parameter with choices, alone or on an axis", async () => {
    await openForm();
    await field(page, "tile").selectOption("best");
    await button(page, "type").click();
    await field(page, "Values").fill("F16 Best");
    await page.getByText("2 jobs").waitFor();
    const { workloads, space } = await file();
    assert.deepEqual([workloads[0].params, space], [{ tile: "best" }, { "param.type": ["f16", "best"] }]);
  });
});

describe("dropped files", () => {
  before(async () => {
    writeWalk(box);
    const walk = JSON.parse(fs.readFileSync(box.path("walk.json"), "utf8"));
    const params = { unroll: { choices: [2, 4] }, pad: { default: 4096, unit: "bytes", min: "1KiB" } };
    const text = JSON.stringify({ ...walk, params: { ...walk.params, ...params } }, null, 1);
    box.write("walk.json", `\uFEFF${text.replaceAll("\n", "\r\n")}`);
    await box.output(["compile", "walk.hip", "-o", "walk.hsaco"]);
  });
  const uploaded = () => group("Workload 1").getByText("The code and data of walk are private").waitFor();

  it("come code first, even beside the place for them, and join a workload that was typed in", async () => {
    await openForm({ workloads: [{ workload: "gemm", params: { m: 64 } }] });
    await dropFiles(page.locator("h1"), [box.path("walk.hsaco"), box.path("links.bin")]);
    await page.getByText("Now drop the workload file").waitFor();
    await drop("walk.json");
    await group("Workload 2").waitFor();
    assert.deepEqual((await file()).workloads, [
      { workload: "gemm", params: { m: 64 } },
      (await server.api("/workloads/walk")).id,
    ]);
  });

  it("come workload first, with a code object for its source, and replace the untouched default", async () => {
    await openForm();
    await drop("walk.json", "walk.hip");
    await page.getByText(/walk.json still needs the code object of walk.hip .* and links.bin/).waitFor();
    await page.getByLabel("Your own kernel").setInputFiles(box.path("links.bin"));
    await drop("walk.hsaco");
    await uploaded();
    assert.deepEqual((await file()).workloads, [(await server.api("/workloads/walk")).id]);
    assert.equal(await page.getByText("still needs").count(), 0);
  });

  it("offer choices that are numbers, and values for a parameter whose bound is a size", async () => {
    assert.deepEqual(await field(page, "unroll").locator("option").allTextContents(), ["2", "4", "best"]);
    await field(page, "Add an axis").selectOption("param.pad");
    assert.equal(await field(page, "Values").inputValue(), "2KiB, 4KiB, 8KiB");
    await button(page, "Remove pad").click();
  });

  it("are shared from the form, and made private again from their sweep, which says why designs failed", async () => {
    const other = await server.addUser("other");
    const status = async () => (await other.request("/workloads/walk")).status;
    assert.equal(await status(), 404);
    await button(page, "Share").click();
    await until(async () => (await status()) === 200);

    await field(page, "Add an axis").selectOption("lds.size");
    await field(page, "lds").fill("40000");
    await field(page, "Values").fill("32KiB 64KiB");
    server.startWorker();
    await button(page, "Start the sweep").click();
    await state(page, "done");
    await button(page, "Make private").click();
    await button(page, "Share").waitFor();
    assert.equal(await status(), 404);

    await shown(page, "2 designs");
    const [{ error }] = await server.rows({ id: 2 }, "where=error");
    await page.getByText(`1 design failed: ${error}`).waitFor();
    assert.equal(await page.locator("td.reason").textContent(), error);
    await field(page, "Open design 0").click();
    await page.getByText(`Design 0 failed: ${error}`).waitFor();
    assert.match(
      await field(page, "Command for Design 0").textContent(),
      /walk.json .*--set lds.size=32768 --param lds=40000/,
    );
  });
});

describe("a language model", () => {
  const config = {
    model_type: "llama",
    num_hidden_layers: 2,
    hidden_size: 1024,
    intermediate_size: 2048,
    num_attention_heads: 8,
    vocab_size: 1024,
    max_position_embeddings: 4096,
    torch_dtype: "bfloat16",
  };
  const chosen = () => field(page, "Workload").locator("option:checked").allTextContents();

  it("is dropped as a config.json, is judged by its tokens, and has tp, batch and type as axes", async () => {
    await openForm({ space: { "mfma.cores_per_cu": [2, 4, 8] } });
    await drop(box.write("config.json", config));
    await field(page, "tp").waitFor();
    assert.deepEqual(await chosen(), ["llama-2x1024"]);
    assert.deepEqual((await file()).space, {});
    for (const [axis, values] of Object.entries({ tp: "1,2", batch: "1 8 max", type: "BF16, f8" })) {
      await button(page, axis).click();
      await field(group(axis), "Values").fill(values);
    }
    await page.getByText("12 jobs").waitFor();
    const { space, objectives } = await file();
    assert.deepEqual(space, { "param.tp": [1, 2], "param.batch": [1, 8, "max"], "param.type": ["bf16", "f8"] });
    assert.deepEqual(objectives, { tokens_per_s: "max", latency_s: "min", usd_per_million_tokens: "min" });
  });

  it("is dropped as a folder, which names it, and keeps what was typed for the built-in", async () => {
    fs.mkdirSync(box.path("small-model"));
    box.write("small-model/config.json", config);
    box.write("small-model/tokenizer.json", {});
    await openForm({ objectives: { power_w: "min" } });
    await field(page, "Workload").selectOption("llm");
    await field(page, "batch").fill("max");
    await drop("small-model");
    await page.getByText("The code and data of small-model").waitFor();
    await page.getByText("1 job;").waitFor();
    const { workloads, objectives } = await file();
    assert.deepEqual(await chosen(), ["small-model"]);
    assert.deepEqual([workloads[0].params, objectives], [{ batch: "max" }, { power_w: "min" }]);
  });
});
