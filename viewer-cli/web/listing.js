// A function's source lines with their costs, and their text if the page was made with --source.

import { element } from "./dom.js";
import { spellCount } from "./numbers.js";
import { hasPart, loadPart } from "./parts.js";
import { numberCell, paneCard, shareCell } from "./tables.js";

/**
 * @param {Parts["lines"]} lines
 * @param {number} extent
 * @param {string} metric
 * @param {number} whole
 */
function listingRows({ files, costs, extents }, extent, metric, whole) {
  const [file, first, last] = [extents.file[extent], extents.first[extent], extents.last[extent]];
  const { text = {} } = files[file];
  const cost = costs[metric];
  /** @type {Map<number, number>} a line's number to its index in `cost` */
  const costed = new Map();
  for (let at = cost.file.indexOf(file); cost.file[at] === file; at++)
    costed.set(cost.line[at], at);
  const numbers = [...new Set([...costed.keys(), ...Object.keys(text).map(Number)])]
    .filter((line) => (line >= first && line <= last) || (line === first - 1 && !costed.has(line)))
    .sort((a, b) => a - b);
  return numbers.flatMap((line, i) => {
    const at = costed.get(line);
    const row = element(
      "tr",
      {},
      at === undefined
        ? element("td", { colspan: "3" })
        : [
            numberCell({ text: spellCount(cost.self[at]) }),
            shareCell(cost.inclusive[at], whole),
            numberCell({ text: cost.calls[at] ? spellCount(cost.calls[at]) : "" }),
          ],
      element("td", { class: "number faint" }, String(line)),
      element("td", { class: "source" }, text[line]),
    );
    const skips = i > 0 && line > numbers[i - 1] + 1 && line in text;
    return skips
      ? [element("tr", {}, element("td", { colspan: "4", class: "number faint" }, "⋮")), row]
      : row;
  });
}

/**
 * Shares are of the function's inclusive cost.
 * @param {Parts["functions"]} profile
 * @param {number} index of the function
 * @param {string} metric
 */
export async function listingCards(profile, index, metric) {
  const lines = hasPart("lines") ? await loadPart("lines") : undefined;
  const extents = [...(lines?.extents.function.keys() ?? [])].filter(
    (at) => lines?.extents.function[at] === index,
  );
  if (!lines || !extents.length)
    return [
      element("p", { class: "faint" }, "No source lines: its file has no debug information (-g)."),
    ];
  const counted = metric in lines.costs ? metric : "instructions";
  return extents.map((extent) => {
    const { path, notice, text } = lines.files[lines.extents.file[extent]];
    const card = paneCard(
      path,
      [" self", " inclusive", " calls", " line", ""],
      listingRows(lines, extent, counted, profile.inclusive[counted][index]),
    );
    const remarks = [
      notice,
      !text && "Make the page with --source to see the text of these lines.",
      counted !== metric &&
        `These are instructions. For a run this large, see vgt annotate --metric=${metric}.`,
    ];
    card.classList.add("listing");
    for (const remark of remarks)
      if (remark) card.append(element("div", { class: "faint" }, remark));
    return card;
  });
}
