// The dashboard, in Chromium. CHROMIUM names the browser where it is not on the PATH.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { chromium } from "playwright-core";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, TINY, tinySweep } from "./support/server.js";

const MARKUP = `<img src=x onerror="document.title='ran'"><b>bold</b>`;

function findChromium() {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  return process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file));
}

describe("the dashboard", () => {
  let browser;
  before(async () => (browser = await chromium.launch({ executablePath: findChromium() })));
  after(() => browser.close());

  async function openPage(test, url) {
    const page = await browser.newPage();
    const errors = [];
    page.setDefaultTimeout(120_000);
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    test.after(() => page.close());
    await page.goto(url);
    return { page, errors };
  }

  const column = (page, number) => page.locator(`.results tbody td:nth-child(${number})`).allTextContents();

  it("signs in by link, and fills in a sweep as it runs, with names as text", async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0 });
    const { page, errors } = await openPage(test, server.link);
    await page.getByText("No sweeps yet").waitFor();
    assert.equal(page.url(), `${server.url}/`);

    const workloads = [{ ...TINY, label: MARKUP }, TINY];
    const sweep = await server.api("/sweeps", { name: MARKUP, workloads, space: { "mfma.scale": [1, 4, 2] } });
    await page.getByRole("link", { name: MARKUP }).click();
    await page.getByText("Results will appear").waitFor();
    assert.equal(page.url(), `${server.url}/sweeps/${sweep.id}`);
    server.startWorker();
    await page.getByText("6 of 6 jobs").waitFor();
    await until(async () => (await column(page, 1)).length === 6);

    assert.equal((await column(page, 1))[0], MARKUP);
    assert.equal(await page.locator("h1 .name").textContent(), MARKUP);
    assert.equal(await page.locator("main img, main b").count(), 0);
    assert.equal(await page.title(), `${MARKUP} · mfmasim`);
    assert.deepEqual(errors, []);
  });

  it("plots, sorts and exports, and keeps the view in the URL", async (test) => {
    const server = await startServer(new Sandbox(test));
    const sweep = await server.runSweep({
      workloads: [TINY],
      space: { "mfma.scale": [1, 4, 2], "l2.size": ["1MiB", "2MiB"] },
    });
    const { page, errors } = await openPage(test, `${server.url}/sweeps/${sweep.id}#token=${server.token}`);
    await page.locator("select[name=y]").selectOption("time_us");
    await page.getByRole("button", { name: "time_us" }).click();
    await page.locator("th[aria-sort=ascending] button").click();
    await page.reload();

    const plot = page.getByRole("img", { name: "time_us (µs) against mfma.scale" });
    await plot.waitFor();
    assert.deepEqual(await column(page, 1), ["4", "4", "2", "2", "1", "1"]);
    assert.deepEqual(await page.locator(".key span").allTextContents(), ["1 MiB", "2 MiB"]);
    await until(() =>
      plot.evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.some((red, i) => i % 4 === 0 && red - data[i + 2] > 150); // the second line is orange
      }),
    );

    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
    const { text } = await server.request(`/sweeps/${sweep.id}/results?format=csv`);
    assert.equal(fs.readFileSync(await download.path(), "utf8"), text);
    assert.deepEqual(errors, []);
  });

  it("passes the token to a new tab, and keeps none once the tabs are closed", async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0 });
    const { id } = await server.api("/sweeps", tinySweep(1));
    const context = await browser.newContext();
    test.after(() => context.close());
    async function openTab(url, text) {
      const tab = await context.newPage();
      await tab.goto(url);
      await tab.getByText(text).waitFor({ timeout: 120_000 });
      return tab;
    }
    const first = await openTab(server.link, "0 of 1");
    const second = await openTab(`${server.url}/sweeps/${id}`, "Results will appear");
    await second.getByText("Sign out").click();
    await first.getByLabel("Token").waitFor();
    await openTab(server.link, "0 of 1");
    for (const tab of context.pages()) await tab.close();
    const last = await openTab(server.url, "paste a token");
    assert.equal(await last.evaluate("localStorage.length + sessionStorage.length"), 0);
  });

  it("asks for a token when it has a wrong one, and says when the server has gone", async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0 });
    await server.api("/sweeps", tinySweep(1, { name: "waiting" }));
    const { page } = await openPage(test, `${server.url}/#token=wrong`);
    assert.match(await page.getByRole("alert").textContent(), /does not know that token/);
    await page.getByLabel("Token").fill(server.token);
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByRole("link", { name: "waiting" }).waitFor();
    await server.process.kill("SIGTERM");
    assert.match(await page.getByRole("alert").textContent(), /not answering/);
  });
});
