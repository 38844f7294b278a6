// The controls around a flame graph, for any tab that has one.

import { button, element, fill, searchBox } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { recall, recallNumber, remember } from "./fragment.js";
import { spellShare } from "./numbers.js";

export class FlamePanel {
  /** @type {Record<string, () => void>} */
  keys = {};
  /** @type {FlameGraph | undefined} */
  #graph;
  #total = 0;
  #key;
  #query = searchBox("Highlight functions  ( / )", () => this.#highlight());
  #found = element("span", { class: "faint", role: "status" });
  #holder = element("div", { class: "holder" });
  #selection = element("div", { class: "toolbar selection", "aria-live": "polite" });
  #status = element("div", { class: "status clipped" });

  /**
   * @param {string} key under which the address holds its state
   * @param {Content} controls
   * @param {HTMLElement} legend
   */
  constructor(key, controls, legend) {
    this.#key = key;
    const toolbar = element(
      "div",
      { class: "toolbar" },
      controls,
      button("All", () => this.#graph?.widen(0), { "aria-label": "Show the whole tree" }),
      this.#query,
      this.#found,
      element("span", { class: "spring" }),
      legend,
    );
    this.content = [toolbar, this.#holder, this.#selection, this.#status];
  }

  forgetFocus() {
    remember({ [`${this.#key}-focus`]: "" });
  }

  /**
   * @param {FlameSource} source
   * @param {string} caveat
   * @param {(node: number) => Content} action for the selected node
   */
  show(source, caveat, action = () => undefined) {
    const graph = new FlameGraph(source, () => {
      remember({ [`${this.#key}-focus`]: graph.focus || "" });
      const [name, ...facts] = source.describe(graph.selected);
      fill(
        this.#selection,
        element("strong", { class: "clipped" }, name),
        element("span", { class: "faint spring" }, facts.join(" · ")),
        action(graph.selected),
      );
    });
    this.#graph = graph;
    this.#total = source.width[0];
    Object.assign(this.keys, graph.keys());
    fill(this.#holder, graph.surface.box);
    this.#status.textContent = `${caveat} Click a call to widen it. The order is by size, not by time.`;
    graph.widen(recallNumber(`${this.#key}-focus`, 0));
    this.#query.value = recall(`${this.#key}-search`);
    this.#highlight();
  }

  #highlight() {
    const query = this.#query.value;
    remember({ [`${this.#key}-search`]: query });
    const width = this.#graph?.highlight(query) ?? 0;
    this.#found.textContent = !query
      ? ""
      : width
        ? `${spellShare(width, this.#total)} matches`
        : "no matches";
  }
}
