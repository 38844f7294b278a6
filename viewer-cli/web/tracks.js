// Counters over time. Each column of a track is the mean over its stretch, or the most for a level.

import { HUES, theme } from "./colours.js";
import { firstAtLeast, interpolate, spellBrief } from "./numbers.js";

const COLUMN_PIXELS = 2;
const RATES = [
  ["i1_misses", "I1 misses", HUES[3]],
  ["d1_misses", "D1 misses", HUES[3]],
  ["ll_misses", "LL misses", HUES[3]],
  ["pages", "page touches", HUES[6]],
];

/**
 * @param {ProcessLane} process
 * @param {string} metric
 * @param {number} from
 * @param {number} to
 */
export function spentBetween({ sampleTime, samples }, metric, from, to) {
  return (
    interpolate(sampleTime, samples[metric], to) - interpolate(sampleTime, samples[metric], from)
  );
}

/**
 * @param {ProcessLane} process
 * @returns {Track[]}
 */
export function tracksOf(process) {
  if (process.sampleTime.length < 2) return [];
  /** @type {(metric: string, from: number, to: number) => number} */
  const per = (metric, from, to) =>
    spentBetween(process, metric, from, to) / spentBetween(process, "instructions", from, to) || 0;
  /** @type {Track[]} */
  const tracks = [
    {
      title: "est. IPC",
      colour: HUES[0],
      unit: "estimated instructions per cycle",
      value: (from, to) => 1 / (per("cycles", from, to) || Infinity),
    },
  ];
  for (const [metric, title, colour] of RATES)
    tracks.push({
      title: `${title}/1k`,
      colour,
      unit: `${title} per 1,000 instructions`,
      value: (from, to) => 1000 * per(metric, from, to),
    });
  if (process.heapTime.length) tracks.push(heapTrack(process));
  return tracks;
}

/**
 * @param {ProcessLane} process
 * @returns {Track}
 */
export function heapTrack(process) {
  return {
    title: "live heap",
    colour: HUES[2],
    unit: "bytes live on the heap",
    value: (from, to) => mostLive(process, from, to),
  };
}

/**
 * @param {ProcessLane} process
 * @param {number} from
 * @param {number} to
 */
function mostLive({ heapTime, heapBytes }, from, to) {
  let most = 0;
  const end = firstAtLeast(heapTime, to);
  for (let i = Math.max(0, firstAtLeast(heapTime, from) - 1); i < end; i++)
    most = Math.max(most, heapBytes[i]);
  return most;
}

/**
 * @param {Track} track
 * @param {import("./viewport.js").Viewport} viewport
 * @param {number} x
 */
export function trackValueAt(track, viewport, x) {
  return track.value(viewport.time(x), viewport.time(x + COLUMN_PIXELS));
}

/**
 * Scales the track to what is on the screen, and returns that scale in words.
 * @param {import("./surface.js").Surface} surface
 * @param {import("./viewport.js").Viewport} viewport
 * @param {Track} track
 * @param {{y: number, height: number}} place
 */
export function paintTrack(surface, viewport, track, { y, height }) {
  const length = Math.ceil(viewport.width / COLUMN_PIXELS);
  const values = Array.from({ length }, (_, i) =>
    trackValueAt(track, viewport, viewport.left + i * COLUMN_PIXELS),
  );
  const most = Math.max(...values);
  const floor = y + height - 1;
  surface.rectangle(theme.line, viewport.left, floor, viewport.width, 1);
  surface.context.fillStyle = track.colour;
  values.forEach((value, i) => {
    const rise = Math.ceil((value / most) * (height - 4) - 1e-6);
    if (rise > 0)
      surface.context.fillRect(
        viewport.left + i * COLUMN_PIXELS,
        floor - rise,
        COLUMN_PIXELS,
        rise,
      );
  });
  return spellBrief(most);
}
