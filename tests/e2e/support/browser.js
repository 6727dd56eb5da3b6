// Chromium, and what tests do in it that takes more than a line. CHROMIUM names another than Debian's.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

/** The shell is the same engine without the browser's own windows, which cost more than most tests. */
const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium-headless-shell";

export function launchBrowser() {
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** `errors` collects what the console reports, breaches of the content security policy included. */
export async function openPage(browser, url, options) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US", ...options });
  const errors = [];
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  return { page, errors };
}

/** A page of the dashboard that closes when the test ends. */
export async function signedIn(browser, test, server, path = "/", options = {}) {
  const opened = await openPage(browser, `${server.url}${path}#token=${server.token}`, options);
  test.after(() => opened.page.close());
  return opened;
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const field = (page, name) => page.getByLabel(name, { exact: true });
export const shown = (page, text) => page.locator(".shown").getByText(text, { exact: true }).waitFor();
export const state = (page, text) => page.locator("h1 .state", { hasText: text }).waitFor();

/** A canvas gets its width when it is first drawn. */
export const plot = (page, title) => page.getByRole("region", { name: title }).locator("canvas[width]");

/** Presses at one point of a plot and moves to another, each as shares of its width and height, without letting go. */
export async function dragOver(canvas, from, to) {
  await canvas.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const { x, y, width, height } = await canvas.boundingBox();
  const { mouse } = canvas.page();
  await mouse.move(x + from[0] * width, y + from[1] * height);
  await mouse.down();
  await mouse.move(x + to[0] * width, y + to[1] * height);
}

export async function brush(canvas, from, to) {
  await dragOver(canvas, from, to);
  await canvas.page().mouse.up();
}

/** The same with a finger, which stops before it lifts, so that the page does not coast. */
export async function swipe(canvas, from, to) {
  const { x, y, width, height } = await canvas.boundingBox();
  const session = await canvas.page().context().newCDPSession(canvas.page());
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const at = (share) => ({
    x: x + width * (from[0] + share * (to[0] - from[0])),
    y: y + height * (from[1] + share * (to[1] - from[1])),
  });
  await touch("touchStart", at(0));
  for (const share of [0.25, 0.5, 1]) await touch("touchMove", at(share));
  await sleep(150);
  await touch("touchEnd");
}

/** The cells in sight under a heading of the table of designs. */
export function column(page, heading) {
  return page.locator(".designs table").evaluate((table, text) => {
    const index = [...table.rows[0].cells].findIndex((cell) => cell.querySelector("span")?.textContent === text);
    return [...table.tBodies[0].rows].map((row) => row.cells[index]?.textContent);
  }, heading);
}

export async function download(button) {
  const [file] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return fs.readFileSync(await file.path());
}

/** What is wider than its box. A listing's lines may end in an ellipsis: the chosen one is shown whole beside them. */
export function cutOff(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll("html, main *:not(.lines td, select)")]
      .filter((each) => each.clientWidth > 0 && each.scrollWidth > each.clientWidth + 1)
      .filter((each) => each === document.documentElement || getComputedStyle(each).overflowX !== "visible")
      .map((each) => `${each.tagName}.${each.className}: ${each.textContent.slice(0, 60)}`),
  );
}
