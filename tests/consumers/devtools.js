// Reads a trace with the parser of Chrome's DevTools, and prints the threads that it finds as JSON.
// Usage: node devtools.js FILE

import { readFileSync } from "node:fs";
import { analyzeEvents } from "@paulirish/trace_engine/analyze-trace.mjs";

const { parsedTrace } = await analyzeEvents(JSON.parse(readFileSync(process.argv[2])).traceEvents);
const threads = [];
for (const [pid, { threads: ofProcess }] of parsedTrace.data.Renderer.processes) {
  for (const { name, entries } of ofProcess.values()) {
    const events = entries.map(({ cat, name, ts, dur }) => ({ cat, name, ts, dur }));
    threads.push({ pid, name, events });
  }
}
console.log(JSON.stringify(threads));
