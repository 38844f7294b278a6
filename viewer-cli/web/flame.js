// The flame graph's tab.

import { functionColour, objectLegend } from "./colours.js";
import { choose, chooser } from "./dom.js";
import { FlamePanel } from "./flame_panel.js";
import { recall, remember } from "./fragment.js";
import { functionLink } from "./function_link.js";
import { spellAmount, spellCount, spellShare } from "./numbers.js";
import { loadPart } from "./parts.js";

/**
 * @param {Run} run
 * @param {FlameTree} tree
 * @param {string} noun
 * @returns {FlameSource}
 */
function callTreeSource(run, tree, noun) {
  const { functions } = run;
  const total = tree.inclusive[0];
  /** @param {number} cost */
  const spell = (cost) => `${spellCount(cost)} (${spellShare(cost, total)})`;
  return {
    parent: tree.parent,
    width: tree.inclusive,
    ownWidth: tree.self,
    name: (node) => functions.name[tree.function[node]],
    label: (node) => (node ? functions.brief[tree.function[node]] : `${spellCount(total)} ${noun}`),
    colour: (node) => functionColour(run, tree.function[node]),
    describe: (node) =>
      node === 0
        ? [`All ${spellCount(total)} ${noun}`]
        : [
            functions.name[tree.function[node]],
            run.objects[functions.object[tree.function[node]]],
            `${spell(tree.inclusive[node])} ${noun}`,
            `self ${spell(tree.self[node])}`,
            tree.calls[node] ? spellAmount(tree.calls[node], "call") : "",
          ].filter(Boolean),
  };
}

/**
 * @param {FlamePanel} panel
 * @param {Run} run
 * @param {FlameTree} tree
 * @param {string} noun
 */
function showCallTree(panel, run, tree, noun) {
  panel.show(
    callTreeSource(run, tree, noun),
    tree.least > 1
      ? `Calls of under ${spellCount(tree.least)} ${noun} are merged at any zoom.`
      : "",
    (node) =>
      node > 0 && functionLink(tree.function[node], "All calls, callers and callees", "action"),
  );
}

/** @type {OpenTab} */
export async function openFlame(run) {
  const metric = chooser(
    "Metric",
    run.metrics.map(({ name, noun }) => [name, noun]),
    () => {
      remember({ metric: metric.value });
      panel.forgetFocus();
      restore();
    },
  );
  const panel = new FlamePanel("flame", metric, objectLegend(run));
  async function restore() {
    choose(metric, recall("metric"));
    const { name, noun } = run.metrics[metric.selectedIndex];
    const tree = await loadPart(`flame-${name}`);
    if (name === metric.value) showCallTree(panel, run, tree, noun);
  }
  return { content: panel.content, keys: panel.keys, restore };
}
