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
 * @param {string} brief
 */
function functionByName(run, name, brief = name) {
  functionsByName ??= run.functions.name.reduce(
    (map, text, index) => map.set(text, map.has(text) ? -1 : index),
    new Map(),
  );
  const index = functionsByName.get(name) ?? -1;
  return index < 0 ? brief : functionLink(index, run.functions.brief[index]);
}

/** @param {DocumentColumn} column */
function standsInRow({ heading, role }) {
  return heading !== null && role !== "stack" && role !== "details";
}

/**
 * A row's stacks and details stand under it.
 * @param {Run} run
 * @param {DocumentColumn} column
 * @param {string[]} list a stack is outermost first
 */
function listUnderRow(run, { heading, role }, list) {
  if (role === "details") return element("div", {}, list.join("; "));
  const frames = list.toReversed();
  return element(
    "details",
    {},
    element("summary", { class: "clipped" }, `${heading}: ${frames.join(" < ")}`),
    element(
      "ol",
      { class: "frames" },
      frames.map((name) => element("li", {}, functionByName(run, name))),
    ),
  );
}

/**
 * @param {Run} run
 * @param {DocumentColumn} column
 * @param {Cell} cell
 */
function documentCell(run, { role }, cell) {
  if (role === "number" || role === "depth") return numberCell(cell);
  if (role === "source") return element("td", { class: "source" }, cell.text);
  const text = cell.list?.join(", ") ?? cell.text;
  const brief = cell.brief ?? text;
  return element(
    "td",
    cell.brief ? { title: text } : {},
    element(
      "div",
      { class: "prose" },
      role === "function" ? functionByName(run, text, brief) : brief,
    ),
  );
}

/**
 * @param {Run} run
 * @param {DocumentColumn[]} columns
 * @param {Cell[]} cells
 */
function documentRows(run, columns, cells) {
  const nodes = columns.flatMap((column, i) =>
    standsInRow(column) ? documentCell(run, column, cells[i]) : [],
  );
  const row = element("tr", {}, nodes, element("td"));
  const depth = cells[columns.findIndex(({ role }) => role === "depth")]?.text.replaceAll(",", "");
  row
    .querySelector(".prose")
    ?.setAttribute("style", `margin-left: ${INDENT_PIXELS * Number(depth ?? 0)}px`);
  const lists = columns.flatMap((column, i) => {
    const { list } = cells[i];
    return list?.length && !standsInRow(column) ? listUnderRow(run, column, list) : [];
  });
  const under = element("td", { class: "under", colspan: String(nodes.length + 1) }, lists);
  return lists.length ? [row, element("tr", {}, under)] : [row];
}

/**
 * @param {Run} run
 * @param {DocumentTable} table
 */
function documentGrid(run, { columns, brief, opened }) {
  const body = element("tbody");
  /** @param {TableRows} rows */
  const show = ({ rows, hasRemainder }) => {
    fill(
      body,
      rows.flatMap((cells) => documentRows(run, columns, cells)),
    );
    if (hasRemainder) body.lastElementChild?.classList.add("faint");
  };
  show(brief);
  const headings = columns
    .filter(standsInRow)
    .map(({ heading, role }) =>
      element("th", { scope: "col", class: role === "number" ? role : "" }, heading),
    );
  const head = element(
    "thead",
    {},
    element("tr", {}, headings, element("td", { class: "filler" })),
  );
  const more =
    opened &&
    button(
      "Show more rows",
      () => {
        show(opened);
        more?.remove();
      },
      { class: "link action more" },
    );
  return [element("table", { class: "grid" }, head, body), more];
}

/** @param {AnalysisDocument} analysis */
function nextCommands({ next }) {
  return next.map(({ command, purpose }) =>
    element("p", { class: "note" }, element("code", {}, command), ` – ${purpose}`),
  );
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
    title && element(title.endsWith(".") ? "p" : "h3", {}, title),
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
    nextCommands(analysis),
  );
}

/** @param {...Content} children */
export function scrollingPanel(...children) {
  return element("div", { class: "scroll", tabindex: "0" }, ...children);
}
