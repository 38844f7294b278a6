// Drives a page in the system's Chromium, or the one that $CHROMIUM names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const PATIENCE_MS = 300_000;

export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `use` on the page. Any console message, error, dialog or request is a failure. */
export async function withPage(browser, file, use, { fragment = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const url = pathToFileURL(file).href;
  const problems = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => dialog.dismiss(problems.push(`dialog: ${dialog.message()}`)));
  page.on(
    "request",
    (request) => request.url().split("#")[0] === url || problems.push(`request: ${request.url()}`),
  );
  try {
    await page.goto(`${url}#${fragment}`);
    if (options.javaScriptEnabled !== false) await panelIsReady(panelOf(page));
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(problems, []);
  }
}

/** Waits for the frame that is due, and for the one that it may ask for. */
export function painted(page) {
  return page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
}

/** A canvas learns its size when it is first painted, and takes input by that size. */
async function panelIsReady(panel) {
  await panel.locator("*").first().waitFor();
  await painted(panel.page());
}

export function panelOf(page) {
  return page.getByRole("tabpanel");
}

export async function openTab(page, name) {
  await page.getByRole("tab", { name, exact: true }).click();
  const panel = page.getByRole("tabpanel", { name, exact: true });
  await panelIsReady(panel);
  return panel;
}

/** Waits until `read` gives something that `check` does not throw at. */
export async function eventually(read, check) {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    const value = await read();
    try {
      check(value);
      return value;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** The text has single spaces between its words and cells. */
export function expectText(locator, expected) {
  const read = async () => (await locator.innerText()).replace(/\s+/g, " ");
  return eventually(read, (text) =>
    typeof expected === "string"
      ? assert.ok(text.includes(expected), `no "${expected}" in "${text}"`)
      : assert.match(text, expected),
  );
}

/** Waits until the view that the address holds passes the test, and returns it. */
export function expectView(page, test) {
  const read = () => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
  return eventually(read, (view) =>
    assert.ok(test(view), `${test} fails for ${JSON.stringify(view)}`),
  );
}

/** Selects the first block of the timeline that matches, and returns its details. */
export async function findBlock(page, text) {
  const search = panelOf(page).getByRole("searchbox");
  await search.fill(text);
  await search.press("Enter");
  await expectText(panelOf(page).getByRole("status"), /^1 of/);
  return page.locator(".details");
}
