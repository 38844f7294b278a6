// The strip above the lanes: the whole run with the part in view, and the ruler.

import { phaseColour } from "./blocks.js";
import { theme } from "./colours.js";
import { clamp, firstAtLeast, spellBrief, spellTick } from "./numbers.js";
import { Surface } from "./surface.js";
import { GUTTER } from "./viewport.js";

const MAP_TOP = 5;
const MAP_BOTTOM = 39;
const RULER_BOTTOM = 62;
const PHASE_HEIGHT = 4;
const LEAST_BRUSH = 4;

export class Minimap {
  surface = new Surface("The whole run, with the part in view", () => this.#paint());
  #scene;
  /** @type {Uint16Array} the depth of calls under each pixel */
  #depths = new Uint16Array();
  /** @type {{start: number, end: number, onMap: boolean, moves: boolean} | undefined} */
  #drag;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.surface.makeStrip(RULER_BOTTOM);
    const { canvas } = this.surface;
    canvas.style.cursor = "col-resize";
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", () => this.#release());
  }

  /** @param {number} time */
  #x(time) {
    const { viewport } = this.#scene;
    return GUTTER + (time * viewport.width) / viewport.end;
  }

  /** @param {number} x */
  #time(x) {
    const { viewport } = this.#scene;
    return ((x - GUTTER) * viewport.end) / viewport.width;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { viewport } = this.#scene;
    const { x, y } = this.surface.locate(event);
    const onMap = y < MAP_BOTTOM;
    const isOnWindow =
      x > this.#x(viewport.from) - LEAST_BRUSH && x < this.#x(viewport.to) + LEAST_BRUSH;
    this.#drag = {
      start: x,
      end: x,
      onMap,
      moves: onMap && isOnWindow && viewport.span < viewport.end,
    };
    this.surface.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (!this.#drag) return;
    const { viewport } = this.#scene;
    const x = clamp(this.surface.locate(event).x, GUTTER, GUTTER + viewport.width);
    if (this.#drag.moves) viewport.pan(((x - this.#drag.end) * viewport.end) / viewport.span);
    this.#drag.end = x;
    this.surface.redraw();
  }

  #release() {
    const drag = this.#drag;
    this.#drag = undefined;
    this.surface.redraw();
    if (!drag || drag.moves) return;
    const { viewport } = this.#scene;
    const times = [drag.start, drag.end].map((x) =>
      drag.onMap ? this.#time(x) : viewport.time(x),
    );
    if (Math.abs(drag.end - drag.start) >= LEAST_BRUSH)
      viewport.show(Math.min(...times), Math.max(...times));
    else if (drag.onMap) viewport.show(times[0] - viewport.span / 2, times[0] + viewport.span / 2);
  }

  #measureDepths() {
    const { viewport, lanes } = this.#scene;
    const depths = new Uint16Array(viewport.width);
    for (const row of lanes.rows.filter(({ kind }) => kind === "call")) {
      const end = Math.min(this.#x(row.end.at(-1) ?? 0), GUTTER + depths.length);
      for (let x = Math.floor(this.#x(row.start[0])); x < end; x++)
        if (row.start[firstAtLeast(row.end, this.#time(x))] < this.#time(x + 1))
          depths[x - GUTTER] = Math.max(depths[x - GUTTER], row.depth + 1);
    }
    this.#depths = depths;
  }

  #paintMap() {
    const { surface } = this;
    const { viewport, lanes, labels } = this.#scene;
    if (this.#depths.length !== viewport.width) this.#measureDepths();
    const floor = MAP_BOTTOM - PHASE_HEIGHT;
    const deepest = Math.max(1, ...this.#depths);
    surface.rectangle(theme.panel, GUTTER, MAP_TOP, viewport.width, floor - MAP_TOP);
    this.#depths.forEach((depth, x) => {
      const rise = Math.round((depth / deepest) * (floor - MAP_TOP - 2));
      surface.rectangle(theme.track, GUTTER + x, floor - rise, 1, rise);
    });
    for (const row of lanes.processes[0].rows)
      row.start.forEach((start, i) => {
        const [left, right] = [this.#x(start), this.#x(row.end[i])];
        surface.rectangle(
          phaseColour(labels[row.label[i]]),
          left,
          floor,
          right - left,
          PHASE_HEIGHT,
        );
      });
    const [left, right] = [this.#x(viewport.from), this.#x(viewport.to)];
    surface.context.globalAlpha = 0.68;
    surface.rectangle(theme.paper, GUTTER, MAP_TOP, left - GUTTER, MAP_BOTTOM - MAP_TOP);
    surface.rectangle(theme.paper, right, MAP_TOP, surface.width - right, MAP_BOTTOM - MAP_TOP);
    surface.context.globalAlpha = 1;
    Object.assign(surface.context, { strokeStyle: theme.accent, lineWidth: 1 });
    surface.context.strokeRect(
      Math.round(left) + 0.5,
      MAP_TOP - 0.5,
      Math.round(right - left),
      MAP_BOTTOM - MAP_TOP + 1,
    );
    surface.label("Whole run", theme.ink, 12, 15, GUTTER);
    surface.label(`${spellBrief(viewport.end)} instructions`, theme.faint, 12, 30, GUTTER);
  }

  #paintRuler() {
    const { surface } = this;
    const { viewport } = this.#scene;
    const { step, times } = viewport.ticks();
    const middle = RULER_BOTTOM - 10;
    for (const time of times) {
      const x = Math.round(viewport.x(time));
      const text = spellTick(time, step);
      surface.rectangle(theme.line, x, RULER_BOTTOM - 16, 1, 16);
      if (x + 4 + surface.measure(text) < surface.width)
        surface.label(text, theme.faint, x + 4, middle, surface.width);
    }
    surface.rectangle(theme.line, 0, RULER_BOTTOM - 1, surface.width, 1);
    surface.label(
      `${spellBrief(Math.round(viewport.span))} in view`,
      theme.faint,
      12,
      middle,
      GUTTER,
    );
  }

  #paint() {
    this.#paintMap();
    this.#paintRuler();
    if (!this.#drag || this.#drag.moves) return;
    const { start, end, onMap } = this.#drag;
    const [top, bottom] = onMap ? [MAP_TOP, MAP_BOTTOM] : [MAP_BOTTOM + 2, RULER_BOTTOM];
    this.surface.context.globalAlpha = 0.3;
    this.surface.rectangle(theme.accent, start, top, end - start, bottom - top);
    this.surface.context.globalAlpha = 1;
  }
}
