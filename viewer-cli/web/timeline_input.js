// What the mouse and the keyboard do on the timeline.

import { blockAt } from "./blocks.js";
import { blockTooltip } from "./details.js";
import { showTooltip } from "./dom.js";
import { clamp, firstAtLeast, spellBrief } from "./numbers.js";
import { trackValueAt } from "./tracks.js";
import { GUTTER } from "./viewport.js";

const DRAG_PIXELS = 4;
const ZOOM_PER_WHEEL_PIXEL = 0.004;
const WHEEL_LINE_PIXELS = 32;
export const ZOOM_STEP = 1.6;
const PAN_STEP_PIXELS = 120;

/** @typedef {import("./timeline.js").Timeline} TimelineView */

/**
 * @param {TimelineView} timeline
 * @param {MouseEvent} event
 */
function pointAt(timeline, event) {
  const { x, y } = timeline.surface.locate(event);
  const band = timeline.lanes.bandAt(y);
  const isInGutter = x < GUTTER - 2;
  const isHandle =
    band?.type === "process" || band?.type === "deeper" || (isInGutter && band?.folds);
  return {
    x,
    band,
    isInGutter,
    isHandle,
    pick: band?.row && !isInGutter ? blockAt(timeline, band.row, x) : undefined,
  };
}

/**
 * @param {TimelineView} timeline
 * @param {MouseEvent} event
 */
async function hover(timeline, event) {
  const { x, band, isInGutter, isHandle, pick } = pointAt(timeline, event);
  const { canvas } = timeline.surface;
  canvas.style.cursor = pick || isHandle ? "pointer" : "";
  /** @type {string[]} */
  let lines = [];
  if (pick) lines = await blockTooltip(timeline, pick);
  else if (band?.track && isInGutter) lines = [band.track.unit, "The number is the most in view."];
  else if (band?.track)
    lines = [spellBrief(trackValueAt(band.track, timeline.viewport, x)), band.track.unit];
  if (canvas.matches(":hover")) showTooltip(event, lines);
}

/**
 * @param {TimelineView} timeline
 * @param {MouseEvent} event
 */
function click(timeline, event) {
  const { band, isHandle, pick } = pointAt(timeline, event);
  if (band && isHandle)
    timeline.setOpen(band.lane, band.type === "deeper" || !timeline.lanes.isOpen(band.lane));
  else timeline.select(pick);
}

/**
 * @param {TimelineView} timeline
 * @param {WheelEvent} event
 */
function wheel({ surface, viewport }, event) {
  const { x } = surface.locate(event);
  if (x < GUTTER) return;
  event.preventDefault();
  showTooltip(event, []);
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
    viewport.pan(scale * (event.deltaX || event.deltaY));
  else viewport.zoom(Math.exp(scale * event.deltaY * ZOOM_PER_WHEEL_PIXEL), viewport.time(x));
}

/** @param {TimelineView} timeline */
export function listenToPointer(timeline) {
  const { canvas, box } = timeline.surface;
  /** @type {PointerEvent | undefined} */
  let last;
  let isDragging = false;
  canvas.addEventListener("pointerdown", (event) => {
    last = event.button === 0 ? event : undefined;
    isDragging = false;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!last) return void hover(timeline, event);
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    isDragging ||= Math.hypot(dx, dy) >= DRAG_PIXELS;
    if (!isDragging) return;
    canvas.style.cursor = "grabbing";
    showTooltip(event, []);
    timeline.viewport.pan(-dx);
    box.scrollTop -= dy;
    last = event;
  });
  canvas.addEventListener("lostpointercapture", () => (last = undefined));
  canvas.addEventListener("click", (event) => isDragging || click(timeline, event));
  canvas.addEventListener(
    "dblclick",
    (event) => pointAt(timeline, event).pick && timeline.fitSelection(),
  );
  canvas.addEventListener("wheel", (event) => wheel(timeline, event), { passive: false });
}

/**
 * The block in the nearest row above or below that has one in view.
 * @param {TimelineView} timeline
 * @param {number} direction
 */
function pickVertically({ lanes, viewport, selection }, direction) {
  const rows = lanes.rows.filter((row) => lanes.bandOf(row));
  const time = Math.max(viewport.from, selection ? selection.row.start[selection.index] : 0);
  for (
    let at = selection ? rows.indexOf(selection.row) + direction : 0;
    at in rows;
    at += direction
  ) {
    const row = rows[at];
    const index = Math.min(firstAtLeast(row.end, Math.floor(time) + 1), row.end.length - 1);
    if (row.start[index] <= viewport.to && row.end[index] >= viewport.from) return { row, index };
  }
  return selection;
}

/**
 * @param {TimelineView} timeline
 * @param {number} direction
 */
function pickSideways(timeline, direction) {
  if (!timeline.selection) return pickVertically(timeline, 1);
  const { row, index } = timeline.selection;
  return { row, index: clamp(index + direction, 0, row.start.length - 1) };
}

/**
 * @param {TimelineView} timeline
 * @returns {Record<string, () => void>}
 */
export function timelineKeys(timeline) {
  const { viewport, lanes, surface } = timeline;
  const zoomIn = () => timeline.zoom(1 / ZOOM_STEP);
  const zoomOut = () => timeline.zoom(ZOOM_STEP);
  const fit = () => timeline.fitSelection();
  return {
    w: zoomIn,
    "+": zoomIn,
    "=": zoomIn,
    s: zoomOut,
    "-": zoomOut,
    f: fit,
    enter: fit,
    a: () => viewport.pan(-PAN_STEP_PIXELS),
    d: () => viewport.pan(PAN_STEP_PIXELS),
    0: () => viewport.show(0, viewport.end),
    c: () => {
      const lane = timeline.selection?.row.lane;
      if (lane) timeline.setOpen(lane, !lanes.isOpen(lane));
    },
    escape: () => timeline.select(undefined),
    arrowleft: () => timeline.goTo(pickSideways(timeline, -1)),
    arrowright: () => timeline.goTo(pickSideways(timeline, 1)),
    arrowup: () => timeline.goTo(pickVertically(timeline, -1)),
    arrowdown: () => timeline.goTo(pickVertically(timeline, 1)),
    pageup: () => surface.box.scrollBy(0, -0.8 * surface.height),
    pagedown: () => surface.box.scrollBy(0, 0.8 * surface.height),
  };
}
