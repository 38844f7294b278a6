// Paints one frame of the timeline: the names in the gutter, and the bands beside them.

import { paintArrows } from "./arrows.js";
import { TONES, blockEdges, paintRow } from "./blocks.js";
import { theme } from "./colours.js";
import { LANE_GAP, threadTitle } from "./lanes.js";
import { firstAtLeast, spellAmount, spellCount } from "./numbers.js";
import { BOLD_FONT, FONT } from "./surface.js";
import { paintTrack } from "./tracks.js";
import { GUTTER } from "./viewport.js";

const INDENT = 26;
const IDLE_VEIL = 0.5;

/**
 * @param {Scene} scene
 * @param {Band} band
 */
function paintTitle({ surface, lanes }, band) {
  const { context } = surface;
  const middle = band.y + band.height / 2;
  if (band.type === "process") {
    surface.rectangle(theme.panel, 0, band.y, surface.width, band.height);
    surface.rectangle(theme.line, 0, band.y + band.height - 1, surface.width, 1);
    surface.label(band.lane.name, theme.ink, GUTTER, middle, surface.width - GUTTER - 12);
  }
  if (band.folds && band.y)
    surface.rectangle(
      theme.line,
      0,
      band.y - (band.type === "row" ? LANE_GAP : 0),
      surface.width,
      1,
    );
  if (band.folds) {
    context.fillStyle = theme.faint;
    context.fillText(lanes.isOpen(band.lane) ? "▾" : "▸", 12, middle);
  }
  if (band.type === "process") {
    context.font = BOLD_FONT;
    context.fillStyle = theme.ink;
    context.fillText(band.title, INDENT, middle);
    context.font = FONT;
  } else {
    const ink = band.folds ? theme.ink : band.type === "deeper" ? theme.accent : theme.faint;
    surface.label(band.title, ink, INDENT, middle, GUTTER - INDENT - 6);
  }
}

/**
 * Keeps a thread's name in sight while its calls scroll by.
 * @param {Scene} scene
 * @param {Band | undefined} band the topmost
 */
function pinThreadTitle({ surface }, band) {
  if (band?.row?.kind !== "call") return;
  const top = surface.box.scrollTop;
  surface.rectangle(theme.paper, 0, top, GUTTER - 2, band.height);
  surface.label(
    threadTitle(band.lane),
    theme.ink,
    INDENT,
    top + band.height / 2,
    GUTTER - INDENT - 6,
  );
}

/**
 * Calls stay on a thread's stack while others run, so those stretches are veiled.
 * @param {Scene} scene
 * @param {Band[]} bands the thread's calls
 */
function veilIdleTime(scene, bands) {
  const { surface, viewport } = scene;
  const [row] = bands[0].lane.rows;
  if (row.kind !== "state") return;
  const height = bands.length * bands[0].height;
  const pixel = viewport.span / viewport.width;
  surface.context.globalAlpha = IDLE_VEIL;
  for (let index = firstAtLeast(row.end, viewport.from); row.start[index] < viewport.to;) {
    const [left, right] = blockEdges(scene, row, index);
    if (row.tone[index] !== TONES.plain && row.length[index] >= 3 * pixel)
      surface.rectangle(theme.paper, left, bands[0].y, right - left, height);
    index = firstAtLeast(row.end, row.end[index] + pixel, index + 1);
  }
  surface.context.globalAlpha = 1;
}

/**
 * @param {Scene} scene
 * @param {Band[]} bands
 */
function paintPlot(scene, bands) {
  const { surface, viewport, lanes, selection } = scene;
  let merged = 0;
  surface.holdLabels();
  for (const band of bands) if (band.row) merged += paintRow(scene, band.row, band);
  const callBands = bands.filter((band) => band.row?.kind === "call");
  for (const lane of new Set(callBands.map((band) => band.lane)))
    veilIdleTime(
      scene,
      callBands.filter((band) => band.lane === lane),
    );
  surface.releaseLabels();
  const hiddenArrows = paintArrows(scene, bands);
  const band = selection && lanes.bandOf(selection.row);
  if (band && selection.row.end[selection.index] >= viewport.from) {
    const [left, right] = blockEdges(scene, selection.row, selection.index);
    surface.outline(left - 1, band.y - 1, right - left + 1, band.height + 1);
  }
  return { merged, hiddenArrows };
}

/**
 * The length below which the recorder may have left out a call on the screen.
 * @param {Scene} scene
 * @param {Band[]} bands
 */
function coarsestResolution({ viewport }, bands) {
  const processes = new Set(bands.flatMap(({ row }) => (row?.kind === "call" ? row.process : [])));
  let coarsest = 0;
  for (const { resolutionTime, resolution } of processes) {
    const first = Math.max(0, firstAtLeast(resolutionTime, viewport.from) - 1);
    coarsest = Math.max(
      coarsest,
      ...resolution.subarray(first, firstAtLeast(resolutionTime, viewport.to)),
    );
  }
  return coarsest;
}

/**
 * Returns sentences about what the picture leaves out.
 * @param {Scene} scene
 */
export function paintLanes(scene) {
  const { surface, viewport, lanes } = scene;
  const { context } = surface;
  const top = surface.box.scrollTop;
  const bands = lanes.between(top, top + surface.height);
  for (const time of viewport.ticks().times)
    surface.rectangle(theme.grid, Math.round(viewport.x(time)), top, 1, surface.height);
  for (const band of bands) {
    paintTitle(scene, band);
    if (!band.track) continue;
    const scale = paintTrack(surface, viewport, band.track, band);
    surface.label(
      scale,
      theme.faint,
      GUTTER - 8 - surface.measure(scale),
      band.y + band.height / 2,
      GUTTER,
    );
  }
  pinThreadTitle(scene, bands[0]);
  context.save();
  context.beginPath();
  context.rect(GUTTER - 2, top, viewport.width + 6, surface.height);
  context.clip();
  const { merged, hiddenArrows } = paintPlot(scene, bands);
  context.restore();
  const resolution = coarsestResolution(scene, bands);
  return [
    merged && `${spellCount(merged)} blocks too small to see are merged.`,
    hiddenArrows && `Zoom in for ${spellAmount(hiddenArrows, "arrow")}.`,
    resolution && `Calls under ${spellCount(resolution)} instructions may not be recorded here.`,
  ].filter(Boolean);
}
