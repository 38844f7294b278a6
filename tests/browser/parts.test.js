// What vgt puts in a page, read with the page's own decoder and held against the terminal's views.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { spellBrief } from "../../viewer-cli/web/numbers.js";
import { decodePart } from "../../viewer-cli/web/parts.js";
import { makePage, recordProbe, viewJson } from "./traces.js";

const WAITING = 2;

function partsOf(page) {
  const html = readFileSync(page, "utf8");
  return (name) => decodePart(new RegExp(`id="part-${name}">([^<]*)<`).exec(html)[1]);
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function blocksOf(lane, kind, labels = []) {
  return lane.rows
    .filter((row) => row.kind === kind)
    .flatMap((row) =>
      Array.from(row.start, (start, i) => ({
        start,
        end: start + row.length[i],
        length: row.length[i],
        depth: row.depth,
        label: labels[row.label[i]],
        tone: row.tone[i],
        count: row.count[i],
      })),
    );
}

function assertTiles(blocks, length) {
  blocks.slice(1).forEach((block, i) => assert.equal(block.start, blocks[i].end));
  if (length !== undefined) assert.equal(sum(blocks.map((block) => block.length)), length);
}

function assertCallsNest(thread) {
  const calls = blocksOf(thread, "call");
  for (const call of calls.filter(({ depth }, i) => depth > 0 && i % 20 === 0))
    assert.ok(
      calls.some(
        (outer) =>
          outer.depth === call.depth - 1 && outer.start <= call.start && outer.end >= call.end,
      ),
    );
}

for (const [command, status] of [
  ["count_exact"],
  ["spawn"],
  ["exec_chain", 7],
  ["signal_nested"],
  ["signal_restart"],
  ["sharing"],
  ["thread_leaves fork"],
  ["thread_leaves exec"],
  ["repeat/prodcons"],
  ["fault_fatal", "SIGSEGV"],
])
  test(`the lanes of ${command} have no gaps, and add up to the report`, async () => {
    const trace = recordProbe(command, { status });
    const report = viewJson("report", trace);
    const { processes, threads } = await partsOf(makePage(trace))("timeline");
    assert.equal(threads.length, report.threads.length);
    processes.forEach((process, i) => {
      assertTiles(blocksOf(process, "phase"), report.processes[i].instructions);
      assert.equal(process.samples.cycles.at(-1), report.processes[i].cycles);
    });
    threads.forEach((thread, i) => {
      const states = blocksOf(thread, "state");
      assertTiles(states);
      assert.equal(
        sum(states.filter(({ tone }) => !tone).map(({ length }) => length)),
        report.threads[i].instructions,
      );
      assert.equal(blocksOf(thread, "syscall").length, report.threads[i].syscalls);
      assert.equal(blocksOf(thread, "signal").length, report.threads[i].signals);
      assertCallsNest(thread);
    });
  });

test("a child starts at its parent's fork, with an arrow from there", async () => {
  const { processes, threads, labels } = await partsOf(makePage(recordProbe("spawn")))("timeline");
  const forks = blocksOf(threads[0], "mark", labels).filter(({ label }) =>
    label.startsWith("forks"),
  );
  assert.equal(forks.length, 3);
  forks.forEach(({ start }, i) => {
    assert.equal(blocksOf(processes[i + 1], "phase")[0].start, start);
    assert.deepEqual([...threads[i + 1].arrows.from], [start]);
  });
});

test("a wait's arrow runs from the waker's syscall to the end of the wait", async () => {
  const { threads, labels } = await partsOf(makePage(recordProbe("repeat/blocking futex")))(
    "timeline",
  );
  const wait = blocksOf(threads[0], "state", labels).find(({ tone }) => tone === WAITING);
  const wake = blocksOf(threads[1], "syscall", labels).find(({ label }) => label === "futex");
  const { lane, from, to } = threads[0].arrows;
  assert.equal(wait.label, "futex wait");
  assert.deepEqual([lane[0], from[0], to[0]], [1, wake.start + 1, wait.end]);
});

test("regions nest, and calls have their exact lengths", async () => {
  const part = partsOf(makePage(recordProbe("regions/requests")));
  const { threads, labels } = await part("timeline");
  const regions = blocksOf(threads[0], "region", labels);
  assert.equal(
    regions.filter(({ label, depth }) => label === "request" && depth === 0).length,
    100,
  );
  assert.equal(
    regions.filter(({ label, depth }) => label === "parsing" && depth === 1).length,
    100,
  );
  const calls = blocksOf(threads[0], "call", (await part("run")).functions.name);
  assert.deepEqual(
    calls.filter(({ label }) => label === "reply").map(({ length }) => length),
    Array(100).fill(2000),
  );
});

test("merged events are all counted", async () => {
  const trace = recordProbe("sharing");
  const { threads, mergedBlocks } = await partsOf(makePage(trace, "--max-events=100"))("timeline");
  const syscalls = threads.flatMap((thread) => blocksOf(thread, "syscall"));
  assert.ok(mergedBlocks > 0 && syscalls.length <= 100 * threads.length);
  assert.equal(sum(syscalls.map(({ count }) => count)), viewJson("report", trace).totals.syscalls);
});

for (const [command, focus] of [
  ["recursion_deep mutual 1000", "run"],
  ["optimized", "main"],
  ["unwind_throw", "malloc"],
])
  test(`the functions of ${command} cost what vgt top says`, async () => {
    const trace = recordProbe(command);
    const part = partsOf(makePage(trace));
    const { functions } = await part("run");
    const { calls, self, inclusive, edges } = await part("functions");
    for (const metric of ["instructions", "d1_misses"]) {
      const ours = [...calls.keys()]
        .filter((i) => inclusive[metric][i])
        .map((i) => `${functions.name[i]} ${self[metric][i]} ${inclusive[metric][i]} ${calls[i]}`);
      const theirs = viewJson("top", trace, `--metric=${metric}`).functions.map(
        (row) => `${row.function} ${row.self} ${row.inclusive} ${row.calls ?? 0}`,
      );
      assert.deepEqual(ours.sort(), theirs.sort());
    }
    const callees = [...edges.caller.keys()]
      .filter((i) => functions.name[edges.caller[i]] === focus)
      .map((i) => `${functions.name[edges.callee[i]]} ${edges.inclusive.instructions[i]}`);
    const expected = viewJson("top", trace, `--function=${focus}`).callees.map(
      (row) => `${row.function} ${row.inclusive}`,
    );
    assert.deepEqual(callees.sort(), expected.sort());
  });

test("each metric's flame graph adds up to its total", async () => {
  const trace = recordProbe("lifecycle", { options: ["--wall-time=yes"] });
  const report = viewJson("report", trace);
  const part = partsOf(makePage(trace));
  const totals = Object.entries({ ...report.totals, wall_nanoseconds: report.wall_nanoseconds });
  for (const [metric, total] of totals.filter(([, total]) => total)) {
    const { self, inclusive } = await part(`flame-${metric}`);
    assert.deepEqual([inclusive[0], sum(self)], [total, total], metric);
  }
});

test("a flame graph of very many paths is cut down, and says below what", async () => {
  const trace = recordProbe("/usr/bin/clang --version");
  const { parent, inclusive, least } = await partsOf(makePage(trace))("flame-instructions");
  assert.ok(least > 1 && parent.length <= 30_000 && Math.min(...inclusive) >= least);
  assert.ok(
    parent.every(
      (above, node) => node === 0 || (above < node && inclusive[above] >= inclusive[node]),
    ),
  );
  assert.equal(inclusive[0], viewJson("report", trace).totals.instructions);
});

test("a waterfall's rows add up to the phases before main", async () => {
  const trace = recordProbe("lifecycle");
  const { phases } = viewJson("report", trace);
  const [{ from, to, rows }] = (await partsOf(makePage(trace))("startup")).waterfalls;
  const expected = phases[0].instructions + phases[1].instructions;
  assert.deepEqual(
    [from, to, sum(rows.map(({ instructions }) => instructions))],
    [0, expected, expected],
  );
});

test("the heap's track reaches the exact peak", async () => {
  const trace = recordProbe("heap_peak");
  const { processes } = await partsOf(makePage(trace))("timeline");
  assert.equal(Math.max(...processes[0].heapBytes), viewJson("heap", trace).peak_bytes);
});

test("source text is embedded only on request", async () => {
  const trace = recordProbe("regions/requests");
  const holdsSource = async (...options) =>
    JSON.stringify((await partsOf(makePage(trace, ...options))("lines")).files).includes(
      "if (id == 42)",
    );
  assert.deepEqual([await holdsSource(), await holdsSource("--source")], [false, true]);
});

test("a brief number that rounds up to a thousand takes the next unit", () => {
  assert.deepEqual([0, 0.5, 999, 999.7, 999499, 999999].map(spellBrief), [
    "0",
    "0.5",
    "999",
    "1k",
    "999k",
    "1M",
  ]);
});

test("a function without a symbol is briefly named without its library's version", async () => {
  const { functions } = await partsOf(makePage(recordProbe("/bin/ls --version")))("run");
  const index = functions.name.findIndex((name) => /^libselinux\.so.*\+0x/.test(name));
  assert.equal(functions.brief[index], `libselinux+${functions.name[index].split("+")[1]}`);
});
