// The dashboard's controls, in Chromium against the real server.
import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { button, field, launchBrowser, openPage, signedIn, state } from "./support/browser.js";
import { fillWithMadeUp, madeUpSweep } from "./support/made-up.js";
import { Sandbox, until } from "./support/sandbox.js";
import { startServer, tinySweep } from "./support/server.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const open = (...where) => signedIn(browser, ...where);

describe("the controls", () => {
  const box = new Sandbox();
  let server, page, filled;
  before(async () => {
    server = await startServer(box, { workers: 0 });
    filled = await fillWithMadeUp(server, madeUpSweep(2, 6));
  });
  after(() => box.close());
  const active = async () => (await server.api("/sweeps?active=1")).items.map(({ id }) => id);
  const cancel = (id) => server.api(`/sweeps/${id}/cancel`, {});
  beforeEach(async () => {
    ({ page } = await openPage(browser, server.link));
    await page.getByText(filled.name).waitFor();
  });
  afterEach(async () => {
    await page.close();
    for (const id of await active()) await cancel(id);
  });

  /** The second half comes once the page has changed, as a person's does. */
  async function doubleClick(target, changed) {
    await target.click();
    await changed();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }

  it("take a double click on Cancel or Retry for one", async () => {
    const { id } = await server.api("/sweeps", tinySweep(2));
    await page.goto(`${server.url}/sweeps/${id}`);
    const asked = [];
    page.on("request", (request) =>
      asked.push(...(/(cancel|retry|pause|resume)$/.exec(request.url())?.slice(1) ?? [])),
    );
    await doubleClick(button(page, "Cancel"), () => state(page, "cancelled"));
    await doubleClick(button(page, "Retry"), () => state(page, "queued"));
    await button(page, "Pause").click();
    await page.getByRole("status").getByText("Paused by admin.", { exact: true }).waitFor();
    assert.deepEqual(asked, ["cancel", "retry", "pause"]);
  });

  /** Returns the id of the sweep that the server made all the same. */
  async function startWithoutReply() {
    await page.getByRole("link", { name: "New sweep" }).first().click();
    await page.route("**/api/v1/sweeps", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, "Start the sweep").click();
    await page.getByRole("alert").getByText("No reply came").waitFor();
    return (await active())[0];
  }

  it("make one sweep though the reply to Start is lost, and drop the error with its cause", async () => {
    const id = await startWithoutReply();
    await field(page, "Name").fill("changed");
    await page.getByRole("alert").waitFor({ state: "detached" });
    await field(page, "Name").fill("");
    await page.reload();
    await button(page, "Start the sweep").click();
    await state(page, "queued");
    assert.deepEqual(await active(), [id]);
  });

  it("make a new sweep if the one whose reply was lost has been cancelled, or was long ago", async () => {
    await cancel(await startWithoutReply());
    await button(page, "Start the sweep").click();
    await state(page, "queued");
    await startWithoutReply();
    assert.equal((await active()).length, 2);
    await page.clock.setFixedTime(Date.now() + 3600_000);
    await button(page, "Start the sweep").click();
    await state(page, "queued");
    assert.equal((await active()).length, 3);
  });

  it("resume a sweep that has reached its limit on CPU time, or its owner's", async () => {
    const owner = await server.addUser("owner", { sweep_cpu_hours_max: 2 });
    const { id, model_version } = await owner.api("/sweeps", tinySweep(3, { cpu_hours_max: 1 }));
    async function spend(hours) {
      const claim = { worker: "spender", model_version, count: 1 };
      const [{ token }] = (await server.api("/leases?wait=60", claim)).items;
      await server.api("/leases/report", { items: [{ token, outcome: "failed", text: "x", cpu_us: hours * 36e8 }] });
    }
    await page.goto(`${server.url}/sweeps/${id}`);
    await spend(1);
    await page.getByText("This sweep has reached its limit, 1 CPU hour.").waitFor();
    assert.doesNotMatch(await page.locator(".notice").last().textContent(), /mfmasim|`/);
    await field(page, "CPU hours").fill("0,5");
    await button(page, "Resume").click();
    await page.getByText("Type more than the 1 CPU hours").waitFor();
    await field(page, "CPU hours").fill("2,5");
    await button(page, "Resume").click();
    await button(page, "Pause").waitFor();
    await spend(1);
    await page.getByText("the limit on each of owner's sweeps, 2 CPU hours").waitFor();
    await button(page, "Resume").click();
    await button(page, "Pause").waitFor();
    assert.equal((await server.api("/users/owner")).sweep_cpu_hours_max, 4);
    assert.equal((await server.api(`/sweeps/${id}`)).cpu_hours_max, 2.5, "its own limit stays");
  });

  it("are not cut off on a tablet or a phone, where progress can be read", async () => {
    const long = { name: "A sweep with a long name, which asks about matrix cores against cache" };
    const { id } = await server.api("/sweeps", tinySweep(1000, long));
    const outside = () =>
      page
        .locator(".top > *, .page-head *, .sweeps td, .form :is(input, select, button)")
        .evaluateAll((all) =>
          all.filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML),
        );
    for (const [path, text] of [
      ["/", "of 1,000 jobs"],
      [`/sweeps/${id}`, "of 1,000 jobs"],
      ["/sweeps/new", "Start the sweep"],
    ]) {
      await page.goto(server.url + path);
      await page.getByText(text).waitFor();
      for (const width of [768, 390]) {
        await page.setViewportSize({ width, height: 900 });
        assert.deepEqual(await outside(), [], `${path} at ${width}`);
        assert.ok((await page.getByText(text).boundingBox()).width > 80);
      }
    }
  });

  it("keep the place on the page and in the table for Back", async () => {
    await page.goto(`${server.url}/sweeps/${filled.id}`);
    await page.locator(".virtual").evaluate((table) => (table.scrollTop = 330));
    await field(page, "Open design 20").scrollIntoViewIfNeeded();
    const place = () => field(page, "Open design 20").evaluate((link) => link.getBoundingClientRect().top);
    const before = await place();
    assert.ok((await page.evaluate("scrollY")) > 300);
    await field(page, "Open design 20").click();
    await page.getByRole("heading", { name: "Design 20" }).waitFor();
    await page.goBack();
    await until(async () => Math.abs((await place()) - before) < 2);
  });

  it("have a page for an unknown address, and take a sign-in link for a token", async () => {
    await button(page, "Sign out").click();
    assert.equal((await page.goto(`${server.url}/sweeps/1/plots`)).status(), 404);
    await page.getByLabel("Token").fill(`Dashboard: ${server.link} `);
    await button(page, "Sign in").click();
    await page.getByRole("heading", { name: "There is no page at /sweeps/1/plots" }).waitFor();
    await page.getByRole("link", { name: "See all sweeps" }).click();
    await page.getByText(filled.name).waitFor();
    const { json } = await server.request("/nothing", undefined, { headers: { Accept: "text/html" } });
    assert.match(json.detail, /no route/);
  });

  it("say that the server is frozen, until it thaws", async () => {
    const notice = page.getByRole("alert").getByText("not answering");
    process.kill(server.process.pid, "SIGSTOP");
    await notice.waitFor().finally(() => process.kill(server.process.pid, "SIGCONT"));
    await notice.waitFor({ state: "detached" });
  });
});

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
