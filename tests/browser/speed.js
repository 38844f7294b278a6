// Usage: node tests/browser/speed.js [PAGE.html...]
// Measures how long pages take to open and to draw; by default, one of a million syscalls.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.js";
import { makePage, recordProbe } from "./traces.js";

const ZOOM_STEPS = 30;

/** Runs in the page. Reading a pixel makes the browser do the painting that it had put off. */
function timeFrames() {
  const request = requestAnimationFrame;
  const frames = new Map();
  globalThis.frameTimes = frames;
  globalThis.requestAnimationFrame = (paint) =>
    request((frame) => {
      const start = performance.now();
      paint(frame);
      for (const canvas of document.querySelectorAll("canvas"))
        canvas.getContext("2d", { willReadFrequently: true }).getImageData(0, 0, 1, 1);
      frames.set(frame, (frames.get(frame) ?? 0) + performance.now() - start);
      globalThis.openedAt ??= document.querySelector(".status")?.textContent
        ? performance.now()
        : undefined;
    });
}

async function measure(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  await page.addInitScript(timeFrames);
  await page.goto(`${pathToFileURL(file)}#tab=timeline`);
  await page.waitForFunction(() => globalThis.openedAt, undefined, { polling: 100 });
  const { opened, frames } = await page.evaluate(async (steps) => {
    globalThis.frameTimes.clear();
    for (const key of ["w", "d", "s"].flatMap((key) => Array(steps).fill(key))) {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      await new Promise(requestAnimationFrame);
    }
    return {
      opened: globalThis.openedAt,
      frames: [...globalThis.frameTimes.values()].sort((a, b) => a - b),
    };
  }, ZOOM_STEPS);
  await page.close();
  const [median, slowest] = [frames[frames.length >> 1], frames.at(-1)].map((ms) => ms.toFixed(1));
  console.log(
    `${file}: ${statSync(file).size} bytes, opens in ${opened.toFixed(0)} ms; of ${frames.length} frames the median takes ${median} ms, the slowest ${slowest} ms`,
  );
}

const files = process.argv.slice(2);
const browser = await launchBrowser();
for (const file of files.length ? files : [makePage(recordProbe("syscall_storm"))])
  await measure(browser, file);
await browser.close();
