// The timeline's tab: its controls, its selection, and what of them the address holds.

import { objectLegend } from "./colours.js";
import { blockDetails } from "./details.js";
import { button, element, fill, searchBox } from "./dom.js";
import { recall, recallNumber, remember } from "./fragment.js";
import { Lanes } from "./lanes.js";
import { Minimap } from "./minimap.js";
import { clamp, spellCount } from "./numbers.js";
import { paintLanes } from "./paint_lanes.js";
import { loadPart } from "./parts.js";
import { Search } from "./search.js";
import { Surface } from "./surface.js";
import { ZOOM_STEP, listenToPointer, timelineKeys } from "./timeline_input.js";
import { GUTTER, RIGHT_MARGIN, Viewport } from "./viewport.js";

const SMALLEST_FOUND_PIXELS = 80;

export class Timeline {
  /** @type {BlockRef | undefined} */
  selection;
  search = new Search();
  surface = new Surface("Timeline. The arrow keys select a block.", () => this.#paint());
  #query = searchBox("Search calls, syscalls and files  ( / )", () => this.#find());
  #found = element("span", { class: "faint", role: "status" });
  #details = element("div", { class: "details", hidden: "", "aria-live": "polite" });
  #status = element("div", { class: "status clipped" });
  #searched = Promise.resolve();
  #minimap;
  #caveats;

  /**
   * @param {Run} run
   * @param {Parts["timeline"]} part
   */
  constructor(run, part) {
    this.run = run;
    this.labels = part.labels;
    this.lanes = new Lanes(part);
    this.viewport = new Viewport(this.lanes.end, GUTTER, () => this.#viewChanged());
    this.#minimap = new Minimap(this);
    this.#caveats = [
      part.mergedBlocks &&
        `Events within ${spellCount(part.grain)} instructions are merged at any zoom: see --max-events.`,
      part.processes.length > 1 && "Processes share no clock; each starts at its parent's fork.",
    ].filter(Boolean);
    this.keys = timelineKeys(this);
    this.content = [
      this.#toolbar(),
      this.#minimap.surface.box,
      this.surface.box,
      this.#details,
      this.#status,
    ];
    this.surface.setPictureHeight(this.lanes.height);
    listenToPointer(this);
    this.#query.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && this.#nextMatch(event.shiftKey ? -1 : 1),
    );
  }

  #toolbar() {
    return element(
      "div",
      { class: "toolbar" },
      button("+", () => this.zoom(1 / ZOOM_STEP), {
        "aria-label": "Zoom in",
        title: "Zoom in (W, or the wheel)",
      }),
      button("−", () => this.zoom(ZOOM_STEP), { "aria-label": "Zoom out", title: "Zoom out (S)" }),
      button("All", this.keys[0], {
        "aria-label": "Show the whole run",
        title: "Show the whole run (0)",
      }),
      button("Fold", () => this.#foldThreads(), { title: "Fold or open the calls of all threads" }),
      this.#query,
      button("‹", () => this.#nextMatch(-1), { "aria-label": "Previous match" }),
      button("›", () => this.#nextMatch(1), { "aria-label": "Next match" }),
      this.#found,
      element("span", { class: "spring" }),
      objectLegend(this.run),
    );
  }

  restore() {
    const [id, index] = recall("selected")
      .split(".")
      .map((number) => parseInt(number));
    const row = this.lanes.rows.find((candidate) => candidate.id === id);
    this.viewport.show(recallNumber("from", 0), recallNumber("to", this.viewport.end));
    this.select(row && index in row.start ? { row, index } : undefined);
    this.#query.value = recall("search");
    this.#find();
  }

  #viewChanged() {
    const { from, to, span, end } = this.viewport;
    remember(span < end ? { from: Math.floor(from), to: Math.ceil(to) } : { from: "", to: "" });
    this.surface.redraw();
    this.#minimap.surface.redraw();
  }

  #paint() {
    const width = Math.max(1, this.surface.width - GUTTER - RIGHT_MARGIN);
    if (width !== this.viewport.width) this.#minimap.surface.redraw();
    this.viewport.width = width;
    const text = [
      ...this.#caveats,
      ...paintLanes(this),
      "Scroll to zoom, drag to pan, click for details.",
    ].join(" ");
    if (text !== this.#status.title) this.#status.title = this.#status.textContent = text;
  }

  /**
   * Keeps the selection in place if it is in view, and else the middle.
   * @param {number} factor
   */
  zoom(factor) {
    const { viewport, selection } = this;
    const middle = selection
      ? (selection.row.start[selection.index] + selection.row.end[selection.index]) / 2
      : -1;
    viewport.zoom(
      factor,
      middle >= viewport.from && middle <= viewport.to ? middle : (viewport.from + viewport.to) / 2,
    );
  }

  fitSelection() {
    const { selection } = this;
    if (selection)
      this.viewport.fit(selection.row.start[selection.index], selection.row.end[selection.index]);
  }

  /**
   * @param {Lane} lane
   * @param {boolean} isOpen
   */
  setOpen(lane, isOpen) {
    this.lanes.setOpen(lane, isOpen);
    this.surface.setPictureHeight(this.lanes.height);
    this.surface.redraw();
  }

  #foldThreads() {
    this.lanes.toggleThreads();
    this.surface.setPictureHeight(this.lanes.height);
    this.surface.redraw();
  }

  /** @param {BlockRef | undefined} pick */
  async select(pick) {
    this.selection = pick;
    remember({ selected: pick ? `${pick.row.id}.${pick.index}` : "" });
    if (pick && !this.lanes.bandOf(pick.row)) this.setOpen(pick.row.lane, true);
    this.surface.redraw();
    this.#showCount();
    const columns = pick ? await blockDetails(this, pick) : [];
    if (pick !== this.selection) return;
    fill(this.#details, columns);
    this.#details.hidden = !pick;
    const band = pick && this.lanes.bandOf(pick.row);
    if (band) this.surface.reveal(band.y - band.height, band.y + 2 * band.height);
  }

  /**
   * Selects a block, and pans to it if need be.
   * @param {BlockRef | undefined} pick
   */
  goTo(pick) {
    this.select(pick);
    const { from, to, span } = this.viewport;
    if (!pick || (pick.row.end[pick.index] >= from && pick.row.start[pick.index] <= to)) return;
    const start = pick.row.start[pick.index];
    this.viewport.show(start - span / 2, start + span / 2);
  }

  #find() {
    remember({ search: this.#query.value });
    this.#searched = this.search.run(this, this.#query.value).then(() => {
      this.#showCount();
      this.surface.redraw();
    });
  }

  #showCount() {
    const { count, isActive } = this.search;
    const ordinal = isActive && this.selection ? this.search.ordinalOf(this.selection) : 0;
    const total = count === 1 ? "1 match" : `${count ? spellCount(count) : "no"} matches`;
    this.#found.textContent = !isActive
      ? ""
      : ordinal
        ? `${spellCount(ordinal)} of ${total}`
        : total;
  }

  /**
   * Zooms in on a match that would be lost among its neighbours.
   * @param {number} direction
   */
  async #nextMatch(direction) {
    await this.#searched;
    const pick = this.search.step(this.selection, direction);
    if (!pick) return;
    this.goTo(pick);
    const { row, index } = pick;
    const nearest = Math.min(
      row.start[index] - (row.start[index - 1] ?? -Infinity),
      (row.start[index + 1] ?? Infinity) - row.start[index],
    );
    const size = row.kind === "call" ? row.length[index] : Math.max(row.length[index], nearest);
    const span = clamp((size * this.viewport.width) / SMALLEST_FOUND_PIXELS, 0, this.viewport.span);
    if (span < this.viewport.span)
      this.viewport.show(row.start[index] - span / 2, row.start[index] + span / 2);
  }
}

/** @type {OpenTab} */
export async function openTimeline(run) {
  return new Timeline(run, await loadPart("timeline"));
}
