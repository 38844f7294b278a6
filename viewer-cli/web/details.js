// What the panel and the tooltip say about one block of the timeline.

import { arrowsEnding } from "./arrows.js";
import { TONES, blockLabel } from "./blocks.js";
import { objectColour } from "./colours.js";
import { element, factList, swatch } from "./dom.js";
import { functionLink } from "./function_link.js";
import { threadTitle } from "./lanes.js";
import { firstAtLeast, spellAmount, spellBrief, spellCount, spellShare } from "./numbers.js";
import { loadPart } from "./parts.js";
import { spentBetween } from "./tracks.js";

const FEWEST_SAMPLES = 8;

/**
 * The instructions of a block that its own thread ran, or undefined if merging hides that.
 * @param {BlockRef} pick
 */
function ownInstructions({ row, index }) {
  const [states] = row.lane.rows;
  if (states.kind !== "state" || row === states) return undefined;
  const [start, end] = [row.start[index], row.end[index]];
  let sum = 0;
  for (let i = firstAtLeast(states.end, start); states.start[i] < end; i++) {
    if (states.count[i] > 1) return undefined;
    if (states.tone[i] === TONES.plain)
      sum += Math.min(end, states.end[i]) - Math.max(start, states.start[i]);
  }
  return sum;
}

/**
 * @param {Scene} scene
 * @param {BlockRef} pick
 */
function spellLength({ lanes }, { row, index }) {
  const length = row.length[index];
  return `${spellAmount(length, "instruction")} (${spellShare(length, lanes.end)})`;
}

/**
 * Who ended a wait, if that was a thread.
 * @param {Scene} scene
 * @param {BlockRef} pick
 */
function wakerOf({ lanes }, { row, index }) {
  if (row.tone[index] !== TONES.waiting || row.count[index] > 1) return undefined;
  const { first, next } = arrowsEnding(row.lane, row.end[index], row.end[index]);
  if (first === next) return undefined;
  const { lane, from, stack } = row.lane.arrows;
  return {
    text: `${threadTitle(lanes.threads[lane[next - 1]])}, at ${spellCount(from[next - 1])}`,
    stack: stack[next - 1],
  };
}

/**
 * @param {Scene} scene
 * @param {Parts["details"]} details
 * @param {BlockRef} pick
 */
function blockText({ run }, details, { row, index }) {
  if (row.kind === "call") return run.functions.signature[row.label[index]];
  const text = details.texts[details.rows[row.id].text[index] - 1] ?? "";
  return row.count[index] > 1 && text ? `The first: ${text}` : text;
}

/**
 * @param {Scene} scene
 * @param {BlockRef} pick
 */
export async function blockTooltip(scene, pick) {
  const { row, index } = pick;
  const label = blockLabel(scene, row, index);
  const text =
    row.kind === "call"
      ? scene.run.objects[scene.run.functions.object[row.label[index]]]
      : blockText(scene, await loadPart("details"), pick);
  return [
    text.startsWith(`${label} `) ? "" : label,
    text !== label ? text : "",
    row.length[index] > 1 ? spellLength(scene, pick) : `at ${spellCount(row.end[index])}`,
  ].filter(Boolean);
}

/**
 * @param {Scene} scene
 * @param {Parts["details"]} details
 * @param {BlockRef} pick
 */
function factsColumn(scene, details, pick) {
  const { row, index } = pick;
  const { run } = scene;
  const label = blockLabel(scene, row, index);
  const text = blockText(scene, details, pick);
  const own = ownInstructions(pick) ?? row.length[index];
  return element(
    "div",
    {},
    element("h2", {}, label),
    text && text !== label && element("p", { class: "code" }, text),
    factList([
      [
        "Kind",
        row.kind === "call"
          ? `call in ${run.objects[run.functions.object[row.label[index]]] || "no file"}`
          : row.kind,
      ],
      [
        "Lane",
        `Process ${row.process.number}${row.lane === row.process ? "" : `, ${threadTitle(row.lane)}`}`,
      ],
      ["Start", spellCount(row.start[index])],
      ["Length", spellLength(scene, pick)],
      ["This thread ran", own === row.length[index] ? "" : `${spellCount(own)} of them`],
      ["Woken by", wakerOf(scene, pick)?.text ?? ""],
    ]),
    row.kind === "call" &&
      functionLink(row.label[index], "All calls, callers and callees", "action"),
  );
}

/**
 * @param {Run} run
 * @param {string} heading
 * @param {(metric: string) => number} cost
 * @param {(cost: number) => string} spell
 */
function costList(run, heading, cost, spell = spellCount) {
  const pairs = run.metrics.map(({ name }) => [name, cost(name) >= 0.5 ? spell(cost(name)) : ""]);
  return [element("h3", {}, heading), factList(pairs, "figures")];
}

/**
 * A call has no counters of its own, so a long one gets them from the samples.
 * @param {Run} run
 * @param {BlockRef} pick
 */
async function callCosts(run, { row, index }) {
  const [start, end] = [row.start[index], row.end[index]];
  const { sampleTime } = row.process;
  const { calls, inclusive } = await loadPart("functions");
  const count = calls[row.label[index]];
  const heading = `${count === 1 ? "The only call" : `All ${spellCount(count)} calls`} of this function, with callees`;
  const exact = costList(run, heading, (metric) => inclusive[metric]?.[row.label[index]]);
  if (
    count === 1 ||
    firstAtLeast(sampleTime, end) - firstAtLeast(sampleTime, start) < FEWEST_SAMPLES
  )
    return exact;
  const sampled = costList(
    run,
    "The process during this call, from samples",
    (metric) => spentBetween(row.process, metric, start, end),
    (cost) => `≈ ${spellBrief(Math.round(cost))}`,
  );
  return [...sampled, ...exact];
}

/**
 * @param {Run} run
 * @param {Parts["details"]} details
 * @param {BlockRef} pick
 */
function eventCosts(run, details, { row, index }) {
  const at = details.rows[row.id].counters[index] - 1;
  if (at < 0 || row.count[index] > 1) return [];
  const isInstant = row.kind === "syscall" || row.kind === "mark";
  const spender =
    row.kind === "step" ? "this step" : `the process ${isInstant ? "so far" : "meanwhile"}`;
  return costList(run, `Spent by ${spender}`, (metric) => details.counters[row.kind][metric]?.[at]);
}

/**
 * @param {Run} run
 * @param {Parts["details"]["stacks"]} stacks
 * @param {number} stack
 * @param {string} heading
 */
function stackColumn(run, stacks, stack, heading) {
  const items = [];
  let line = "";
  for (let at = stack; at; at = stacks.parent[at]) {
    const index = stacks.function[at] - 1;
    const where = line || run.objects[run.functions.object[index]];
    items.push(
      index < 0
        ? element("li", {}, "[...]")
        : element(
            "li",
            {},
            swatch(objectColour(run, index)),
            functionLink(index, run.functions.brief[index]),
            element("span", { class: "faint" }, stacks.inlined[at] ? `inlined, ${where}` : where),
          ),
    );
    line = stacks.sites[stacks.site[at]];
  }
  return element(
    "div",
    {},
    items.length > 0 && [element("h3", {}, heading), element("ol", { class: "frames" }, items)],
  );
}

/**
 * @param {Scene} scene
 * @param {BlockRef} pick
 */
export async function blockDetails(scene, pick) {
  const details = await loadPart("details");
  const costs =
    pick.row.kind === "call"
      ? await callCosts(scene.run, pick)
      : eventCosts(scene.run, details, pick);
  const stack = details.rows[pick.row.id].stack[pick.index];
  return [
    factsColumn(scene, details, pick),
    element("div", {}, costs),
    stackColumn(scene.run, details.stacks, stack, "Stack, innermost first"),
    stackColumn(
      scene.run,
      details.stacks,
      wakerOf(scene, pick)?.stack ?? 0,
      "Stack of the thread that ended the wait",
    ),
  ];
}
