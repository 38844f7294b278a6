// The heap's tab: a chart of live bytes, above what `vgt heap` says.

import { phaseColour } from "./blocks.js";
import { ON_HUE, theme } from "./colours.js";
import { documentView, scrollingPanel } from "./documents.js";
import { element, showTooltip } from "./dom.js";
import { spellBrief, spellCount, spellTick } from "./numbers.js";
import { loadPart } from "./parts.js";
import { Surface } from "./surface.js";
import { heapTrack, paintTrack, trackValueAt } from "./tracks.js";
import { Viewport } from "./viewport.js";

const CHART_LEFT = 56;
const PLOT = { y: 4, height: 170 };
const STRIP_HEIGHT = 16;

/** @param {ProcessLane} process */
function peakOf({ heapBytes }) {
  return heapBytes.reduce((most, bytes) => Math.max(most, bytes), 0);
}

/**
 * @param {Surface} surface
 * @param {Viewport} viewport
 * @param {ProcessLane} process
 * @param {string[]} labels
 */
function paintHeapChart(surface, viewport, process, labels) {
  const floor = PLOT.y + PLOT.height;
  viewport.width = surface.width - CHART_LEFT;
  for (const share of [0, 0.5, 1]) {
    const y = Math.round(floor - 1 - share * (PLOT.height - 4));
    const text = `${spellBrief(share * peakOf(process))}B`;
    surface.rectangle(theme.line, CHART_LEFT, y, viewport.width, 1);
    surface.label(text, theme.faint, CHART_LEFT - 6 - surface.measure(text), y, CHART_LEFT);
  }
  paintTrack(surface, viewport, heapTrack(process), PLOT);
  for (const { start, length, label } of process.rows)
    start.forEach((time, i) => {
      const [left, right] = [viewport.x(time), viewport.x(time + length[i])];
      surface.rectangle(phaseColour(labels[label[i]]), left, floor + 2, right - left, STRIP_HEIGHT);
      surface.label(
        labels[label[i]],
        ON_HUE,
        left + 4,
        floor + 2 + STRIP_HEIGHT / 2,
        right - left - 6,
      );
    });
  const { step, times } = viewport.ticks();
  for (const time of times) {
    const x = viewport.x(time);
    surface.label(
      spellTick(time, step),
      theme.faint,
      x,
      floor + 1.8 * STRIP_HEIGHT,
      surface.width - x,
    );
  }
}

/**
 * @param {ProcessLane} process
 * @param {string[]} labels
 */
function heapChart(process, labels) {
  const title = `Live bytes over the instructions of process ${process.number}`;
  const surface = new Surface(title, () => paintHeapChart(surface, viewport, process, labels));
  const viewport = new Viewport(process.heapTime.at(-1) ?? 0, CHART_LEFT, () => surface.redraw());
  viewport.show(process.rows[0].start[0], viewport.end);
  surface.makeStrip(PLOT.y + PLOT.height + 2.5 * STRIP_HEIGHT);
  surface.canvas.addEventListener("pointermove", (event) => {
    const { x } = surface.locate(event);
    const bytes = trackValueAt(heapTrack(process), viewport, x);
    showTooltip(
      event,
      x < CHART_LEFT ? [] : [`${spellCount(bytes)} bytes`, `at ${spellCount(viewport.time(x))}`],
    );
  });
  return element("div", { class: "card" }, element("h3", {}, title), surface.box);
}

/** @type {OpenTab} */
export async function openHeap(run) {
  const [[analysis], { processes, labels }] = await Promise.all([
    loadPart("heap"),
    loadPart("timeline"),
  ]);
  const shown = processes.find(({ number }) => number === analysis.process);
  const chart = shown && peakOf(shown) > 0 && heapChart(shown, labels);
  return { content: scrollingPanel(documentView(run, analysis, chart)) };
}
