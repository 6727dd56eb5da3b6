// The dashboard in Chromium, against the real server: from a question to a design, and what can go wrong on the way.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import {
  brush,
  button,
  column,
  download,
  field,
  launchBrowser,
  openPage,
  plot,
  shown,
  signedIn,
  state,
  swipe,
} from "./support/browser.js";
import { query } from "./support/database.js";
import { fillWithMadeUp, madeUpFigures, madeUpSweep } from "./support/made-up.js";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";

const MARKUP = `<img src=x onerror="document.title='ran'"><b>bold</b>`;

const shell = (server, script, env) => server.box.output(["-c", script], { command: "sh", env });

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const open = (...where) => signedIn(browser, ...where);

describe("from a question to a design", () => {
  const box = new Sandbox();
  let server, page, errors;
  before(async () => {
    server = await startServer(box, { workers: 0 });
    ({ page, errors } = await openPage(browser, server.link));
  });
  after(async () => {
    await page.close();
    await box.close();
  });

  it("signs in by link, and takes the token out of the address", async () => {
    await page.getByText("No sweeps yet").waitFor();
    assert.equal(page.url(), `${server.url}/`);
    const policy = (await fetch(server.url)).headers.get("content-security-policy");
    assert.match(policy, /default-src 'none'/);
    assert.doesNotMatch(policy, /unsafe|\*/);
  });

  it("builds a sweep in the form, which its URL restores", async () => {
    await page.getByRole("navigation").getByRole("link", { name: "New sweep" }).click();
    await field(page, "Name").fill(MARKUP);
    await field(page, "Workload").selectOption("mfma-latency");
    await field(page, "count").fill("16");
    await button(page, "Remove Matrix cores per CU").click();
    await button(page, "MFMA cycle scale").click();
    await field(page, "Values").fill("1, 4, 2");
    await button(page, "L2 size").click();
    const l2 = page.getByRole("group", { name: "L2 size" });
    await l2.getByText("MI300X: 4 MiB").waitFor();
    await field(l2, "Kind").selectOption("factor");
    await field(l2, "To").fill("4MiB");
    await page.getByText("7 jobs").waitFor();
    await page.reload();

    assert.deepEqual(JSON.parse(await field(page, "JSON").textContent()), {
      name: MARKUP,
      gpu: "mi300x",
      workloads: [TINY],
      space: { "mfma.scale": [1, 4, 2], "l2.size": { min: "2MiB", max: "4MiB", factor: 2 } },
      objectives: { time_us: "min", energy_j: "min", area_mm2: "min" },
      baseline: true,
    });
    await button(page, "Start the sweep").click();
    await page.getByText("Results will appear").waitFor();
    assert.equal(page.url(), `${server.url}/sweeps/1`);
  });

  it("fills in as the sweep runs, with its name as text", async () => {
    await page.getByText("No worker is connected").waitFor();
    server.startWorker();
    await state(page, "done");
    await shown(page, "6 designs");
    assert.deepEqual(await column(page, "MFMA cycle scale"), ["1", "1", "4", "4", "2", "2"]);
    assert.equal(await page.locator("h1 .name").textContent(), MARKUP);
    assert.equal(await page.locator("main img, h1 b").count(), 0);
    assert.equal(await page.title(), `${MARKUP} · mfmasim`);
  });

  it("filters everything by a brush, sorts, shows values against stock, and keeps it all in the URL", async () => {
    await brush(plot(page, "Effect of one axis"), [0.2, 0.4], [0.49, 0.4]);
    await shown(page, "4 of 6 designs");
    await page.getByText("over the selected designs").waitFor();
    await page.locator("th").getByRole("button", { name: "MFMA cycle scale" }).click();
    await page.reload();
    await shown(page, "4 of 6 designs");
    assert.deepEqual(await column(page, "MFMA cycle scale"), ["2", "2", "4", "4"]);
    // AMD gives v_mfma_f32_16x16x16_f16 16 cycles.
    assert.deepEqual(await column(page, "Instruction latency"), ["32", "32", "64", "64"]);
    await button(page, "Relative to stock").click();
    assert.deepEqual(await column(page, "Instruction latency"), ["2.00", "2.00", "4.00", "4.00"]);
  });

  it("exports the rows as CSV, and a plot as an image", async () => {
    const { text } = await server.request("/sweeps/1/results?format=csv");
    assert.equal((await download(button(page, "Export CSV"))).toString(), text);
    const image = await download(button(page, "Save as PNG: Effect of one axis"));
    const orangePixels = await page.evaluate(async (base64) => {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer);
      return pixels.filter((pixel) => pixel === 0xff009fe6).length;
    }, image.toString("base64"));
    assert.ok(orangePixels > 1000, "the second line is drawn");
  });

  it("opens a design from a plot by keyboard, with a command that repeats it", async () => {
    await plot(page, "Two axes together").press("ArrowRight");
    await page.locator(".tip").getByText("Design 4").waitFor();
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Design 4" }).waitFor();
    const changes = await page.getByRole("region", { name: "Changes" }).locator("td.number").allTextContents();
    assert.deepEqual(changes, ["1×", "2×", "4 MiB", "2 MiB"]);

    const command = await field(page, "Command for Design 4").textContent();
    const repeated = JSON.parse(
      await shell(server, `${command.replace("mfmasim", '"$PROGRAM"')} --json`, { PROGRAM: server.launcher[0] }),
    );
    const { result } = await server.api(new URL(page.url()).pathname);
    assert.deepEqual([repeated.config, repeated.metrics], [result.config, result.metrics]);
  });

  it("compares it with the stock GPU, and two designs with each other", async () => {
    const latency = page.locator(".tile", { hasText: "Instruction latency" });
    await button(page, "Compare with stock").click();
    await page.getByRole("heading", { name: "Design 4 against Stock MI300X" }).waitFor();
    assert.match(await latency.textContent(), /32 cycles2× vs 16 cycles/);
    await page.locator(".crumb").click();
    await shown(page, "4 of 6 designs");
    await field(page, "Compare design 5").check();
    await field(page, "Compare design 2").check();
    await page.getByRole("link", { name: "Compare the two" }).click();
    await page.getByRole("heading", { name: "Design 5 against Design 2" }).waitFor();
    assert.match(await latency.textContent(), /32 cycles−50% vs 64 cycles/);
  });

  it("opens a design from anywhere in its row", async () => {
    await page.goBack();
    await page
      .locator(".designs tbody tr", { has: field(page, "Open design 5") })
      .locator("td")
      .last()
      .click();
    await page.getByRole("heading", { name: "Design 5", exact: true }).waitFor();
  });

  it("clones the sweep, and shows a curl command that submits the same", async () => {
    await page.locator(".crumb").click();
    await page.getByRole("link", { name: "Clone" }).click();
    await page.getByText("6 already stored").waitFor();
    await button(page, "curl").click();
    const clone = JSON.parse(
      await shell(server, await field(page, "curl").textContent(), { MFMASIM_TOKEN: server.token }),
    );
    assert.deepEqual(clone.definition, (await server.api("/sweeps/1")).definition);
  });

  it("keeps the theme that was chosen", async () => {
    await button(page, "Dark theme").click();
    await page.reload();
    await button(page, "Light theme").waitFor();
    assert.equal(await page.evaluate("getComputedStyle(document.body).colorScheme"), "dark");
  });

  it("has had no error in the console", () => assert.deepEqual(errors, []));
});

describe("the dashboard", () => {
  it("filters, brushes and scrolls more designs than it draws one by one", async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0 });
    const sweep = await fillWithMadeUp(server, madeUpSweep(4, 7));
    const { page, errors } = await open(test, server, `/sweeps/${sweep.id}`);
    const designs = (
      await server.rows(sweep, "limit=10000&where=design>=0&columns=" + Object.keys(sweep.definition.space))
    ).map((row) => ({
      ...row,
      ...madeUpFigures(row).metrics,
    }));
    const passing = (passes) => shown(page, `${designs.filter(passes).length.toLocaleString("en")} of 2,401 designs`);
    await shown(page, "2,401 designs");
    await page.locator(".virtual").press("End");
    await field(page, "Open design 2400").waitFor();

    await field(page, "Filter Peak clock").fill(">1500");
    await field(page, "Filter Energy").fill("50..100");
    await page.keyboard.press("Enter");
    await passing((each) => each["chip.clock_mhz"] > 1500 && each.energy_j >= 0.05 && each.energy_j <= 0.1);
    await button(page, "Clear filters").click();

    await brush(plot(page, "Every axis at once"), [0.05, 0.15], [0.05, 0.47]);
    await passing((each) => each["chip.cus_per_xcd"] >= 36);
    await brush(plot(page, "Trade-off"), [0.1, 0.4], [0.5, 0.8]);
    await button(page, "Remove the filter on Time").waitFor();
    const ranges = [...new URL(page.url()).searchParams].map(([key, range]) => [
      key.slice(2),
      ...range.split("~").map(Number),
    ]);
    assert.equal(ranges.length, 3);
    await passing((each) => ranges.every(([name, low, high]) => each[name] >= low && each[name] <= high));

    await button(page, "Clear filters").click();
    await button(page, "Pareto front").click();
    await shown(page, `${(await server.api(`/sweeps/${sweep.id}/analysis`)).front} of 2,401 designs`);
    assert.deepEqual(errors, []);
  });

  it("brushes an axis of numbers and expressions by touch, and opens a design at the second tap", async (test) => {
    const server = await startServer(new Sandbox(test));
    await server.runSweep({
      workloads: ["mfma-latency"],
      space: { "param.count": [16, "8 * mfma.cores_per_cu", 48, 64], "mfma.scale": [1, 2] },
    });
    const tablet = { hasTouch: true, viewport: { width: 820, height: 1100 } };
    const { page, errors } = await open(test, server, "/sweeps/1?x=param.count", tablet);
    const lines = plot(page, "Effect of one axis");
    await swipe(lines, [0.02, 0.4], [0.5, 0.4]);
    await shown(page, "4 of 8 designs");
    await page.getByText("over the selected designs").waitFor();
    assert.deepEqual(await column(page, "count"), ["16", "16", "8 * mfma.cores_per_cu", "8 * mfma.cores_per_cu"]);
    await swipe(lines, [0.5, 0.8], [0.5, 0.1]);
    await until(() => page.evaluate("scrollY > 0"));

    const tap = () => plot(page, "Two axes together").tap({ position: { x: 120, y: 60 } });
    await tap();
    await page.locator(".tip").getByText("Design 1").waitFor();
    await shown(page, "4 of 8 designs");
    await tap();
    await page.getByRole("heading", { name: "Design 1" }).waitFor();
    assert.deepEqual(errors, []);
  });

  it("keeps a refined design in its place, and simulates the stock GPU on request", async (test) => {
    const server = await startServer(new Sandbox(test));
    const space = { "mfma.scale": [4, 2, 8, 16] };
    await server.runSweep({ workloads: [TINY], space, constraints: ["mfma.scale < 16"], refine: { top: 1 } });
    const { page, errors } = await open(test, server, "/sweeps/1");
    await shown(page, "3 designs");
    await page.getByText("1 design kept out by constraints").waitFor();
    assert.deepEqual(await column(page, "MFMA cycle scale"), ["4", "2", "8"]);
    const marks = await page.locator("tbody .pick").allTextContents();
    assert.deepEqual(
      marks.map((text) => text.includes("exact")),
      [false, true, false],
    );
    await button(page, "Simulate it").click();
    await button(page, "Relative to stock").click();
    assert.deepEqual(await column(page, "Instruction latency"), ["4.00", "2.00", "8.00"]);
    assert.deepEqual(errors, []);
  });

  it("shows an older model's search against that model's stock GPU", async (test) => {
    const box = new Sandbox(test);
    const older = await startServer(box);
    const space = { "mfma.scale": [2, 4] };
    await older.runSweep({ workloads: [TINY], space, sampler: "search", budget: 2, baseline: true });
    await older.process.kill("SIGTERM");
    await query(box, older.database, [
      "UPDATE sweeps SET model_version = 'old'",
      "UPDATE runs SET model_version = 'old', input_hash = id",
    ]);
    const { page, errors } = await open(test, await startServer(box, { workers: 0 }), "/sweeps/1?relative=stock");
    await page.getByText("These results are from model old").waitFor();
    await plot(page, "Search progress").waitFor();
    assert.deepEqual((await column(page, "Instruction latency")).sort(), ["2.00", "4.00"]);
    assert.deepEqual(errors, []);
  });
});
