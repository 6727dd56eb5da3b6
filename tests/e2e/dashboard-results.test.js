// A sweep's page in Chromium, against the real server: its plots, tiles and table mean what they seem to.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { button, column, field, launchBrowser, openPage, plot, shown } from "./support/browser.js";
import { savedImage, textsOf, watchCanvases } from "./support/canvas.js";
import { fillWithMadeUp, madeUpFigures } from "./support/made-up.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer, TINY } from "./support/server.js";
import { uploadWalk } from "./support/walk.js";

const [LINES, HEAT_MAP] = ["Effect of one axis", "Two axes together"];

const box = new Sandbox();
let browser, server, page, errors;
before(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer(box, { workers: 0 })]);
  ({ page, errors } = await openPage(browser, server.link));
  await watchCanvases(page);
});
after(async () => {
  await browser.close();
  await box.close();
  assert.deepEqual(errors, []);
});

async function visit({ id }, query = "") {
  await page.goto(`${server.url}/sweeps/${id}?${query}`);
  await page.locator(".designs tbody tr").first().waitFor();
}

const region = (name) => page.getByRole("region", { name, exact: true });
const caption = (title) => region(title).locator("> small").textContent();
const tileText = async (label) => (await page.locator(".tile", { hasText: label }).innerText()).replace(/\s+/g, " ");

/** The heat map's figures are the last that it writes, a row at a time from the bottom. */
const cells = async (count) => (await textsOf(plot(page, HEAT_MAP))).slice(-count);

// Only made-up results can have chosen errors, and differ between the modes, at no cost. They come before any worker.
describe("a sweep of sampled results", () => {
  /** Time is 100 us over the clock's ratio to stock's, and 1% less in exact mode. */
  function figures(set, { mode }) {
    const isExact = mode === "exact";
    const time_us = ((isExact ? 99 : 100) * 2100) / (set["chip.clock_mhz"] ?? 2100);
    const { metrics, bottleneck } = madeUpFigures(set);
    return { metrics: { ...metrics, time_us, time_error: isExact ? 0 : 0.02 }, bottleneck };
  }
  // The store would hand the made-up results to any other sweep of the same work.
  const workloads = [{ ...TINY, params: { count: 17 } }];
  const sweepOf = (space, more) =>
    fillWithMadeUp(server, { workloads, space, objectives: { time_us: "min" }, baseline: true, ...more }, figures);

  it("measures a refined design against the stock GPU in exact mode", async () => {
    const sweep = await sweepOf({ "chip.clock_mhz": [1050, 2100] }, { refine: { top: 1 } });
    await visit(sweep, "relative=stock");
    assert.deepEqual(await column(page, "Time"), ["2.00", "1.00"]);
    assert.match(await tileText("Lowest time"), /\(exact\) 99 µs same/);
    assert.match(await tileText("Stock MI300X"), /\(exact\) 99 µs .* In fast mode: 100 µs/);
    await server.refuses(`/sweeps/${sweep.id}/baseline?mode=slow`, undefined, 400, /^mode: /);
  });

  it("shows no win where an expression sets the refined stock design against the baseline", async () => {
    const objectives = { "stock.time_us / time_us": "max" };
    await visit(await sweepOf({ "chip.clock_mhz": [1050, 2100] }, { objectives, refine: { top: 1 } }));
    assert.match(await tileText("Highest"), /\(exact\) 1(\.0+)? same/);
  });

  it("shows no win within the sampling error", async () => {
    const sweep = await sweepOf({ "chip.clock_mhz": [2100, 2121, 4200], "l2.ways": [8, 16] });
    await visit(sweep);
    assert.deepEqual(await column(page, "Sampling error"), Array(6).fill("2.0"));
    assert.equal(await page.locator(".tile .change.better").textContent(), "−50%");
    await visit(sweep, "f.chip.clock_mhz=~2121");
    assert.match(await tileText("Lowest time"), /−1.0% \(sampling error 2%\) .* within the sampling error/);
    assert.equal(await page.locator(".tile .change.better").count(), 0);
    assert.ok((await textsOf(plot(page, HEAT_MAP))).includes("Sampling error, up to 2%, covers every difference"));
  });
});

describe("a sweep that is not all at stock", () => {
  /** Time is a workload's `count`, plus 100 us over the clock's ratio to stock's. */
  function figures(set, { params }) {
    const time_us = Number(params.count ?? 10) + (100 * 2100) / (set["chip.clock_mhz"] ?? 2100);
    const { metrics, bottleneck } = madeUpFigures(set);
    return { metrics: { ...metrics, time_us }, bottleneck };
  }
  const sweepOf = (file) =>
    fillWithMadeUp(server, { objectives: { time_us: "min" }, baseline: true, ...file }, figures);
  const chain = { ...TINY, params: { count: 300 } };
  const clockAndWays = { "chip.clock_mhz": [1050, 2100, 4200], "l2.ways": [8, 16] };
  let two;
  before(async () => {
    const workloads = [{ workload: "stream", params: { n: 999 } }, chain];
    two = await sweepOf({ workloads, space: { ...clockAndWays, "param.count": [21, 300] } });
  });

  it("holds a parameter that only another workload has", async () => {
    await visit(two, "relative=stock&hz=objective.time_us");
    assert.equal(await caption(HEAT_MAP), "Held: count at 300 (as set).");
    // The root of 210 / 110 times 500 / 400, then 1, and the root of 60 / 110 times 350 / 400.
    assert.deepEqual((await cells(6)).sort(), ["0.691", "0.691", "1.00", "1.00", "1.54", "1.54"]);
    assert.match(await tileText("Lowest overall time"), /Not the same count as stock\..* count 21$/);
    await visit(two, "f.param.count=300");
    assert.deepEqual(await column(page, "count"), Array(6).fill("300"));
  });

  it("keeps a relative filter's meaning on another workload", async () => {
    await visit(two, "relative=stock&f.param.count=300");
    await field(page, "Filter Time").fill("<1");
    await page.keyboard.press("Enter");
    await shown(page, "2 of 12 designs");
    await button(page, "mfma-latency").click();
    await page.getByRole("heading", { name: "Designs on mfma-latency" }).waitFor();
    assert.deepEqual(await column(page, "Time"), ["0.875", "0.875"]);
  });

  it("says what every design has that the stock GPU has not", async () => {
    const space = { ...clockAndWays, "l2.size": ["8MiB"] };
    await visit(await sweepOf({ workloads: [chain], set: { "power.cap_w": 500, "mall.size": "256MiB" }, space }));
    const sentence = "Every design has power cap 500 W (stock: 750 W) and L2 size 8 MiB (stock: 4 MiB).";
    assert.equal(await page.locator(".fixed").textContent(), sentence);
    assert.equal(await caption(HEAT_MAP), sentence);
  });

  it("says whose stock value it holds, where the GPU varies", async () => {
    const space = { gpu: ["mi300x", "mi210"], "chip.clock_mhz": [1050, 1700], "l2.size": ["4MiB", "8MiB"] };
    await visit(await sweepOf({ workloads: [chain], space }));
    assert.equal(await caption(HEAT_MAP), "Held: L2 size at 4 MiB (as on the stock MI300X).");
  });
});

describe("a sweep of three axes", () => {
  // AMD gives v_mfma_f32_16x16x16_f16 16 cycles, which only the scale changes.
  const space = { "mfma.cores_per_cu": [2, 4, 8], "l2.size": ["2MiB", "4MiB", "16MiB"], "mfma.scale": [0.5, 1] };
  let sweep;
  before(async () => {
    server.startWorker();
    sweep = await server.runSweep({ name: "Cores and cache", workloads: [TINY], space, baseline: true });
  });

  it("holds the other axes at stock, unless asked for the best over them", async () => {
    await visit(sweep, "relative=stock");
    assert.deepEqual(await cells(9), Array(9).fill("1.00"));
    assert.ok((await textsOf(plot(page, HEAT_MAP))).includes("As on the stock MI300X"));
    assert.equal(await caption(LINES), "Held: MFMA cycle scale at 1 (stock).");
    await field(region(HEAT_MAP), "Other axes").selectOption("best over the rest");
    assert.match(await caption(LINES), /is the design with the lowest instruction latency over MFMA cycle scale/);
    assert.deepEqual(await cells(9), Array(9).fill("0.500"));
    assert.ok(!(await textsOf(plot(page, HEAT_MAP))).includes("As on the stock MI300X"));
  });

  it("says what is held where stock is filtered out, is no value of an axis, or is seldom in a sample", async () => {
    await visit(sweep, "f.mfma.scale=0.5");
    assert.equal(await caption(HEAT_MAP), "Held: MFMA cycle scale at 0.5 (stock: 1).");
    const wider = { ...space, "mfma.scale": [4, 2], "param.count": [8, 16] };
    await visit(await server.runSweep({ workloads: [TINY], space: wider }));
    assert.equal(await caption(HEAT_MAP), "Held: MFMA cycle scale at 2 (stock: 1) and count at 16 (as set).");
    assert.deepEqual(await cells(9), Array(9).fill("32"));
    await visit(await server.runSweep({ workloads: [TINY], space: wider, sampler: "lhs", budget: 4 }));
    assert.match(await caption(HEAT_MAP), /^Too few designs agree .* Each cell is the design with the lowest/);
  });

  it("saves images that stand on their own, each under its own name", async () => {
    await visit(sweep, "f.l2.size=4194304~");
    const images = [];
    for (const save of await page.getByRole("button", { name: "Save as PNG" }).all())
      images.push(await savedImage(save));
    for (const { text } of images) {
      assert.match(text, /Sweep \d+: Cores and cache Workload: mfma-latency \(.*count 16.*\) On MI300X, in fast mode/);
      assert.match(text, /Filters: L2 size ≥ 4 MiB \(12 of 18 designs\)/);
      assert.doesNotMatch(text, /drag|click|…/i);
    }
    assert.match(images[0].text, /Other designs Stock MI300X .* Held: MFMA cycle scale at 1 \(stock\).$/);
    await button(page, "Clear filters").click();
    images.push(await savedImage(button(page, `Save as PNG: ${LINES}`)));
    assert.equal(new Set(images.map(({ name }) => name)).size, 6);
    assert.match(images[5].name, /^sweep-\d+-mfma-latency-lines-instruction-latency-.*\.png$/);
  });

  it("shows its rows' warnings, its preset's error and each design's price", async () => {
    await visit(sweep);
    const rows = await server.rows(sweep, "where=design>=0");
    assert.equal(await region("Warnings").innerText(), `⚠ 6 designs: ${rows.at(-1).warnings[0]}`);
    const price = ({ cost_usd }) => Math.round(cost_usd).toLocaleString("en");
    assert.deepEqual(await column(page, "Cost"), rows.slice(0, 14).map(price));
    assert.ok((await tileText("Stock MI300X")).includes(`${price(rows[9])} USD`));

    const other = await server.runSweep({ workloads: [TINY], space: { gpu: ["mi300x", "mi355x"] } });
    await visit(other);
    const { trust } = (await server.api("/gpus")).items.find(({ name }) => name === "mi355x");
    await page.getByText(`${trust.error_percent}% in time on the stock MI355X. ${trust.measured}`).waitFor();
  });

  it("goes to the top when it is sorted, and adds nothing for an arrow key on a closed menu", async () => {
    await visit(sweep);
    await page.getByText("Rows 1 to 14 of 18").waitFor();
    await page.locator(".virtual").press("End");
    await field(page, "Open design 17").waitFor();
    await page.locator("th").getByRole("button", { name: "Design" }).click();
    await field(page, "Open design 0").waitFor();

    const size = () => page.evaluate(() => [history.length, document.querySelectorAll("select, canvas, .chip").length]);
    const before = await size();
    for (const key of ["ArrowDown", "ArrowDown", "ArrowUp"]) await field(region(LINES), "Metric").press(key);
    await page.waitForURL(/[?&]y=/);
    assert.deepEqual(await size(), before);
  });

  it("has nothing cut off at 768 px", async (test) => {
    await page.setViewportSize({ width: 768, height: 1024 });
    test.after(() => page.setViewportSize({ width: 1440, height: 900 }));
    const many = { ...space, "chip.clock_mhz": [1500, 2100], "power.cap_w": [500, 750] };
    await visit(await server.runSweep({ workloads: [TINY], space: many, sampler: "lhs", budget: 6, baseline: true }));
    await plot(page, HEAT_MAP).waitFor();
    for (const canvas of await page.locator("canvas").all()) assert.doesNotMatch((await textsOf(canvas)).join(), /…/);
    const cut = await page
      .locator("main *")
      .evaluateAll((all) =>
        all
          .filter((each) =>
            each.closest(".virtual")
              ? each.matches("td, th span") && each.scrollWidth > each.clientWidth
              : each.getBoundingClientRect().right > innerWidth,
          )
          .map((each) => each.outerHTML),
      );
    assert.deepEqual(cut, []);
  });
});

describe("a sweep of a user's workload", () => {
  let walk;
  before(async () => (walk = await uploadWalk(server)));

  describe("beside a built-in, on a baseline of its own", () => {
    let sweep, rows;
    const rowOf = (design, label) => rows.find((row) => row.design === design && row.workload === label);
    before(async () => {
      sweep = await server.runSweep({
        gpu: { base: "mi300x", set: { "chip.clock_mhz": 1050 } },
        workloads: [TINY, { workload: "walk", params: { lds: 40000 } }],
        space: { "lds.size": ["32KiB", "64KiB"], "mfma.scale": [1, 2] },
        baseline: true,
      });
      rows = await server.rows(sweep);
    });

    it("has tiles and a table of the chosen workload, or says overall", async () => {
      await visit(sweep);
      for (const label of ["mfma-latency", "walk"]) {
        await button(page, label).click();
        await page.getByRole("heading", { name: `Designs on ${label}` }).waitFor();
        const time = rowOf(2, label).time_us.toPrecision(3);
        assert.match(await tileText(`Lowest time on ${label}`), new RegExp(`${time} µs same`));
        assert.equal((await column(page, "Time"))[2], time);
      }
      const overall = Math.sqrt(rowOf(2, "walk").time_us * rowOf(2, "mfma-latency").time_us).toPrecision(3);
      assert.match(await tileText("Lowest overall time"), new RegExp(`${overall} µs same Overall: `));
      assert.equal((await column(page, "Overall time"))[2], overall);
      assert.match(await tileText("Baseline MI300X"), /Peak clock 1,050 MHz/);
    });

    it("keeps a failed design's reason on the workload where it ran", async () => {
      await visit(sweep);
      const { error } = rowOf(0, "walk");
      await page.getByText(`2 designs failed on walk: ${error}`).waitFor();
      assert.equal(await page.locator(".standing", { hasText: "failed on walk" }).first().getAttribute("title"), error);
    });

    it("compares two ticked designs on one workload", async () => {
      await visit(sweep);
      await field(page, "Compare design 2").check();
      await button(page, "walk").click();
      await field(page, "Compare design 3").check();
      const href = await page.getByRole("link", { name: "Compare the two" }).getAttribute("href");
      assert.equal(href, `/jobs/${rowOf(2, "walk").job}?against=${rowOf(3, "walk").job}`);
    });

    it("reruns a ticked design over the guesses", async () => {
      await visit(sweep, "pick=3");
      await button(page, "Test the ticked designs against the model's guesses…").click();
      const offered = await region("Test against the guesses").locator("b").textContent();
      await button(page, "Start the test").click();
      // Its matrix cores take twice the cycles, so it takes more time, as its tile would say.
      const change = region("Design 3").locator("tr", { hasText: "Overall time" }).locator(".change").first();
      assert.match(await change.textContent(), /^\+\d/);
      assert.equal(await change.getAttribute("title"), "worse");
      const { jobs } = await server.api(`${new URL(page.url()).pathname}/cancel`, {});
      assert.equal(offered, `${jobs} jobs`);
    });
  });

  it("leads with tokens and latency if it defines them, and names the choice that won", async () => {
    const params = { ...walk.params, steps: { choices: [64, 4] }, batch: 1 };
    const metrics = { tokens_per_s: "100 * batch", latency_s: "2 + batch", ttft_ms: "10 * batch" };
    await server.api("/workloads", { ...walk, name: "talk", params, metrics });
    const workloads = [{ workload: "talk", params: { steps: "best" } }];
    await visit(await server.runSweep({ workloads, space: { "param.batch": [1, 2, 4] }, baseline: true }));
    await shown(page, "3 designs");
    assert.match(
      await tileText("Highest token rate"),
      /400 tokens\/s 4× Not the same batch as stock. Time to first token: 40 ms .* batch 4 Best steps 4$/,
    );
    assert.match(
      await tileText("Stock MI300X"),
      /first token: 10 ms .* No design here beats it in time to first token/,
    );
    assert.equal(await page.locator(".tile").count(), 2);
    assert.equal(await page.locator("canvas").first().getAttribute("aria-label"), "Token rate against latency");
  });
});
