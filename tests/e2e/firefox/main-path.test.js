// The dashboard's main path in Firefox, against the real server.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, it } from "node:test";
import { button, column, field, openPage, plot, shown, state } from "../support/browser.js";
import { Sandbox, until } from "../support/sandbox.js";
import { startServer } from "../support/server.js";
import { launchFirefox } from "./firefox.js";

/** How many of a plot's pixels have a colour, as its lines and dots do, and its axes and text do not. */
const colouredPixels = (canvas) =>
  canvas.evaluate((element) => {
    const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 100).length;
  });

const box = new Sandbox();
let browser, server;
before(async () => ([browser, server] = await Promise.all([launchFirefox(box), startServer(box)])));
after(async () => {
  await browser.close();
  await box.close();
});

it("signs in, makes a sweep, plots it, opens a design and its listing, and saves an image", async () => {
  const { page, errors } = await openPage(browser, server.url, { locale: undefined, colorScheme: null });

  await field(page, "Token").fill(server.token);
  await button(page, "Sign in").click();
  await page.getByRole("navigation").getByRole("link", { name: "New sweep" }).click();
  await field(page, "Workload").selectOption("mfma-latency");
  await field(page, "count").fill("16");
  await button(page, "Remove Matrix cores per CU").click();
  await button(page, "MFMA cycle scale").click();
  await field(page, "Values").fill("1, 2, 4");
  await page.getByText("4 jobs").waitFor();
  await button(page, "Start the sweep").click();

  await state(page, "done");
  await shown(page, "3 designs");
  // AMD gives v_mfma_f32_16x16x16_f16 16 cycles.
  assert.deepEqual(await column(page, "Instruction latency"), ["16", "32", "64"]);
  await until(async () => (await colouredPixels(plot(page, "Effect of one axis"))) > 100);

  await button(page, "Save as PNG: Effect of one axis").click();
  const image = await until(() => {
    const name = fs.readdirSync(box.folder).find((each) => /mfma-latency.*\.png$/.test(each));
    const bytes = name && fs.readFileSync(box.path(name));
    return bytes?.includes("IEND") && bytes;
  });
  assert.ok(image.readUInt32BE(16) > 1500, "it is drawn at twice its size");

  await field(page, "Open design 2").click();
  await page.locator(".tile", { hasText: "Instruction latency" }).getByText("64 cycles").waitFor();
  await page.locator(".tabs").getByText("Listing").click();
  await page.locator(".lines").getByText("v_mfma_f32_16x16x16_f16").first().waitFor();
  assert.deepEqual(errors, []);
});
