// A tree as an icicle: callers above callees, the widest first. One node at a time has the focus,
// and fills the width.

import { ON_HUE, theme } from "./colours.js";
import { showTooltip } from "./dom.js";
import { Surface } from "./surface.js";

const LEVEL_HEIGHT = 19;
const FLAME_MARGIN = 12;
const NARROWEST_NODE = 1.5;

export class FlameGraph {
  surface = new Surface("Flame graph. The arrow keys select a call, and Enter widens it.", () =>
    this.#paint(),
  );
  focus = 0;
  selected = 0;
  /** @type {FlameSource} */
  #source;
  /** @type {number[][]} */
  #children = [];
  #depth = new Uint32Array();
  /** @type {Uint8Array | undefined} */
  #matches;
  /** @type {{node: number, left: number, right: number, depth: number}[]} -1 for merged ones */
  #painted = [];
  #onChange;

  /**
   * @param {FlameSource} source
   * @param {() => void} onChange
   */
  constructor(source, onChange) {
    this.#source = source;
    this.#onChange = onChange;
    this.#arrange();
    const { canvas } = this.surface;
    canvas.addEventListener("pointermove", (event) => this.#hover(event));
    canvas.addEventListener("click", (event) => this.widen(this.#nodeAt(event) ?? -1));
  }

  #arrange() {
    const { parent, width } = this.#source;
    this.#children = Array.from(parent, () => []);
    this.#depth = new Uint32Array(parent.length);
    for (let node = 1; node < parent.length; node++) {
      this.#children[parent[node]].push(node);
      this.#depth[node] = this.#depth[parent[node]] + 1;
    }
    for (const siblings of this.#children) siblings.sort((a, b) => width[b] - width[a]);
  }

  /** @param {number} node one that does not exist is ignored */
  widen(node) {
    if (!(node in this.#children)) return;
    this.focus = node;
    this.#select(node);
  }

  /** @param {number | undefined} node */
  #select(node) {
    if (node === undefined) return;
    this.selected = node;
    if (this.#depth[node] <= this.#depth[this.focus]) this.focus = node;
    const top = FLAME_MARGIN + this.#depth[node] * LEVEL_HEIGHT;
    this.surface.reveal(top - LEVEL_HEIGHT, top + 2 * LEVEL_HEIGHT);
    this.surface.redraw();
    this.#onChange();
  }

  /** @returns {Record<string, () => void>} */
  keys() {
    const parent = () => this.#source.parent[this.selected];
    /** @param {number} step */
    const sibling = (step) =>
      this.#children[parent()][this.#children[parent()].indexOf(this.selected) + step];
    return {
      arrowup: () => this.#select(parent()),
      arrowdown: () => this.#select(this.#children[this.selected][0]),
      arrowleft: () => this.#select(sibling(-1)),
      arrowright: () => this.#select(sibling(1)),
      enter: () => this.widen(this.selected),
      f: () => this.widen(this.selected),
      escape: () => this.widen(0),
      0: () => this.widen(0),
    };
  }

  /**
   * Lights the nodes whose names hold the text. Returns their width, counting nested ones once.
   * @param {string} query
   */
  highlight(query) {
    const { parent, width, name } = this.#source;
    const needle = query.toLowerCase();
    const matches = Uint8Array.from(parent, (_, node) =>
      Number(node > 0 && name(node).toLowerCase().includes(needle)),
    );
    const isCovered = new Uint8Array(parent.length);
    let sum = 0;
    for (let node = 1; node < parent.length; node++) {
      isCovered[node] = matches[node] | isCovered[parent[node]];
      if (matches[node] && !isCovered[parent[node]]) sum += width[node];
    }
    this.#matches = query ? matches : undefined;
    this.surface.redraw();
    return sum;
  }

  /** @param {MouseEvent} event */
  #nodeAt(event) {
    const { x, y } = this.surface.locate(event);
    const level = Math.floor((y - FLAME_MARGIN) / LEVEL_HEIGHT);
    return this.#painted.find(({ left, right, depth }) => depth === level && x >= left && x < right)
      ?.node;
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = this.#nodeAt(event);
    this.surface.canvas.style.cursor = node === undefined || node < 0 ? "" : "pointer";
    showTooltip(
      event,
      node === undefined
        ? []
        : node < 0
          ? ["Calls too small to see, merged"]
          : this.#source.describe(node),
    );
  }

  #place() {
    const { parent, width, ownWidth } = this.#source;
    const [left, right] = [FLAME_MARGIN, this.surface.width - FLAME_MARGIN];
    const scale = (right - left) / width[this.focus] || 0;
    const boxes = [{ node: this.focus, left, right, depth: this.#depth[this.focus] }];
    for (const box of boxes) {
      if (box.node < 0) continue;
      let x = box.left;
      for (const node of this.#children[box.node]) {
        if (!(width[node] * scale >= NARROWEST_NODE)) break;
        boxes.push({ node, left: x, right: x + width[node] * scale, depth: box.depth + 1 });
        x += width[node] * scale;
      }
      const end = box.right - ownWidth[box.node] * scale;
      if (end - x >= NARROWEST_NODE)
        boxes.push({ node: -1, left: x, right: end, depth: box.depth + 1 });
    }
    for (let node = this.focus; node;) {
      node = parent[node];
      boxes.push({ node, left, right, depth: this.#depth[node] });
    }
    return boxes;
  }

  #paint() {
    const { surface } = this;
    this.#painted = this.#place();
    let deepest = 0;
    for (const box of this.#painted) {
      const { node, depth } = box;
      const [left, right] = [Math.round(box.left), Math.round(box.right)];
      const y = FLAME_MARGIN + depth * LEVEL_HEIGHT;
      const isUnlit = this.#matches ? !this.#matches[node] : depth < this.#depth[this.focus];
      const isPlain = node <= 0;
      surface.context.globalAlpha = isUnlit ? 0.25 : 1;
      surface.rectangle(
        isPlain ? theme.line : this.#source.colour(node),
        left,
        y,
        Math.max(1, right - left - 1),
        LEVEL_HEIGHT - 1,
      );
      surface.context.globalAlpha = isUnlit ? 0.75 : 1;
      const label = node < 0 ? "(small calls)" : this.#source.label(node);
      surface.label(
        label,
        isPlain || isUnlit ? theme.ink : ON_HUE,
        left + 4,
        y + LEVEL_HEIGHT / 2,
        right - left - 8,
      );
      deepest = Math.max(deepest, depth);
    }
    surface.context.globalAlpha = 1;
    const box = this.#painted.find(({ node }) => node && node === this.selected);
    if (box)
      surface.outline(
        box.left,
        FLAME_MARGIN + box.depth * LEVEL_HEIGHT,
        box.right - box.left - 1,
        LEVEL_HEIGHT - 1,
      );
    surface.setPictureHeight((deepest + 1) * LEVEL_HEIGHT + 2 * FLAME_MARGIN);
  }
}
