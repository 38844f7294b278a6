// Paints one row of blocks. The work follows the screen's width, not the number of blocks: those
// that share a pixel or two are found by bisection and painted as one.

import { HUES, ON_HUE, OTHER_HUE, functionColour, objectColour, theme } from "./colours.js";
import { firstAtLeast, spellAmount } from "./numbers.js";
import { GUTTER } from "./viewport.js";

/** As in page/rows.h. */
export const TONES = { plain: 0, failed: 1, waiting: 2, ready: 3 };
const THINNEST = 2;
const NARROWEST_COUNTED = 90;
const REACH_PIXELS = 4;
const MERGED_OPACITY = 0.7;
const WASH_OPACITY = 0.2;
/** The others have strong colours, which stand out as ticks but would glare as wide blocks. */
const FILLED_KINDS = ["phase", "step", "state", "region", "call"];
const UNMATCHED_OPACITY = 0.2;
const PHASE_HUES = new Map([
  ["loader", HUES[1]],
  ["constructors", HUES[3]],
  ["main", HUES[0]],
  ["exit", HUES[5]],
]);

const STEP_HUES = new Map([
  ["search", HUES[4]],
  ["mapping", HUES[6]],
  ["relocation", HUES[1]],
  ["symbol_lookup", HUES[1]],
  ["ifunc", HUES[2]],
  ["constructor", HUES[3]],
  ["lazy_bind", HUES[0]],
  ["exit_handler", HUES[4]],
  ["destructor", HUES[5]],
]);

/** @param {string} step a kind of step, or a label that starts with one */
export function stepColour(step) {
  return STEP_HUES.get(step.split(" ", 1)[0]) ?? OTHER_HUE;
}

/** @param {string} phase */
export function phaseColour(phase) {
  return PHASE_HUES.get(phase) ?? OTHER_HUE;
}

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} index
 */
export function blockLabel({ run, labels }, row, index) {
  if (row.count[index] > 1) return `${row.count[index]} merged`;
  if (row.kind === "call") return run.functions.brief[row.label[index]];
  return labels[row.label[index]] + (row.tone[index] === TONES.failed ? " ✗" : "");
}

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} index
 * @param {boolean} isThin
 */
function blockColour(scene, row, index, isThin) {
  const label = row.label[index];
  switch (row.kind) {
    case "call":
      return (isThin ? objectColour : functionColour)(scene.run, label);
    case "syscall":
      return row.tone[index] === TONES.failed ? theme.failed : theme.syscall;
    case "signal":
      return theme.signal;
    case "mark":
      return theme.ink;
    case "phase":
      return phaseColour(scene.labels[label]);
    case "step":
      return stepColour(scene.labels[label]);
    case "region":
      return HUES[label % HUES.length];
    default:
      return row.tone[index] === TONES.waiting ? theme.faint : HUES[2];
  }
}

/**
 * The block under the pointer, or a thin one close to it.
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} x
 * @returns {BlockRef | undefined}
 */
export function blockAt({ viewport }, row, x) {
  const next = firstAtLeast(row.end, viewport.time(x));
  /** @param {number} index */
  const distance = (index) => {
    const [left, right] = [viewport.x(row.start[index]), viewport.x(row.end[index])];
    const outside = Math.max(left - x, x - right, 0);
    return right - left < THINNEST ? outside - REACH_PIXELS : outside;
  };
  const near = [next, next - 1, next + 1].filter((index) => distance(index) <= 0);
  return near.length
    ? { row, index: near.reduce((a, b) => (distance(b) < distance(a) ? b : a)) }
    : undefined;
}

/**
 * The edges of a block on the screen.
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} index
 */
export function blockEdges({ viewport }, row, index) {
  const left = Math.round(Math.max(viewport.x(row.start[index]), GUTTER - THINNEST));
  const right = Math.round(
    Math.min(viewport.x(row.end[index]), GUTTER + viewport.width + THINNEST),
  );
  return [left, Math.max(right, left + THINNEST)];
}

/**
 * Whether the search, if there is one, leaves out all blocks from `first` to before `next`.
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} first
 * @param {number} next
 */
function isUnmatched({ search }, row, first, next) {
  const matches = search.matchesIn(row);
  return matches !== undefined && !(matches[firstAtLeast(matches, first)] < next);
}

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} index
 * @param {Band} band
 */
function paintWide(scene, row, index, { y, height }) {
  const { surface } = scene;
  const [left, right] = blockEdges(scene, row, index);
  const isUnlit = isUnmatched(scene, row, index, index + 1);
  const isFilled = FILLED_KINDS.includes(row.kind) && row.tone[index] === TONES.plain;
  const colour = blockColour(scene, row, index, false);
  const width = right - left - (right - left > THINNEST ? 1 : 0);
  const opacity = isUnlit ? UNMATCHED_OPACITY : 1;
  surface.context.globalAlpha = opacity * (isFilled ? 1 : WASH_OPACITY);
  surface.rectangle(colour, left, y, width, height - 1);
  surface.context.globalAlpha = opacity;
  if (!isFilled) surface.rectangle(colour, left, y, THINNEST, height - 1);
  surface.context.globalAlpha = isUnlit ? 0.6 : 1;
  const ink = isFilled && !isUnlit ? ON_HUE : theme.ink;
  const x = Math.max(left, GUTTER) + 4;
  surface.label(blockLabel(scene, row, index), ink, x, y + height / 2, right - x - 3);
}

/**
 * An event that takes no room has its name beside it, if the next one leaves space.
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} index
 * @param {Band} band
 */
function paintCaption(scene, row, index, { y, height }) {
  const { surface, viewport } = scene;
  if (row.kind === "call" || row.kind === "state" || isUnmatched(scene, row, index, index + 1))
    return;
  const [left, right] = blockEdges(scene, row, index);
  const room =
    Math.min(viewport.x(row.start[index + 1] ?? Infinity), GUTTER + viewport.width) - right - 8;
  const text = blockLabel(scene, row, index);
  if (room < 26 || right - left > 28 || room < Math.min(surface.measure(text), 120)) return;
  surface.context.globalAlpha = 1;
  surface.label(text, theme.faint, right + 3, y + height / 2, room);
}

/**
 * @typedef {object} Smear Thin blocks of one colour with no pixel between them.
 * @property {number} left
 * @property {number} right
 * @property {number} count
 * @property {string} colour
 * @property {number} opacity
 */

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} first
 * @param {number} next
 * @returns {Smear}
 */
function smearOf(scene, row, first, next) {
  const { viewport, search } = scene;
  const left = Math.round(viewport.x(row.start[first]));
  const lit = next - first > 1 && !search.isActive ? MERGED_OPACITY : 1;
  return {
    left,
    right: Math.max(left + THINNEST, Math.round(viewport.x(row.end[next - 1]))),
    count: next - first,
    colour: blockColour(scene, row, first, true),
    opacity: isUnmatched(scene, row, first, next) ? UNMATCHED_OPACITY : lit,
  };
}

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {Band} band
 * @param {Smear | undefined} smear
 */
function paintSmear({ surface }, row, { y, height }, smear) {
  if (!smear) return;
  const { left, right, count, colour, opacity } = smear;
  surface.context.globalAlpha = opacity;
  surface.rectangle(colour, left, y, right - left, height - 1);
  if (right - left < NARROWEST_COUNTED || opacity === UNMATCHED_OPACITY) return;
  surface.context.globalAlpha = 0.8;
  const ink = FILLED_KINDS.includes(row.kind) ? ON_HUE : theme["on-strong"];
  surface.label(spellAmount(count, row.kind), ink, left + 4, y + height / 2, right - left - 8);
}

/**
 * Returns how many blocks it merged.
 * @param {Scene} scene
 * @param {Row} row
 * @param {Band} band
 */
export function paintRow(scene, row, band) {
  const { surface, viewport } = scene;
  const thin = (THINNEST * viewport.span) / viewport.width;
  const stop = firstAtLeast(row.start, Math.floor(viewport.to) + 1);
  let merged = 0;
  /** @type {Smear | undefined} */
  let smear;
  for (let index = firstAtLeast(row.end, viewport.from), next; index < stop; index = next) {
    next = index + 1;
    if (row.length[index] >= thin) {
      paintSmear(scene, row, band, smear);
      smear = undefined;
      paintWide(scene, row, index, band);
    } else {
      next = firstAtLeast(row.start, row.start[index] + thin, next);
      if (row.length[next - 1] >= thin) next--;
      const more = smearOf(scene, row, index, next);
      if (more.count > 1) merged += more.count;
      if (
        smear?.colour === more.colour &&
        smear.opacity === more.opacity &&
        more.left <= smear.right + 1
      ) {
        smear.right = more.right;
        smear.count += more.count;
      } else {
        paintSmear(scene, row, band, smear);
        smear = more;
      }
    }
    if (next - index === 1) paintCaption(scene, row, index, band);
  }
  paintSmear(scene, row, band, smear);
  surface.context.globalAlpha = 1;
  return merged;
}
