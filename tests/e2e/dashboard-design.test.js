// A design's page and a comparison of two in Chromium, against the real server, in a window 768 pixels wide.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { button, cutOff, field, launchBrowser, openPage } from "./support/browser.js";
import { savedImage, watchCanvases } from "./support/canvas.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer } from "./support/server.js";

const SMALL_CHIP = { "chip.xcds": 1, "chip.cus_per_xcd": 4 };

/** Designs 0 and 2 have too little LDS for the product. */
const SWEEP = {
  name: "Scale and LDS",
  gpu: { base: "mi300x", set: { ...SMALL_CHIP, "mfma.scale": 4 } },
  workloads: [
    { label: "chain", workload: "mfma-latency", params: { count: 1024 } },
    { label: "product", workload: "gemm", params: { m: 128, n: 128, k: 128, tile: "best" } },
  ],
  space: { "mfma.scale": [1, 2], "lds.size": ["1KiB", "64KiB"] },
};

/** A model of one small layer, with one decode step, to which the framework adds 100 us. */
const MODEL = {
  name: "tiny",
  model_type: "llama",
  architectures: ["LlamaForCausalLM"],
  num_hidden_layers: 1,
  hidden_size: 256,
  intermediate_size: 512,
  num_attention_heads: 4,
  vocab_size: 1024,
};
const LLM = {
  workload: "tiny",
  params: { tp: 2, input: 16, output: 2, step_us: 100, sequence_us: 0 },
  set: SMALL_CHIP,
};

const HASTY = `extern "C" __global__ void hasty(int *values)
{
    int value;
    asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(values));
    values[1] = value;
}`;

describe("a design's page", () => {
  const box = new Sandbox();
  let browser, server, page, errors, rows;
  before(async () => {
    [browser, server] = await Promise.all([launchBrowser(), startServer(box)]);
    rows = await server.rows(await server.runSweep(SWEEP));
    ({ page, errors } = await openPage(browser, server.link, { viewport: { width: 768, height: 1024 } }));
    await watchCanvases(page);
  });
  after(async () => {
    await browser.close();
    await box.close();
  });

  const rowOf = (design, workload) => rows.find((row) => row.design === design && row.workload === workload);
  const jobOf = (...which) => rowOf(...which).job;
  const open = (path) => page.goto(`${server.url}/jobs/${path}`);
  const tab = (name) => page.locator(".tabs").getByText(name, { exact: true }).click();
  const saved = (title) => savedImage(button(page, `Save as PNG: ${title}`));
  const region = (name) => page.locator(`section[aria-label="${name}"]`);
  const tile = (label) => page.locator(".tile", { has: page.getByText(label, { exact: true }) });
  const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const verdict = () => region("Verdict").textContent();
  const stream = (n, more) => server.runJob({ workload: "stream", params: { n }, set: SMALL_CHIP, ...more });

  it("compares with its sweep's own baseline, and says why it is quicker", async () => {
    await open(jobOf(3, "chain"));
    await button(page, "Compare with stock").click();
    await heading("Design 3 against Baseline MI300X");
    // AMD gives v_mfma_f32_16x16x16_f16 16 cycles, and the two have twice and four times that.
    assert.match(await tile("Instruction latency").textContent(), /32 cycles−50% vs 64 cycles/);
    assert.match(
      await verdict(),
      /^Design 3 is 1\.[89]\d× as quick as Baseline MI300X \(MFMA cycle scale 2× against 4×\): it takes 4\d% fewer cycles at .*most of the time saved was spent waiting for matrix cores/,
    );
    assert.deepEqual(await cutOff(page), []);
  });

  it("takes a job of no sweep as a design of the sweep that it came from", async () => {
    const set = { ...SMALL_CHIP, "mfma.scale": 3 };
    const { id } = await server.runJob({ workload: "mfma-latency", params: { count: 1024 }, set });
    await open(`${id}?sweep=1&workload=chain`);
    await button(page, "Compare with stock").click();
    await heading(`Job ${id} against Baseline MI300X`);
    assert.match(await tile("Instruction latency").textContent(), /48 cycles−25% vs 64 cycles/);
    assert.equal(await page.getByRole("link", { name: SWEEP.name }).getAttribute("href"), "/sweeps/1");
  });

  it("takes the stock GPU in its own mode, and calls no winner within the sampling error", async () => {
    const exact = await stream(1024, { mode: "exact" });
    await open(exact.id);
    await button(page, "Compare with stock").click();
    await heading(`Job ${exact.id} against Stock MI300X`);
    assert.equal((await server.api(`/jobs/${new URL(page.url()).searchParams.get("against")}`)).result.mode, "exact");
    await open(`${exact.id}?against=${(await stream(1024, { set: { ...SMALL_CHIP, "dispatch.launch_us": 9 } })).id}`);
    assert.match(await verdict(), /as quick as .* The first ran in exact mode and the second in fast/);

    const sampled = await stream(2 ** 22);
    const other = await stream(2 ** 22, { set: { ...SMALL_CHIP, "dispatch.launch_us": 2.2 } });
    const error = Number((100 * sampled.result.metrics.time_error).toPrecision(2));
    await open(`${sampled.id}?against=${other.id}`);
    assert.match(await verdict(), /^The two are too close to call/);
    assert.match(await tile("Time").textContent(), new RegExp(`±${error}%`));
    assert.equal(await tile("Time").locator(".better, .worse").count(), 0);
  });

  it("calls no winner between different work, and tells two of one name apart", async () => {
    await open(`${jobOf(1, "chain")}?against=${jobOf(1, "product")}`);
    await heading("Design 1 on chain against Design 1 on product");
    assert.match(await verdict(), /^The two run different work \(chain against product\)/);
    assert.equal(await page.locator(".better, .worse").count(), 0);
    await open(`${(await stream(1024)).id}?against=${(await stream(2048)).id}`);
    assert.match(await verdict(), /^The two have different parameters \(n 1024 against 2048\)/);
  });

  it("keeps a failure's reason on every tab, and each design's name and colour beside one", async () => {
    const { error } = rowOf(0, "product");
    await open(`${jobOf(0, "chain")}?view=rooflines`);
    await page.getByText(`Design 0 failed on product: ${error}`).waitFor();
    await field(page, "Workloads").getByText("product (failed)").click();
    await page.getByText(`Design 0 failed: ${error}`).waitFor();

    await open(`${jobOf(0, "product")}?against=${jobOf(1, "product")}`);
    assert.match(await verdict(), /^Only Design 1 has a result/);
    await page.getByText(`Design 0 failed: ${error}`).waitFor();
    await region("Changes").locator("th .series-2", { hasText: "Design 1" }).waitFor();
    assert.equal(await page.locator(".track > .series-1").count(), 0);
    assert.ok((await page.locator(".track > .series-2").count()) > 0);
  });

  it("shows the price with its parts, and the winning choice ahead of the others", async () => {
    const { result } = await server.api(`/jobs/${jobOf(1, "product")}`);
    await open(jobOf(1, "product"));
    const dollars = async (where) =>
      (await where.allTextContents()).map((text) => parseFloat(text.replaceAll(",", "")));
    await page.getByText(`tile ${result.params.tile} as the best`).waitFor();
    const [[price], parts] = [
      await dollars(tile("Cost").locator(".figure")),
      await dollars(region("Cost").locator(".number")),
    ];
    assert.ok(Math.abs(price - result.metrics.cost_usd) <= 0.5);
    assert.ok(Math.abs(parts.reduce((sum, part) => sum + part) - price) < parts.length);
    const choices = await region("Candidates").locator("tbody tr").allTextContents();
    assert.equal(choices.length, result.candidates.length);
    assert.match(choices[0], new RegExp(`^tile=${result.params.tile}.*Best$`));
    assert.match(choices[1], /% more time/);
    assert.deepEqual(await cutOff(page), []);
  });

  it("saves images that say what they are of, under names of their own", async () => {
    const job = jobOf(1, "product");
    const names = new Set();
    for (const [view, title, key] of [
      ["Timeline", "One CU over time", /Busy or issuing/],
      ["Rooflines", "FLOP roofline", /Peak rate of instructions in use/],
      ["Rooflines", "Instruction roofline", /HBM [\d,]+ GB\/s/],
    ]) {
      await tab(view);
      const { name, text } = await saved(title);
      names.add(name);
      assert.match(name, new RegExp(`^job-${job}-product-fast-`));
      assert.match(
        text,
        new RegExp(`Job ${job}: Design 1 of sweep 1, Scale and LDS product \\(.*m 128.*fast mode With `),
      );
      assert.match(text, key);
      assert.doesNotMatch(text, /drag|click|wheel/i);
      assert.deepEqual(await cutOff(page), []);
    }
    assert.equal(names.size, 3);
  });

  it("lists gains by one rule, and says why the best is not the listing's bottleneck", async () => {
    const set = { ...SMALL_CHIP, "l2.size": "1MiB", "fabric.gb_per_s": 200, "mall.gb_per_s": 200 };
    await open(`${(await stream(2 ** 16, { set })).id}?view=listing`);
    await heading("Bottleneck: MALL");
    assert.deepEqual(await cutOff(page), []);
    await page.getByText("Sensitivity tries each change").click();
    await region("What would help").waitFor();
    assert.match(
      await region("Diagnosis").textContent(),
      /^Bottleneck: MALLTwice the \w+ bandwidth \(.*\) relieves it, but .* twice the L2 \(.*\) gains most: a larger cache/,
    );
    const speedUps = async (where) =>
      (await page.locator(`${where} > .levers .strong`).allTextContents()).map(parseFloat);
    const [gains, others] = [await speedUps("section"), await speedUps("details")];
    assert.ok(Math.min(...gains) >= 1.01 && Math.max(...others) <= 1.01, `${gains} against ${others}`);
    assert.ok(gains.length > 0 && (await region("More of everything").locator("details").count()));
    assert.deepEqual(await cutOff(page), []);
    assert.match((await saved("Gain against cost")).text, /stream \(.*n 65536.*No clear gain.*at least 1%/);
  });

  it("shows a language model by phase and kind, also beside another, and runs one of its parts alone", async () => {
    await server.api("/workloads", MODEL);
    const { id, result } = await server.runJob(LLM);
    await open(id);
    await tile("Token rate").waitFor();
    const labels = await region("Main figures").locator(".label").allTextContents();
    assert.ok(labels.indexOf("Token rate") < labels.indexOf("Time"));
    assert.deepEqual(await region("Time by phase").locator("dt").allTextContents(), ["Prefill", "Decode"]);
    assert.match(await region("Repeat it").textContent(), /run \S+ --gpu(?!.*model=).* --param tp=2/);
    const kind = (name) => region("Decode, by kind").locator("dl > div", { hasText: name });
    assert.match(await kind("Communication").textContent(), /% · Links between GPUs$/);
    assert.match(await kind("Framework").textContent(), /^Framework100 µs\d+% · Host software$/);
    assert.deepEqual(await cutOff(page), []);

    const part = result.parts.find(({ phase, workload }) => phase === "decode" && workload === "gemm");
    await tab("Listing");
    await button(page, `Run alone: ${part.name} of decode`).click();
    await region("Diagnosis").getByText(/^gemm/).first().waitFor();
    const { result: alone } = await server.api(new URL(page.url()).pathname);
    assert.deepEqual([alone.workload, alone.params, alone.config], ["gemm", part.params, result.config]);

    const slower = await server.runJob({ ...LLM, set: { ...LLM.set, "link.latency_us": 100 } });
    await open(`${slower.id}?against=${id}`);
    assert.match(await verdict(), new RegExp(`^Job ${id} is .* of the time saved was spent on communication in `));
    assert.equal(await kind("Communication").locator("dd").count(), 2);
    assert.deepEqual(await cutOff(page), []);
  });

  it("leads from a hazard to its two instructions in the listing", async () => {
    const launches = [{ kernel: "hasty", grid: [1], block: [1], args: ["values"] }];
    const workload = { code: box.write("hasty.hip", HASTY), buffers: { values: { type: "i32", count: 2 } }, launches };
    const sweep = { workloads: [box.write("hasty.json", workload)], set: SMALL_CHIP, space: {} };
    await server.output("sweep", box.write("sweep.json", sweep), "--wait");
    await open((await server.rows({ id: 2 }))[0].job);
    await region("Hazards").getByText("See it in the listing").click();
    await region("Instruction").getByText("it needs s_waitcnt vmcnt(0)").waitFor();
    const marked = await page.locator(".lines tr:has(.state) b").allTextContents();
    assert.deepEqual(marked, ["global_load_dword", "global_store_dword"]);
    await region("Hazards").getByText("global_load_dword").click();
    await page.locator(".lines tr[aria-current=true]", { hasText: "global_load_dword" }).waitFor();
  });

  it("counts a parameter that the workload fits to the design as part of that", async () => {
    const workloads = [{ workload: "gemm", params: { m: 512, n: 512, k: 64, cus: 4 } }];
    const [a, b] = await server.rows(
      await server.runSweep({ workloads, set: SMALL_CHIP, space: { "lds.size": ["32KiB", "64KiB"] } }),
    );
    await open(`${a.job}?against=${b.job}`);
    assert.match(await verdict(), /^Design \d is .* as quick as Design \d \(LDS size .*, tile \w+ against \w+\)/);
  });

  it("has its swept parameters beside its name", async () => {
    const [{ job }] = await server.rows(
      await server.runSweep({ workloads: ["mfma-latency"], space: { "param.count": [8] } }),
    );
    await open(job);
    assert.equal(await page.locator(".page-head .tag").textContent(), "count 8");
  });

  it("has had no error in the console", () => assert.deepEqual(errors, []));
});
