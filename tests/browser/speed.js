// Usage: node tests/browser/speed.js [PAGE.html...]
// Measures how long pages take to open and to draw; by default, one of a million syscalls.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.js";
import { makePage, recordProbe } from "./traces.js";

const ZOOM_STEPS = 25;

/** Runs in the page. Copying the canvas makes the browser do the painting that it had put off. */
async function pressAndPaint(key) {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await new Promise(requestAnimationFrame);
  for (const canvas of document.querySelectorAll("canvas"))
    (await createImageBitmap(canvas, 0, 0, 1, 1)).close();
}

async function measure(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const milliseconds = async (metric) =>
    1000 *
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === metric)
      .value;

  await page.goto(`${pathToFileURL(file)}#tab=timeline`);
  const drawn = await page.waitForFunction(
    () => document.querySelector(".status")?.textContent && performance.now(),
  );
  const [wall, cpu] = [await drawn.jsonValue(), await milliseconds("ProcessTime")].map(Math.round);
  const frames = [];
  for (const key of ["w", "d", "s"].flatMap((key) => Array(ZOOM_STEPS).fill(key))) {
    const before = await milliseconds("TaskDuration");
    await page.evaluate(pressAndPaint, key);
    frames.push((await milliseconds("TaskDuration")) - before);
  }
  await page.close();
  frames.sort((a, b) => a - b);
  const [median, slowest] = [frames[frames.length >> 1], frames.at(-1)].map((ms) => ms.toFixed(1));
  console.log(`${file}: ${statSync(file).size} bytes; opens in ${wall} ms (${cpu} ms of CPU)`);
  console.log(`  CPU time of a frame: median ${median} ms, slowest ${slowest} ms`);
}

const files = process.argv.slice(2);
const browser = await launchBrowser();
for (const file of files.length ? files : [makePage(recordProbe("syscall_storm"))])
  await measure(browser, file);
await browser.close();
