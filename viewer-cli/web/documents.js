// Shows any analysis's document. Its words and figures were spelled by vgt.

import { button, element, fill } from "./dom.js";
import { functionLink } from "./function_link.js";
import { numberCell } from "./tables.js";

const INDENT_PIXELS = 14;

/** @type {Map<string, number> | undefined} -1 for a name that several functions have */
let functionsByName;

/**
 * @param {Run} run
 * @param {string} name
 */
function functionByName(run, name) {
  functionsByName ??= run.functions.name.reduce(
    (map, text, index) => map.set(text, map.has(text) ? -1 : index),
    new Map(),
  );
  const index = functionsByName.get(name) ?? -1;
  return index < 0 ? name : functionLink(index, run.functions.brief[index]);
}

/**
 * @param {Run} run
 * @param {string[]} stack outermost first
 */
function stackCell(run, stack) {
  const frames = [...stack].reverse().map((name) => element("li", {}, functionByName(run, name)));
  const summary = element("summary", { class: "clipped" }, [...stack].reverse().join(" < "));
  return element(
    "td",
    { class: "elastic" },
    stack.length > 0 && element("details", {}, summary, element("ol", { class: "frames" }, frames)),
  );
}

/**
 * @param {Run} run
 * @param {DocumentTable} table
 * @param {Cell[]} cells
 */
function documentRow(run, { columns }, cells) {
  const depth = cells[columns.findIndex(({ role }) => role === "depth")]?.text.replaceAll(",", "");
  const named = columns.findIndex(({ role }) => role === "words" || role === "function");
  return element(
    "tr",
    {},
    cells.map((cell, i) => {
      const { role, heading } = columns[i];
      if (heading === null) return undefined;
      if (role === "stack") return stackCell(run, cell.list ?? []);
      if (role === "number" || role === "depth") return numberCell(cell);
      const text = cell.list?.join(", ") ?? cell.text;
      const node = element(
        "td",
        {},
        element("div", { class: "prose" }, role === "function" ? functionByName(run, text) : text),
      );
      if (depth && i === named) node.style.paddingLeft = `${8 + INDENT_PIXELS * Number(depth)}px`;
      return node;
    }),
  );
}

/**
 * @param {Run} run
 * @param {DocumentTable} table
 */
function documentGrid(run, table) {
  const body = element("tbody");
  /** @param {TableRows} rows */
  const show = ({ rows, hasRemainder }) => {
    fill(
      body,
      rows.map((cells) => documentRow(run, table, cells)),
    );
    if (hasRemainder) body.lastElementChild?.classList.add("faint");
  };
  show(table.brief);
  const headings = table.columns.map(
    ({ heading, role }) =>
      heading !== null &&
      element("th", { scope: "col", class: role === "number" ? role : "" }, heading),
  );
  if (!table.columns.some(({ role }) => role === "stack"))
    headings.push(element("td", { class: "filler" }));
  const { opened } = table;
  const more =
    opened &&
    button(
      "Show more rows",
      () => {
        show(opened);
        more?.remove();
      },
      { class: "link action" },
    );
  return [
    element("table", { class: "grid" }, element("thead", {}, element("tr", {}, headings)), body),
    more,
  ];
}

/** @param {DocumentTable} table */
function documentTiles({ columns, brief }) {
  const tiles = brief.rows[0].map(
    (cell, i) =>
      cell.text &&
      element("div", {}, element("dt", {}, columns[i].heading), element("dd", {}, cell.text)),
  );
  return element("dl", { class: "tiles" }, tiles);
}

/**
 * @param {Run} run
 * @param {DocumentTable} table
 */
function documentCard(run, table) {
  const title =
    table.title?.replace(/:$/, "") ??
    table.key?.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
  return element(
    "div",
    { class: "card" },
    title && element("h3", {}, title),
    table.isRecord ? documentTiles(table) : documentGrid(run, table),
  );
}

/**
 * @param {Run} run
 * @param {AnalysisDocument} analysis
 * @param {Content} figure stands between the findings and the tables
 */
export function documentView(run, analysis, figure = undefined) {
  /** @type {(texts: string[], style: string) => HTMLElement[]} */
  const paragraphs = (texts, style) => texts.map((text) => element("p", { class: style }, text));
  return element(
    "article",
    { class: "document" },
    paragraphs(analysis.findings, "finding"),
    paragraphs(
      analysis.notices.filter((notice) => !run.notices.includes(notice)),
      "notice",
    ),
    figure,
    analysis.tables.map((table) => documentCard(run, table)),
    paragraphs(analysis.notes, "note"),
  );
}

/** @param {...Content} children */
export function scrollingPanel(...children) {
  return element("div", { class: "scroll", tabindex: "0" }, ...children);
}
