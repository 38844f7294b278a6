// The other tabs, and what holds for the page as a whole.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import {
  expectText,
  expectView,
  findBlock,
  launchBrowser,
  openTab,
  panelOf,
  withPage,
} from "./browser.js";
import { makePage, recordProbe, viewJson } from "./traces.js";

const browser = await launchBrowser();
after(() => browser.close());

const spell = (count) => count.toLocaleString("en-US");
const requestsTrace = recordProbe("regions/requests");
const requests = makePage(requestsTrace, "--source");
const { totals } = viewJson("report", requestsTrace);

test("the summary has the report's figures, and a function's name leads to its row", () =>
  withPage(browser, requests, async (page) => {
    const summary = await openTab(page, "Summary");
    await expectText(
      summary,
      `instructions ${spell(totals.instructions)} reads ${spell(totals.reads)}`,
    );
    await summary.getByRole("button", { name: "parse", exact: true }).first().click();
    await expectText(page.locator("aside h2"), "parse");
    await page.goBack();
    await page.getByRole("tab", { name: "Summary", selected: true }).waitFor();
  }));

test("the flame graph takes any metric, a search, a click and keys", () =>
  withPage(browser, requests, async (page) => {
    const flame = await openTab(page, "Flame graph");
    await flame.getByRole("searchbox").fill("reply");
    await expectText(
      flame.getByRole("status"),
      `${((100 * 200_000) / totals.instructions).toFixed(1)}%`,
    );
    await flame.locator("canvas").click({ position: { x: 40, y: 40 } });
    await expectView(page, (view) => view["flame-focus"]);
    for (const key of ["Down", "Down", "Down", "Down", "Down", "Right", "Down"])
      await page.keyboard.press(`Arrow${key}`);
    await expectText(flame.locator(".selection"), /^reply .* 200,000 .* 100 calls/);
    await flame.getByLabel("Metric").selectOption("syscalls");
    await expectText(flame.locator(".selection"), `All ${totals.syscalls} syscalls`);
  }));

test("functions can be sorted and filtered, and have callers, callees and source", () =>
  withPage(browser, requests, async (page) => {
    const panel = await openTab(page, "Functions");
    const first = panel.locator(".sortable tbody tr").first();
    await expectText(first, /^400,000 \S+ 400,000 \S+ 100 outside/);
    await panel.getByRole("searchbox").fill("requests");
    await panel.getByRole("button", { name: "inclusive" }).click();
    await expectText(first, "_start");
    await panel.getByRole("searchbox").fill("serve");
    await panel.locator(".sortable").getByRole("cell", { name: "serve", exact: true }).click();
    const pane = panel.locator("aside");
    await expectText(pane, /50,00\d \S+ 1 \d+ rebuild_cache\(\);/);
    await expectText(
      pane,
      /Callers \(1\) .* 100 serve_all .*Callees .* 200,000 \S+ 100 reply 100,000 \S+ 100 parse/,
    );
  }));

test("the waterfall lists a library's constructor", () =>
  withPage(browser, makePage(recordProbe("lifecycle")), async (page) => {
    const panel = await openTab(page, "Start-up");
    await panel.getByRole("button", { name: "liblifecycle.so" }).click();
    await expectText(panel.locator(".waterfall"), "constructor lib_ctor");
    await panel.getByLabel("Stage").selectOption({ label: "Main" });
    await expectText(panel.locator(".waterfall"), "liblifecycle_plugin.so");
  }));

test("the heap's tab has the peak", async () => {
  const trace = recordProbe("heap_peak");
  await withPage(browser, makePage(trace), async (page) => {
    const panel = await openTab(page, "Heap");
    await expectText(panel, spell(viewJson("heap", trace).peak_bytes));
    await panel.locator("canvas").hover({ position: { x: 600, y: 60 } });
    await expectText(page.locator("#tooltip"), /bytes/);
    await expectText(await openTab(page, "Sharing"), "--data=yes");
  });
});

test("the heap's chart is of the process that its tables are about", () =>
  withPage(browser, makePage(recordProbe("export/heir")), async (page) => {
    const panel = await openTab(page, "Heap");
    await expectText(panel, "100,000");
    await expectText(panel, "instructions of process 1");
  }));

test("long C++ call paths are shortened, and whole in their tooltips", () => {
  const traces = ["O0", "O2"].map((level) => recordProbe(`rules/functors_${level}`));
  return withPage(browser, makePage(...traces), async (page) => {
    const cell = panelOf(page).locator("td[title]").first();
    assert.ok((await cell.getAttribute("title")).length > 140);
    assert.ok((await cell.textContent()).length <= 140);
  });
});

test("false sharing is named", () =>
  withPage(
    browser,
    makePage(recordProbe("sharing false", { options: ["--data=yes"] })),
    async (page) => {
      await expectText(await openTab(page, "Sharing"), /false.*counters/i);
      await expectText(await openTab(page, "Memory"), "counters");
    },
  ));

test("two traces give the causes and a graph of the change", async () => {
  const traces = [recordProbe("path_explosion 2"), recordProbe("path_explosion 3")];
  const [before, now] = traces.map((trace) => viewJson("report", trace).totals.instructions);
  await withPage(browser, makePage(...traces), async (page) => {
    await expectText(panelOf(page), spell(now - before));
    const changes = await openTab(page, "Changes");
    for (const width of ["change", "old", "new"]) {
      await changes.getByLabel("Width").selectOption(width);
      await expectText(
        changes.locator(".selection"),
        `${spell(before)} → ${spell(now)} instructions (+${spell(now - before)})`,
      );
    }
  });
});

test("odd names stay text in every tab", async () => {
  const script = "</script><script>alert(1)</script>";
  const trace = recordProbe(`odd_names ${script}<!--`);
  const file = makePage(trace, trace, "--source");
  assert.ok(!readFileSync(file, "utf8").includes("<script>alert"));
  await withPage(browser, file, async (page) => {
    const scripts = await page.locator("script").count();
    for (const name of await page.getByRole("tab").allInnerTexts()) await openTab(page, name);
    await openTab(page, "Timeline");
    await expectText(await findBlock(page, "alert(1)"), /Length 2,000 instructions/);
    await expectText(page.locator(".details"), String.raw`Thread 1 "<i>\x0a\xff`);
    await expectText(await findBlock(page, "nonexistent"), "</script>");
    const panel = await openTab(page, "Functions");
    for (const name of [
      script,
      String.raw`q"uo'te\\back`,
      String.raw`two\x0alines;a b`,
      String.raw`bad\xff\xfeutf8`,
    ])
      await expectText(panel, name);
    assert.equal(await page.locator("script").count(), scripts);
    assert.equal(await page.locator("b, i").count(), 0);
  });
});

test("a trace that is cut short says so above every tab", () =>
  withPage(
    browser,
    makePage(recordProbe("killed outside", { status: "SIGKILL" })),
    async (page) => {
      for (const name of await page.getByRole("tab").allInnerTexts()) await openTab(page, name);
      await expectText(page.locator("#notices"), "cut short");
    },
  ));

test("the theme follows the system until it is switched, and arrow keys go through the tabs", () =>
  withPage(
    browser,
    requests,
    async (page) => {
      const corner = () =>
        page
          .locator("canvas")
          .first()
          .evaluate(async (canvas) => {
            await new Promise(requestAnimationFrame);
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            return copy.getImageData(0, 0, 1, 1).data[0];
          });
      assert.ok((await corner()) < 64);
      await page.getByRole("button", { name: "Theme" }).click();
      assert.equal(await corner(), 255);
      await page.getByRole("tab", { name: "Timeline" }).press("ArrowRight");
      await expectView(page, ({ tab, theme }) => tab === "summary" && theme === "light");
      await page.keyboard.press("?");
      await expectText(page.getByRole("dialog"), "share no clock");
    },
    { colorScheme: "dark" },
  ));

test("a senseless address shows the whole run", () =>
  withPage(
    browser,
    requests,
    async (page) => {
      await expectView(page, ({ from, selected }) => from === undefined && selected === undefined);
      for (const name of await page.getByRole("tab").allInnerTexts()) await openTab(page, name);
    },
    {
      fragment:
        "tab=x&from=-1e99&to=x&selected=1.99999&metric=__proto__&function=1.5&flame-focus=-3&sort=x",
    },
  ));

test("without scripts the page shows the report", () =>
  withPage(
    browser,
    requests,
    async (page) => {
      await expectText(page.locator("pre"), `ran ${spell(totals.instructions)} instructions`);
    },
    { javaScriptEnabled: false },
  ));
