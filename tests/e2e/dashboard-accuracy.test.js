// The Accuracy page in Chromium, against the real server: its figures are those of the server's own model.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { button, cutOff, field, launchBrowser, openPage } from "./support/browser.js";
import { savedImage, watchCanvases } from "./support/canvas.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer } from "./support/server.js";

const GROUP = "Instruction issue and LDS";

describe("the comparison with real GPUs", () => {
  const box = new Sandbox();
  let browser, server, page, errors, model, stored;
  before(async () => {
    [browser, server] = await Promise.all([launchBrowser(), startServer(box, { workers: 0 })]);
    model = (await server.fetch("/healthz")).json.model_version;
    ({ page, errors } = await openPage(browser, server.link, { viewport: { width: 768, height: 1024 } }));
    await watchCanvases(page);
    // Whichever model the stored figures are of, here it is not the server's.
    stored = { ...(await (await fetch(`${server.url}/assets/accuracy.json`)).json()), model_version: "earlier" };
    await page.route("**/assets/accuracy.json", (route) => route.fulfill({ json: stored }));
    await page.goto(`${server.url}/accuracy?stored=0`);
  });
  after(async () => {
    await browser.close();
    await box.close();
  });

  const saved = (title) => savedImage(button(page, `Save as PNG: ${title}`));
  const region = (name) => page.locator(`section[aria-label="${name}"]`);
  const figures = () => region("Mean errors").locator(".figure").allTextContents();
  const cells = (name, row) => region(name).locator("tr", { hasText: row }).locator("td").allTextContents();
  const percent = (error) => `${Math.abs(error).toFixed(1)}%`;

  it("has no error in time or power before a case has run on its model, but has those of area", async () => {
    await region("Cases to run")
      .getByText(/^0 of [\d,]+ cases/)
      .waitFor();
    assert.match(await page.locator(".page-head").textContent(), new RegExp(`${model}, which this server runs`));
    assert.deepEqual((await figures()).slice(0, 3), ["–", "–", "–"]);
    const { metrics } = JSON.parse(await box.output(["run", "stream", "--gpu", "mi100", "--param", "n=1", "--json"]));
    assert.equal((await cells("By GPU", "MI100"))[8], percent(100 * (metrics.area_mm2 / 750 - 1)));
    assert.deepEqual(await cutOff(page), []);
  });

  it("shows an earlier model's figures only as that, by GPU and with the held-out error first", async () => {
    await page.getByText("See an earlier model's figures").click();
    await page.getByText("These figures are not this server's").waitFor();
    const { held_out, fitted } = stored.gpus.find(({ name }) => name === "mi300x");
    const clocks = stored.groups.find(({ name }) => name === "clock").cases.filter(({ gpu }) => gpu === "mi300x");
    const power = clocks.reduce((sum, each) => sum + Math.abs(each.error_percent), 0) / clocks.length;
    assert.deepEqual(await cutOff(page), []);
    const means = stored.programs.flatMap((each) => each.held_out.mean_error_percent ?? []).sort((a, b) => a - b);
    const median = (means[(means.length - 1) >> 1] + means[means.length >> 1]) / 2;
    await region("Mean errors")
      .locator(".tile")
      .first()
      .getByText(`median ${percent(median)}`)
      .waitFor();
    await region("By GPU").getByText("MI300X").click();
    await page.getByText("in time on the stock MI300X").waitFor();
    const expected = [held_out.mean_error_percent, fitted.mean_error_percent, power];
    assert.deepEqual((await figures()).slice(0, 3), expected.map(percent));
    assert.match((await saved(GROUP)).text, /MI300X, on model earlier in fast mode/);
    await page.getByText("See its own figures").click();
  });

  it("runs cases as jobs on request, can cancel them, and shows their figures as they come", async () => {
    await field(page, "GPU").selectOption("mi250x");
    await region("By what is measured").getByText("A stencil").waitFor();
    await button(page, `Run: ${GROUP}`).click();
    await button(page, "Cancel their jobs").click();
    await button(page, `Run: ${GROUP}`).click();
    await page.getByText("No worker is connected").waitFor();
    assert.equal((await server.api("/jobs/1")).state, "cancelled");
    server.startWorker();

    const { name, text } = await saved(GROUP);
    assert.match(name, new RegExp(`^${model}-mi250x-accuracy-issue`));
    assert.match(text, new RegExp(`MI250X, on model ${model} .*Fitted`));
    await region("Cases to run")
      .getByText(/^1 of \d+ cases/)
      .waitFor();
  });

  it("gives each kind of case the figure that `validate` does", async () => {
    const chosen = [
      "mi250x lds",
      "mi300x empty block=256 blocks=32768",
      "mi100 stream layout=single op=copy n=1048576",
    ];
    const casesOf = ({ groups }) => groups.flatMap(({ cases }) => cases);
    const figuresOf = (comparison) => casesOf(comparison).map(({ name, simulated }) => [name, simulated]);
    for (const match of chosen) {
      const own = () => server.api(`/accuracy?stored=0&match=${encodeURIComponent(match)}`);
      for (const { request } of casesOf(await own()).flatMap(({ runs }) => runs)) await server.runJob(request);
      const direct = JSON.parse(await box.output(["validate", "--json", "--jobs", "1", "--match", match]));
      assert.deepEqual(figuresOf(await own()), figuresOf(direct));
    }
  });

  it("has had no error in the console", () => assert.deepEqual(errors, []));
});
