// The table of functions, which can be sorted and filtered.

import { objectColour } from "./colours.js";
import { button, choose, chooser, element, fill, searchBox, swatch } from "./dom.js";
import { recall, recallNumber, remember } from "./fragment.js";
import { functionPane } from "./function_pane.js";
import { spellAmount, spellCalls } from "./numbers.js";
import { loadPart } from "./parts.js";
import { matchTexts } from "./search.js";
import { numberCell, shareCell } from "./tables.js";

const ROWS_AT_A_TIME = 200;
const FIGURE_COLUMNS = ["self", "inclusive", "calls"];
const FUNCTION_COLUMNS = [...FIGURE_COLUMNS, "function", "object"];

class FunctionTable {
  #run;
  #profile;
  #metric;
  #filter = searchBox("Filter by function or object  ( / )", () =>
    this.#change({ filter: this.#filter.value }),
  );
  #count = element("span", { class: "faint", role: "status" });
  #head = element("tr");
  #body = element("tbody");
  #more = button("Show more rows", () => this.#addRows(), { class: "link action more" });
  #pane = element("aside", { tabindex: "0", "aria-label": "The selected function" });
  /** @type {number[]} the functions that pass the filter */
  #order = [];
  #selected = -1;
  keys = { arrowup: () => this.#step(-1), arrowdown: () => this.#step(1) };

  /**
   * @param {Run} run
   * @param {Parts["functions"]} profile
   */
  constructor(run, profile) {
    this.#run = run;
    this.#profile = profile;
    const choices = run.metrics
      .filter(({ name }) => name in profile.self)
      .map(({ name, noun }) => [name, noun]);
    this.#metric = chooser("Metric", choices, () => this.#change({ metric: this.#metric.value }));
    fill(
      this.#head,
      FUNCTION_COLUMNS.map((column) => this.#heading(column)),
    );
    const table = element(
      "table",
      { class: "grid sortable" },
      element("thead", {}, this.#head),
      this.#body,
    );
    this.content = [
      element("div", { class: "toolbar" }, this.#metric, this.#filter, this.#count),
      element(
        "div",
        { class: "split" },
        element("div", { tabindex: "0" }, table, this.#more),
        this.#pane,
      ),
    ];
  }

  /** @param {Record<string, string>} values */
  #change(values) {
    remember(values);
    this.restore();
  }

  #sorting() {
    const column = recall("sort").replace(/^-/, "");
    return FUNCTION_COLUMNS.includes(column)
      ? { column, isReversed: recall("sort") !== column }
      : { column: "self", isReversed: false };
  }

  /** @param {string} column */
  #heading(column) {
    const sort = () => {
      const now = this.#sorting();
      this.#change({ sort: now.column === column && !now.isReversed ? `-${column}` : column });
    };
    return element(
      "th",
      { scope: "col", class: FIGURE_COLUMNS.includes(column) ? "number" : "" },
      button(column, sort, { class: "link" }),
    );
  }

  /**
   * Figures come largest first, and names in the order of the alphabet.
   * @param {string} column
   * @returns {(a: number, b: number) => number}
   */
  #comparison(column) {
    const { functions, objects } = this.#run;
    const { compare } = new Intl.Collator("en");
    if (column === "function") return (a, b) => compare(functions.name[a], functions.name[b]);
    if (column === "object")
      return (a, b) => compare(objects[functions.object[a]], objects[functions.object[b]]);
    const { self, inclusive, calls } = this.#profile;
    const figures =
      column === "calls" ? calls : (column === "self" ? self : inclusive)[this.#metric.value];
    return (a, b) => figures[b] - figures[a];
  }

  restore() {
    const { functions, objects } = this.#run;
    choose(this.#metric, recall("metric"));
    this.#filter.value = recall("filter");
    const [inNames, inObjects] = [functions.name, objects].map((texts) =>
      matchTexts(texts, this.#filter.value),
    );
    const inclusive = this.#profile.inclusive[this.#metric.value];
    const { column, isReversed } = this.#sorting();
    const compare = this.#comparison(column);
    this.#order = [...inclusive.keys()]
      .filter((index) => inclusive[index] && (inNames[index] || inObjects[functions.object[index]]))
      .sort((a, b) => (isReversed ? compare(b, a) : compare(a, b)) || inclusive[b] - inclusive[a]);
    const direction = FIGURE_COLUMNS.includes(column) === isReversed ? "ascending" : "descending";
    FUNCTION_COLUMNS.forEach((name, i) =>
      this.#head.children[i].setAttribute("aria-sort", name === column ? direction : "none"),
    );
    this.#count.textContent = spellAmount(this.#order.length, "function");
    fill(this.#body);
    this.#addRows();
    const recalled = recallNumber("function", -1);
    this.#select(recalled in inclusive ? recalled : this.#order[0]);
  }

  #addRows() {
    const { length } = this.#body.rows;
    this.#body.append(
      ...this.#order.slice(length, length + ROWS_AT_A_TIME).map((index) => this.#row(index)),
    );
    this.#more.hidden = this.#body.rows.length === this.#order.length;
  }

  /** @param {number} index */
  #row(index) {
    const { functions, objects, metrics } = this.#run;
    const { self, inclusive, calls } = this.#profile;
    const metric = this.#metric.value;
    const total = metrics.find(({ name }) => name === metric)?.total ?? 0;
    const row = element(
      "tr",
      {},
      shareCell(self[metric][index], total),
      shareCell(inclusive[metric][index], total),
      numberCell({ text: spellCalls(calls[index]) }),
      element(
        "td",
        { class: "elastic", title: functions.signature[index] },
        functions.brief[index],
      ),
      element(
        "td",
        { class: "narrow faint" },
        swatch(objectColour(this.#run, index)),
        objects[functions.object[index]],
      ),
    );
    row.addEventListener("click", () => this.#pick(index));
    return row;
  }

  /** @param {number} index */
  #pick(index) {
    remember({ function: index });
    this.#select(index);
  }

  /** @param {number} direction */
  #step(direction) {
    const position = this.#order.indexOf(this.#selected) + direction;
    if (position === this.#body.rows.length) this.#addRows();
    if (position in this.#order) this.#pick(this.#order[position]);
    this.#body.rows[position]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number | undefined} index */
  async #select(index = -1) {
    this.#selected = index;
    this.#body.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    this.#body.rows[this.#order.indexOf(index)]?.setAttribute("aria-selected", "true");
    const content = index < 0 ? [] : await functionPane(this.#run, index, this.#metric.value);
    if (index !== this.#selected) return;
    fill(this.#pane, content);
    this.#pane.scrollTop = 0;
  }
}

/** @type {OpenTab} */
export async function openFunctions(run) {
  return new FunctionTable(run, await loadPart("functions"));
}
