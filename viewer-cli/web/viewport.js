// The stretch of time that the timeline shows, and where a moment falls on the screen.

import { clamp } from "./numbers.js";

export const GUTTER = 176;
export const RIGHT_MARGIN = 18;
const SHORTEST_SPAN = 8;

export class Viewport {
  from = 0;
  /** In pixels, from `left`. */
  width = 1;
  #onChange;

  /**
   * @param {number} end of the run
   * @param {number} left where `from` is on the screen
   * @param {() => void} onChange
   */
  constructor(end, left, onChange) {
    this.left = left;
    this.end = Math.max(end, SHORTEST_SPAN);
    this.to = this.end;
    this.#onChange = onChange;
  }

  get span() {
    return this.to - this.from;
  }

  /** @param {number} time */
  x(time) {
    return this.left + ((time - this.from) * this.width) / this.span;
  }

  /** @param {number} x */
  time(x) {
    return this.from + ((x - this.left) * this.span) / this.width;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const span = clamp(to - from, SHORTEST_SPAN, this.end);
    this.from = clamp((from + to - span) / 2, 0, this.end - span);
    this.to = this.from + span;
    this.#onChange();
  }

  /**
   * Shows a stretch with some room on both sides.
   * @param {number} start
   * @param {number} end
   */
  fit(start, end) {
    const margin = Math.max((end - start) / 10, SHORTEST_SPAN / 2);
    this.show(start - margin, end + margin);
  }

  /**
   * @param {number} factor above 1 to zoom out
   * @param {number} anchor the moment that stays in place
   */
  zoom(factor, anchor) {
    const scale = clamp(this.span * factor, SHORTEST_SPAN, this.end) / this.span;
    this.show(anchor - (anchor - this.from) * scale, anchor + (this.to - anchor) * scale);
  }

  /** @param {number} pixels */
  pan(pixels) {
    const shift = (pixels * this.span) / this.width;
    this.show(this.from + shift, this.to + shift);
  }

  /** Round moments that are at least 110 pixels apart. */
  ticks() {
    const least = Math.max(1, (110 * this.span) / this.width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
    const first = Math.ceil(this.from / step);
    const length = Math.floor(this.to / step) - first + 1;
    return { step, times: Array.from({ length }, (_, i) => (first + i) * step) };
  }
}
