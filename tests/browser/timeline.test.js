// The timeline, by mouse and by keyboard.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  eventually,
  expectText,
  expectView,
  findBlock,
  launchBrowser,
  painted,
  panelOf,
  withPage,
} from "./browser.js";
import { makePage, recordProbe } from "./traces.js";

const browser = await launchBrowser();
after(() => browser.close());

const requests = makePage(recordProbe("regions/requests"));
const span = ({ from, to }) => to - from;

async function drag(page, fromX, toX, y) {
  await page.mouse.move(fromX, y);
  await page.mouse.down();
  await page.mouse.move(toX, y, { steps: 3 });
  await page.mouse.up();
}

test("the wheel zooms, a drag pans, and the minimap picks a stretch", () =>
  withPage(browser, requests, async (page) => {
    await page.mouse.move(700, 500);
    await page.mouse.wheel(0, -400);
    const zoomed = await expectView(page, ({ from }) => from > 0);
    await drag(page, 700, 500, 500);
    await expectView(
      page,
      (view) => view.from > Number(zoomed.from) && Math.abs(span(view) - span(zoomed)) <= 2,
    );
    await page.getByRole("button", { name: "Show the whole run" }).click();
    await expectView(page, ({ from }) => from === undefined);
    const { y } = await page.getByRole("img", { name: "The whole run" }).boundingBox();
    await drag(page, 200, 250, y + 20);
    await expectView(page, (view) => span(view) < span(zoomed) && view.to < Number(zoomed.from));
  }));

test("keys zoom, pan and move the selection", () =>
  withPage(browser, requests, async (page) => {
    await page.keyboard.press("w");
    const zoomed = await expectView(page, ({ from }) => from > 0);
    await page.keyboard.press("a");
    await expectView(page, ({ from }) => from < Number(zoomed.from));
    await page.keyboard.press("0");
    await page.keyboard.press("ArrowDown");
    await expectText(page.locator(".details h2"), "loader");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("ArrowRight");
    await expectText(page.locator(".details h2"), "main");
    await page.keyboard.press("ArrowDown");
    await expectText(page.locator(".details h2"), "running");
    await page.keyboard.press("Escape");
    await page.locator(".details").waitFor({ state: "hidden" });
  }));

test("a search finds a call, with its exact length, its stack and its line", () =>
  withPage(browser, requests, async (page) => {
    const details = await findBlock(page, "REBUILD_cache");
    await expectText(details, "Length 50,000 instructions");
    await expectText(details.locator(".frames"), /^rebuild_cache \S+ serve requests\.c:\d+ /);
    await page.getByRole("searchbox").fill("no such thing");
    await expectText(page.getByRole("status"), "no matches");
    await expectText(await findBlock(page, "request 42"), /Kind region .*syscalls 1\b/);
  }));

test("a click selects what the tooltip names, and the address brings the view back", () =>
  withPage(browser, requests, async (page) => {
    await findBlock(page, "rebuild_cache");
    await page.getByRole("searchbox").blur();
    await page.keyboard.press("f");
    await page.keyboard.press("Escape");
    const view = await expectView(page, (view) => span(view) === 60_000 && !view.selected);
    let y = 200;
    await eventually(
      async () => {
        await page.mouse.move(700, (y += 12));
        await painted(page);
        return page.locator("#tooltip").textContent();
      },
      (text) => assert.match(text, /^rebuild_cache/),
    );
    await page.mouse.click(700, y);
    await expectText(page.locator(".details h2"), "rebuild_cache");
    await expectView(page, ({ selected }) => selected);
    await page.reload();
    await expectText(page.locator(".details h2"), "rebuild_cache");
    await expectView(page, ({ from, to }) => from === view.from && to === view.to);
  }));

test("a wait names its reason and the thread that ended it", () =>
  withPage(browser, makePage(recordProbe("repeat/blocking condition")), async (page) => {
    await expectText(
      await findBlock(page, "futex wait of 2"),
      /ended by thread 2 in .* Woken by Thread 2, at [\d,]+ .* block /,
    );
  }));

test("a million syscalls are merged, and one of them can be reached", () =>
  withPage(browser, makePage(recordProbe("syscall_storm")), async (page) => {
    await expectText(page.locator(".status"), /1,000,00\d blocks too small to see are merged/);
    const details = await findBlock(page, "getppid");
    await page.getByRole("searchbox").press("Shift+Enter");
    await expectText(panelOf(page).getByRole("status"), "1,000,000 of 1,000,000 matches");
    await expectText(details, /instructions 3,999,999 .*syscalls 1,000,000/);
    await expectView(page, (view) => span(view) < 1000);
    await expectText(page.locator(".status"), /^(?!.*merged)/);
  }));
