// The what-if sliders, in Chromium.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { button, launchBrowser, signedIn } from "./support/browser.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer } from "./support/server.js";

describe("the what-if card", () => {
  const box = new Sandbox();
  const job = { workload: "mfma-latency", params: { count: 1024 } };
  let server, browser, sweep;
  before(async () => {
    [server, browser] = await Promise.all([startServer(box), launchBrowser()]);
    sweep = await server.runSweep({
      workloads: [job],
      space: { "mfma.scale": [0.5, 1, 2, 4], "chip.clock_mhz": [1000, 1400, 1800, 2200] },
      constraints: ["mfma.scale < 4 || chip.clock_mhz > 1000"],
      baseline: true,
    });
  });
  after(() => Promise.all([browser.close(), box.close()]));

  async function open(test, { id } = sweep) {
    const { page, errors } = await signedIn(browser, test, server, `/sweeps/${id}`);
    const card = page.getByRole("region", { name: "What if" });
    const [scale, clock] = [0, 1].map((i) => card.getByRole("slider").nth(i));
    const settled = (source) => card.locator('.outcome[aria-busy="false"] .source', { hasText: source }).waitFor();
    const time = card.locator("dl > div", { has: page.getByText("Time", { exact: true }) });
    const timeUs = async () => Number(/[\d.]+/.exec(await time.locator(".value").textContent())[0]);
    return { page, errors, card, scale, clock, settled, time, timeUs };
  }

  it("starts at stock, follows the keys, keeps its place, and simulates a design", async (test) => {
    const { page, errors, card, scale, clock, settled, time, timeUs } = await open(test);
    await settled("Simulated");
    assert.equal(await clock.getAttribute("aria-valuetext"), "2,100 MHz");
    assert.match(await time.textContent(), /same/);
    assert.deepEqual(await card.locator("dt").allTextContents(), [
      "Instruction latency",
      "Time",
      "Power",
      "Energy",
      "Area",
      "Cost",
    ]);

    await scale.press("ArrowRight");
    await scale.press("ArrowRight");
    await settled("Predicted");
    assert.match(await time.textContent(), /≈.*\+\d+%.*Mean error ±[\d.]+%/);
    await card.getByText("None has this MFMA cycle scale").waitFor();
    const predicted = await timeUs();
    await page.waitForURL(/if=/);
    await page.reload();
    await settled("Predicted");
    assert.deepEqual([await scale.getAttribute("aria-valuetext"), await timeUs()], ["1.5×", predicted]);

    await button(card, "Simulate this design").click();
    await settled("Simulated");
    const real = await server.runJob({ ...job, set: { "mfma.scale": 1.5 } });
    assert.ok(real.cached);
    assert.ok(Math.abs((await timeUs()) / real.result.metrics.time_us - 1) < 0.005);
    assert.ok(Math.abs(predicted / real.result.metrics.time_us - 1) < 0.04);
    assert.doesNotMatch(await time.textContent(), /≈|error/);
    await button(card, "Open this design").click();
    await page.waitForURL(new RegExp(`/jobs/\\d+\\?sweep=${sweep.id}&workload=mfma-latency$`));
    assert.deepEqual((await server.api(new URL(page.url()).pathname)).set, { "mfma.scale": 1.5 });
    assert.deepEqual(errors, []);
  });

  it("starts at each GPU's own values, and does not call less work better", async (test) => {
    const space = { gpu: ["mi300x", "mi210"], "param.count": [256, 1024], "l2.size": ["4MiB", "8MiB"] };
    const other = await server.runSweep({ workloads: [job], space, set: { "hbm.gb_per_s": 900 }, baseline: true });
    const { page, errors, card, settled, time } = await open(test, other);
    const [gpu, count, l2] = [0, 1, 2].map((i) => card.getByRole("slider").nth(i));
    await settled("Simulated");
    assert.match(await card.getByText("Every design has").textContent(), /HBM.* 900.GB\/s/);
    await count.press("Home");
    await card.getByText("Not the same count as stock.").waitFor();
    assert.match(await time.textContent(), /[-−]\d+%/);
    assert.equal(await time.locator(".better").count(), 0);
    await gpu.press("End");
    await card.getByTitle("Stock MI210: 8 MiB").waitFor();
    assert.equal(await l2.getAttribute("aria-valuetext"), "8 MiB");
    await settled("Simulated");
    await button(card, "Open this design").click();
    await page.waitForURL(/\/jobs\/\d+$/);
    assert.equal((await server.api(new URL(page.url()).pathname)).sweep, other.id);
    assert.deepEqual(errors, []);
  });

  it("ends at the last position however late a reply is, and says why a design has no figures", async (test) => {
    const { page, errors, card, scale, clock, settled, time } = await open(test);
    await settled("Simulated");
    let release;
    const held = new Promise((resolve) => (release = resolve));
    await page.route("**/predict", (route) => held.then(() => route.continue()), { times: 1 });
    await scale.press("Home");
    await scale.press("End");
    await clock.press("Home");
    assert.ok(await button(card, "Open this design").isDisabled());
    release();
    await card.locator('.outcome[aria-busy="false"]').getByText("The sweep leaves this design out").waitFor();
    assert.ok(await button(card, "Simulate this design").isDisabled());
    await button(card, "Reset").click();
    await settled("Simulated");
    assert.match(await time.textContent(), /same/);
    assert.deepEqual(errors, []);
  });
});
