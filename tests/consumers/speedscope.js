// Opens a file in speedscope, in Chromium, and prints the first rows of its table of functions for
// the first profile: total, self and name, with tabs between. Usage: node speedscope.js FILE

import { chromium } from "playwright-core";
import { PATIENCE_MS, painted } from "../browser/browser.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 8000 } });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("dialog", (dialog) => {
    throw new Error(`a dialog opened: ${dialog.message()}`);
  });
  await page.goto(import.meta.resolve("speedscope/dist/release/index.html"));
  await page.locator("input[type=file]").setInputFiles(process.argv[2]);
  await page.getByText("Sandwich").click();
  const rows = page.locator("tr:has(td)");
  await rows.first().waitFor();
  await painted(page);
  for (const row of await rows.all()) {
    console.log((await row.locator("td").allTextContents()).join("\t"));
  }
} finally {
  await browser.close();
}
