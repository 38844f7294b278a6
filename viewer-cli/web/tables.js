// The cells and cards that several tabs share.

import { element } from "./dom.js";
import { spellCount, spellShare } from "./numbers.js";

/**
 * A figure, with its share of the whole as a percentage and a bar.
 * @param {Cell} cell
 */
export function numberCell({ text, share, ratio = 0 }) {
  const bar =
    share && element("span", { class: "share", style: `--share: ${100 * ratio}%` }, share);
  return element("td", { class: "number" }, text, bar && [" ", bar]);
}

/**
 * @param {number} cost
 * @param {number} whole
 */
export function shareCell(cost, whole) {
  return numberCell({
    text: spellCount(cost),
    share: spellShare(cost, whole),
    ratio: cost / whole || 0,
  });
}

/**
 * @param {string} title
 * @param {string[]} headings those that start with a space stand over numbers
 * @param {HTMLElement[]} rows
 */
export function paneCard(title, headings, rows) {
  const cells = headings.map((text) =>
    element("th", { scope: "col", class: text.startsWith(" ") ? "number" : "" }, text.trim()),
  );
  const table = element(
    "table",
    { class: "grid" },
    element("thead", {}, element("tr", {}, cells)),
    element("tbody", {}, rows),
  );
  return element(
    "div",
    { class: "card" },
    element("h3", {}, title),
    rows.length ? table : element("span", { class: "faint" }, "None"),
  );
}
