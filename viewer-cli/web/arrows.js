// Arrows from the thread that ended a wait, started a thread or forked, to the thread that goes on.

import { theme } from "./colours.js";
import { clamp, firstAtLeast } from "./numbers.js";

const MOST_ARROWS = 80;

/**
 * @param {Scene} scene
 * @param {Lane} thread
 * @param {number} index
 */
function paintArrow({ surface, viewport, lanes }, thread, index) {
  const source = lanes.bandOf(lanes.threads[thread.arrows.lane[index]].rows[0]);
  const target = lanes.bandOf(thread.rows[0]);
  if (!source || !target || source === target) return;
  const { context } = surface;
  const direction = Math.sign(target.y - source.y);
  const [fromX, toX] = [thread.arrows.from, thread.arrows.to].map((times) =>
    clamp(viewport.x(times[index]), -1e4, 1e4),
  );
  const fromY = source.y + source.height / 2;
  const tipY = direction > 0 ? target.y : target.y + target.height - 1;
  const neckY = tipY - 6 * direction;
  const middleY = (fromY + neckY) / 2;
  context.beginPath();
  context.moveTo(fromX, fromY);
  context.bezierCurveTo(fromX, middleY, toX, middleY, toX, neckY);
  context.stroke();
  context.beginPath();
  context.arc(fromX, fromY, 2.5, 0, 2 * Math.PI);
  context.moveTo(toX, tipY);
  context.lineTo(toX - 3.5, neckY);
  context.lineTo(toX + 3.5, neckY);
  context.fill();
}

/**
 * The arrows that end in a stretch of time, as a range of indexes.
 * @param {Lane} thread
 * @param {number} from
 * @param {number} to
 */
export function arrowsEnding(thread, from, to) {
  return {
    thread,
    first: firstAtLeast(thread.arrows.to, from),
    next: firstAtLeast(thread.arrows.to, Math.floor(to) + 1),
  };
}

/**
 * Too many would hide the lanes, so then only the selection's are painted. Returns how many are not.
 * @param {Scene} scene
 * @param {Band[]} bands those on the screen
 */
export function paintArrows(scene, bands) {
  const {
    surface: { context },
    viewport,
    lanes,
    selection,
  } = scene;
  const shownLanes = new Set(bands.filter(({ folds }) => folds).map(({ lane }) => lane));
  const ranges = lanes.threads
    .filter((thread) => shownLanes.has(thread))
    .map((thread) => arrowsEnding(thread, viewport.from, viewport.to));
  const count = ranges.reduce((sum, { first, next }) => sum + next - first, 0);
  /** @param {ReturnType<arrowsEnding>} range */
  const paintRange = ({ thread, first, next }) => {
    for (let index = first; index < next; index++) paintArrow(scene, thread, index);
  };
  Object.assign(context, {
    strokeStyle: theme.accent,
    fillStyle: theme.accent,
    lineWidth: 1,
    globalAlpha: 0.7,
  });
  if (count <= MOST_ARROWS) ranges.forEach(paintRange);
  Object.assign(context, {
    strokeStyle: theme.ink,
    fillStyle: theme.ink,
    lineWidth: 2,
    globalAlpha: 1,
  });
  if (selection?.row.kind === "state") {
    const end = selection.row.end[selection.index];
    paintRange(arrowsEnding(selection.row.lane, end, end));
  }
  return count <= MOST_ARROWS ? 0 : count;
}
