// The comparison's tab: what `vgt diff` says, and a flame graph of both runs coloured by change.

import { blend, legend } from "./colours.js";
import { documentView, scrollingPanel } from "./documents.js";
import { choose, chooser, element } from "./dom.js";
import { FlamePanel } from "./flame_panel.js";
import { recall, remember } from "./fragment.js";
import { spellChange, spellCount } from "./numbers.js";
import { loadPart } from "./parts.js";

// Orange and blue, which colour-blind readers can tell apart.
const MORE_HUE = "#f07f4f";
const LESS_HUE = "#5c9fe6";
const SAME_HUE = "#d9dbdf";

const WIDTH_CHOICES = [
  ["change", "Width: what changed"],
  ["new", "Width: the new run"],
  ["old", "Width: the old run"],
];

/**
 * @param {number} before
 * @param {number} after
 */
function changeColour(before, after) {
  if (before === after) return SAME_HUE;
  const strength = Math.sqrt(Math.abs(after - before) / Math.max(before, after));
  return blend(SAME_HUE, after > before ? MORE_HUE : LESS_HUE, strength);
}

/**
 * @param {Parts["compare"]} comparison
 * @param {"change" | "new" | "old"} widths
 * @returns {FlameSource}
 */
function changeSource({ tree, noun }, widths) {
  /** @param {number} node */
  const change = (node) => tree.new.inclusive[node] - tree.old.inclusive[node];
  /** @param {number} node */
  const name = (node) => (node ? tree.names[tree.name[node]] : `All ${noun}`);
  /** @type {(figure: keyof PairedSide, node: number) => string} */
  const both = (figure, node) =>
    `${spellCount(tree.old[figure][node])} → ${spellCount(tree.new[figure][node])}`;
  return {
    parent: tree.parent,
    width: tree[widths].inclusive,
    ownWidth: tree[widths].self,
    name,
    label: (node) => (change(node) ? `${name(node)} ${spellChange(change(node))}` : name(node)),
    colour: (node) => changeColour(tree.old.inclusive[node], tree.new.inclusive[node]),
    describe: (node) => [
      name(node),
      `${both("inclusive", node)} ${noun} (${spellChange(change(node))})`,
      ...(node ? [`self ${both("self", node)}`, `calls ${both("calls", node)}`] : []),
    ],
  };
}

/** @type {OpenTab} */
export async function openCauses(run) {
  const { analysis, oldName, newName } = await loadPart("compare");
  const sides = element(
    "p",
    { class: "note" },
    `Old is ${oldName}, and new is ${newName}. The tabs from Timeline on show the new run.`,
  );
  return { content: scrollingPanel(documentView(run, analysis, sides)) };
}

/** @type {OpenTab} */
export async function openChanges() {
  const comparison = await loadPart("compare");
  const { tree, noun } = comparison;
  const choices = WIDTH_CHOICES.filter(([key]) => key !== "change" || tree.change.inclusive[0]);
  const widths = chooser("Width", choices, () => {
    remember({ widths: widths.value });
    panel.forgetFocus();
    restore();
  });
  const panel = new FlamePanel(
    "changes",
    widths,
    legend([
      [MORE_HUE, "more"],
      [SAME_HUE, "the same"],
      [LESS_HUE, "less"],
    ]),
  );
  function restore() {
    choose(widths, recall("widths"));
    const key = /** @type {"change" | "new" | "old"} */ (widths.value);
    const caveats = [
      key === "change" && "A width is the sum of the rises and falls in self cost under it.",
      tree[key].least > 1 &&
        `Widths under ${spellCount(tree[key].least)} ${noun} may be merged at any zoom.`,
    ];
    panel.show(changeSource(comparison, key), caveats.filter(Boolean).join(" "));
  }
  return { content: panel.content, keys: panel.keys, restore };
}
