// The dashboard's controls, in Chromium against the real server.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { button, field, launchBrowser, signedIn, state } from "./support/browser.js";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, tinySweep } from "./support/server.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const open = (...where) => signedIn(browser, ...where);

describe("the dashboard", () => {
  it("offers every example that needs no files, and pauses, resumes, cancels and retries one", async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0 });
    const { page, errors } = await open(test, server);
    await page.getByText("No sweeps yet").waitFor();
    const links = await page
      .getByRole("link", { name: "Edit first" })
      .evaluateAll((all) => all.map(({ hash }) => hash));
    assert.ok(links.length > 1);
    for (const link of links)
      await server.api("/dry-runs?effort_ms=1", decodeURIComponent(link.slice("#file=".length)));

    await page.getByRole("link", { name: "Edit first" }).first().click();
    for (const link of links.slice(0, 2)) {
      const { name, space } = JSON.parse(decodeURIComponent(link.slice("#file=".length)));
      if (link !== links[0]) await page.goto(`${server.url}/sweeps/new${link}`);
      await field(page, "JSON").getByText(name).waitFor();
      assert.deepEqual(JSON.parse(await field(page, "JSON").textContent()).space, space);
    }

    await page.getByRole("link", { name: "Sweeps", exact: true }).click();
    await page.getByRole("button", { name: "Run " }).first().click();
    for (const [verb, next] of Object.entries({
      Pause: "paused",
      Resume: "queued",
      Cancel: "cancelled",
      Retry: "queued",
    })) {
      await button(page, verb).click();
      await state(page, next);
      const { counts, jobs } = await server.api("/sweeps/1");
      assert.equal(counts.cancelled, verb === "Cancel" ? jobs : 0);
    }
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
    const first = await openTab(server.link, "0 of 1 job");
    const second = await openTab(`${server.url}/sweeps/${id}`, "Results will appear");
    await second.getByText("Sign out").click();
    await first.getByLabel("Token").waitFor();
    await first.goto(server.link);
    await first.getByText("0 of 1 job").waitFor();
    for (const tab of context.pages()) await tab.close();
    const last = await openTab(server.url, "paste a token");
    assert.equal(await last.evaluate("localStorage.length + sessionStorage.length"), 0);
  });

  it("says when its token is revoked or the server has gone, and recovers from both", async (test) => {
    const box = new Sandbox(test);
    const server = await startServer(box, { workers: 0 });
    await server.api("/sweeps", tinySweep(1));
    const { page } = await open(test, await server.addUser("guest"), "/sweeps/1");
    await state(page, "queued");
    assert.equal(await button(page, "Cancel").count(), 0, "it is another's sweep");
    await page.getByRole("link", { name: "Clone" }).click();
    await field(page, "Name").fill("Half written");
    await page.waitForURL(/Half/);
    await server.api("/users/guest", undefined, "DELETE");
    await page.getByText("does not know that token").waitFor();
    await page.getByLabel("Token").fill(server.token);
    await button(page, "Sign in").click();
    assert.equal(await field(page, "Name").inputValue(), "Half written");
    await button(page, "Run one job to estimate the time").click();
    await until(async () => (await server.request("/jobs/2")).status === 200);

    await server.process.kill("SIGTERM");
    await page.getByText("not answering").waitFor();
    await startServer(box, { listen: new URL(server.url).host });
    await page.getByText("At once").waitFor();
    await until(async () => (await page.getByText("not answering").count()) === 0);
    await page.goBack();
    await page.getByRole("region", { name: "Where the cycles went" }).waitFor();
  });
});
