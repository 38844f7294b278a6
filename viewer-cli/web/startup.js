// The start-up's tab: a waterfall with a row for each library, above what `vgt startup` says.

import { stepColour } from "./blocks.js";
import { legend } from "./colours.js";
import { documentView, scrollingPanel } from "./documents.js";
import { button, choose, chooser, element, fill } from "./dom.js";
import { recall, remember } from "./fragment.js";
import { clamp, spellAmount, spellBrief, spellCount } from "./numbers.js";
import { loadPart } from "./parts.js";
import { numberCell, shareCell } from "./tables.js";

const SLIVER_PERCENT = 0.3;
const MOST_LISTED_STEPS = 12;

/** @param {WaterfallStep} step */
function stepKind(step) {
  return step.kind.replaceAll("_", " ");
}

/**
 * @param {Waterfall} waterfall
 * @param {WaterfallStep[]} steps
 */
function barsCell({ from, to }, steps) {
  /** @param {number} time */
  const percent = (time) => (100 * (clamp(time, from, to) - from)) / (to - from);
  // A sliver is drawn wider than it is, so it must not hide what took the time.
  /** @param {WaterfallStep} step */
  const isWide = ({ span }) => Number(percent(span[1]) - percent(span[0]) >= SLIVER_PERCENT);
  const bars = steps
    .toSorted((a, b) => isWide(a) - isWide(b))
    .map((step) => {
      const [left, right] = step.span.map(percent);
      return element("span", {
        style: `left: ${left}%; width: ${right - left}%; background: ${stepColour(step.kind)}`,
        title: `${stepKind(step)} ${step.name}: ${spellAmount(step.instructions, "instruction")} of its own`,
      });
    });
  return element("td", { class: "bars" }, element("div", {}, bars));
}

/**
 * @param {Waterfall} waterfall
 * @param {Content} name
 * @param {WaterfallCosts} costs
 * @param {WaterfallStep[]} steps
 */
function waterfallLine(waterfall, name, costs, steps) {
  return element(
    "tr",
    {},
    element("td", { class: "library" }, name),
    shareCell(costs.instructions, waterfall.to - waterfall.from),
    numberCell({ text: spellCount(costs.pages) }),
    numberCell({ text: spellCount(costs.syscalls) }),
    barsCell(waterfall, steps),
  );
}

/**
 * The costliest steps in order of time, and then the others as one.
 * @param {Waterfall} waterfall
 * @param {WaterfallStep[]} steps
 */
function stepLines(waterfall, steps) {
  const ranked = steps.toSorted((a, b) => b.instructions - a.instructions);
  const listed = new Set(ranked.slice(0, MOST_LISTED_STEPS));
  const lines = steps
    .filter((step) => listed.has(step))
    .map((step) => {
      const text = `${stepKind(step)} ${step.name}`;
      return waterfallLine(waterfall, element("span", { class: "step", title: text }, text), step, [
        step,
      ]);
    });
  const others = ranked.slice(MOST_LISTED_STEPS);
  if (!others.length) return lines;
  /** @param {keyof WaterfallCosts} metric */
  const sum = (metric) => others.reduce((total, step) => total + step[metric], 0);
  const costs = {
    instructions: sum("instructions"),
    pages: sum("pages"),
    syscalls: sum("syscalls"),
  };
  const name = element("span", { class: "step" }, `(${spellCount(others.length)} more)`);
  return [...lines, waterfallLine(waterfall, name, costs, others)];
}

/**
 * @param {Waterfall} waterfall
 * @param {Waterfall["rows"][number]} row
 */
function libraryLines(waterfall, row) {
  const body = element("tbody");
  const toggle = button(
    row.name,
    () => {
      const opens = toggle.ariaExpanded === "false";
      toggle.ariaExpanded = String(opens);
      if (opens) body.append(...stepLines(waterfall, row.steps));
      else while (body.rows.length > 1) body.deleteRow(1);
    },
    { class: "link", "aria-expanded": "false" },
  );
  const name = [
    row.steps.length ? toggle : row.name,
    row.isUnused && element("span", { class: "faint" }, " unused"),
  ];
  body.append(waterfallLine(waterfall, name, row, row.steps));
  return body;
}

/** @param {Waterfall} waterfall */
function waterfallTable(waterfall) {
  const steps = waterfall.rows.flatMap((row) => row.steps);
  const kinds = new Map(steps.map((step) => [stepKind(step), stepColour(step.kind)]));
  const head = element(
    "tr",
    {},
    element("th", { scope: "col" }, "library"),
    ["instructions", "pages", "syscalls"].map((text) =>
      element("th", { scope: "col", class: "number" }, text),
    ),
    element(
      "th",
      { scope: "col", class: "axis" },
      spellBrief(waterfall.from),
      element("span", {}, spellBrief(waterfall.to)),
    ),
  );
  return [
    legend([...kinds].map(([kind, colour]) => [colour, kind])),
    element(
      "table",
      { class: "grid waterfall" },
      element("thead", {}, head),
      waterfall.rows.map((row) => libraryLines(waterfall, row)),
    ),
  ];
}

/** @type {OpenTab} */
export async function openStartup(run) {
  const { analysis, waterfalls } = await loadPart("startup");
  const isOneProgram = waterfalls.every(
    ({ command, process }) => process === 1 && command === waterfalls[0].command,
  );
  const choices = waterfalls.map(({ stage, process, command }, i) => [
    String(i),
    isOneProgram ? stage : `${stage} of process ${process}, ${command}`,
  ]);
  const stage = chooser("Stage", choices, () => {
    remember({ waterfall: stage.value });
    restore();
  });
  const holder = element("div");
  function restore() {
    choose(stage, recall("waterfall"));
    if (waterfalls.length) fill(holder, waterfallTable(waterfalls[stage.selectedIndex]));
  }
  const figure =
    waterfalls.length > 0 &&
    element("div", { class: "card" }, element("h3", {}, "Waterfall ", stage), holder);
  return { content: scrollingPanel(documentView(run, analysis, figure)), restore };
}
