// The form for a new sweep, in Chromium against the real server.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { button, field, launchBrowser, shown, signedIn, state } from "./support/browser.js";
import { Sandbox } from "./support/sandbox.js";
import { startServer } from "./support/server.js";
import { uploadWalk, writeWalk } from "./support/walk.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const open = (...where) => signedIn(browser, ...where);
const shell = (server, script) => server.box.output(["-c", script], { command: "sh" });

describe("the form", () => {
  it("offers a parameter's choices that are numbers, and values for one whose bound is a size", async (test) => {
    const server = await startServer(new Sandbox(test), { workers: 0 });
    const file = await uploadWalk(server);
    const params = { unroll: { choices: [2, 4] }, pad: { default: 4096, unit: "bytes", min: "1KiB" } };
    await server.api("/workloads", { ...file, params: { ...file.params, ...params } });
    const draft = encodeURIComponent(JSON.stringify({ workloads: ["walk"], space: { "l2.ways": [8] } }));
    const { page, errors } = await open(test, server, "/sweeps/new");
    await page.goto(`${server.url}/sweeps/new#file=${draft}`);
    await field(page, "unroll").waitFor();
    assert.deepEqual(await field(page, "unroll").locator("option").allTextContents(), ["2", "4", "best"]);
    await field(page, "Add an axis").selectOption("param.pad");
    assert.equal(await field(page, "Values").last().inputValue(), "2KiB, 4KiB, 8KiB");
    assert.deepEqual(errors, []);
  });

  it("puts errors beside their fields, takes a dropped workload, and says why designs failed", async (test) => {
    const box = new Sandbox(test);
    const server = await startServer(box);
    const { page } = await open(test, server, "/sweeps/new");
    async function refuses(input, text, message) {
      const before = await input.inputValue();
      await input.fill(text);
      await input.and(page.locator("[aria-invalid=true]")).waitFor();
      assert.match(await page.locator(".field-error").textContent(), message);
      assert.ok(await button(page, "Start the sweep").isDisabled());
      await input.fill(before);
    }
    await refuses(field(page, "m"), "0", /^0 is outside/);
    await refuses(field(page, "Values"), "2, 3", /3/);
    await refuses(field(page, "Objective 2"), "enrgy_j", /did you mean "energy_j"/);
    await button(page, "Constraint").click();
    await button(page, "Constraint").click();
    await refuses(field(page, "Constraint 2"), "watts < 1", /^unknown name "watts"/);

    writeWalk(box);
    const drop = (...names) => page.getByLabel("Your own kernel").setInputFiles(names.map((name) => box.path(name)));
    await drop("walk.json", "walk.hip");
    await page.getByText("walk.hip is source").waitFor();
    await box.output(["compile", "walk.hip", "-o", "walk.hsaco"]);
    const walk = await shell(server, "sed s,walk.hip,out/walk.hsaco, walk.json");
    box.write("walk.json", `\uFEFF${walk.replaceAll("\n", "\r\n")}`);
    await drop("walk.json", "walk.hsaco");
    await page.getByText("The workload needs links.bin").waitFor();
    await drop("walk.json", "walk.hsaco", "links.bin");
    await button(page, "Remove workload 1").click();
    await button(page, "Remove Matrix cores per CU").click();
    await field(page, "Add an axis").selectOption("lds.size");
    await field(page, "lds").fill("40000");
    await field(page, "Values").fill("32KiB 64KiB");
    await button(page, "Start the sweep").click();

    await state(page, "done");
    await shown(page, "2 designs");
    const [{ error }] = await server.rows({ id: 1 }, "where=error");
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
