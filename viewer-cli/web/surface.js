// A canvas that fills its box, stays sharp on any screen, and scrolls over a taller picture.

import { theme } from "./colours.js";
import { element, showTooltip } from "./dom.js";

export const FONT = "11px system-ui, sans-serif";
export const BOLD_FONT = "600 12px system-ui, sans-serif";
const NARROWEST_LABEL = 26;

export class Surface {
  width = 0;
  height = 0;
  #spacer = element("div");
  #pictureHeight = 0;
  #isDue = false;
  #paint;
  /** @type {Map<string, number>} */
  #textWidths = new Map();
  /** @type {(() => void)[] | undefined} */
  #heldLabels;

  /**
   * @param {string} label for screen readers
   * @param {() => void} paint
   */
  constructor(label, paint) {
    this.#paint = paint;
    this.canvas = element("canvas", { role: "img", "aria-label": label });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.box = element("div", { class: "surface", tabindex: "0" }, this.canvas, this.#spacer);
    new ResizeObserver(() => this.redraw()).observe(this.box);
    this.box.addEventListener("scroll", () => this.redraw());
    this.canvas.addEventListener("pointerleave", (event) => showTooltip(event, []));
    addEventListener("themechange", () => this.redraw());
  }

  /**
   * Gives it a fixed height, and takes it out of the keyboard's way.
   * @param {number} height
   */
  makeStrip(height) {
    this.box.classList.add("strip");
    this.box.style.height = `${height}px`;
    this.box.removeAttribute("tabindex");
  }

  /** @param {number} height */
  setPictureHeight(height) {
    if (height === this.#pictureHeight) return;
    this.#pictureHeight = height;
    this.#fit();
    this.redraw();
  }

  /**
   * Scrolls as little as shows this stretch of the picture.
   * @param {number} top
   * @param {number} bottom
   */
  reveal(top, bottom) {
    this.#fit();
    this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, bottom - this.height));
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#fit();
      if (this.box.clientWidth && this.box.clientHeight) this.#paintAll();
    });
  }

  #fit() {
    if (!this.box.clientWidth) return;
    this.height = this.box.clientHeight;
    this.canvas.style.height = `${this.height}px`;
    this.#spacer.style.height = `${Math.max(0, this.#pictureHeight - this.height)}px`;
    this.width = this.box.clientWidth;
    this.canvas.style.width = `${this.width}px`;
  }

  #paintAll() {
    const { canvas, context } = this;
    const [width, height] = [this.width, this.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.rectangle(theme.paper, 0, 0, this.width, this.height);
    context.translate(0, -Math.round(this.box.scrollTop));
    context.font = FONT;
    context.textBaseline = "middle";
    this.#paint();
  }

  /**
   * Where the pointer is in the picture.
   * @param {MouseEvent} event
   */
  locate(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top + this.box.scrollTop };
  }

  /**
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  rectangle(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  /**
   * Marks the selection.
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  outline(x, y, width, height) {
    this.context.strokeStyle = theme.ink;
    this.context.lineWidth = 2;
    this.context.strokeRect(x, y, width, height);
  }

  /**
   * In FONT.
   * @param {string} text
   */
  measure(text) {
    const width = this.#textWidths.get(text) ?? this.context.measureText(text).width;
    this.#textWidths.set(text, width);
    return width;
  }

  /**
   * Text that does not fit loses its namespaces, or the file before an address, and then its end.
   * @param {string} text
   * @param {string} colour
   * @param {number} x
   * @param {number} middle
   * @param {number} room
   */
  label(text, colour, x, middle, room) {
    if (room < NARROWEST_LABEL) return;
    while (this.measure(text) > room && text.includes("::"))
      text = text.slice(text.indexOf("::") + 2);
    if (this.measure(text) > room) text = text.replace(/^[^ ]+(?=\+0x[0-9a-f]+$)/, "");
    const share = room / this.measure(text);
    if (share < 1) text = `${text.slice(0, Math.max(1, Math.floor(text.length * share) - 2))}…`;
    const { context } = this;
    const { globalAlpha } = context;
    const paint = () => {
      Object.assign(context, { globalAlpha, fillStyle: colour });
      context.fillText(text, x, middle, room);
    };
    if (this.#heldLabels) this.#heldLabels.push(paint);
    else paint();
  }

  /** Labels wait until `releaseLabels`, so that they lie above what is painted meanwhile. */
  holdLabels() {
    this.#heldLabels = [];
  }

  releaseLabels() {
    for (const paint of this.#heldLabels ?? []) paint();
    this.#heldLabels = undefined;
    this.context.globalAlpha = 1;
  }
}
