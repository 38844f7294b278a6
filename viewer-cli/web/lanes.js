// Stacks the timeline's lanes as bands, from the top of the picture down.

import { firstAtLeast, spellAmount } from "./numbers.js";
import { tracksOf } from "./tracks.js";

const BAND_HEIGHTS = { process: 26, track: 21, row: 17, deeper: 15 };
export const LANE_GAP = 5;
const MOST_OPEN_PROCESSES = 2;
const MOST_OPEN_THREADS = 16;
const CALL_ROWS_TO_SHARE = 32;
const FEWEST_CALL_ROWS = 6;

export class Lanes {
  /** @type {Band[]} */
  bands = [];
  /** @type {number[]} */
  #bottoms = [];
  /** @type {Map<Row, Band>} */
  #bandOfRow = new Map();
  /** @type {Map<Lane, number>} how many rows of calls a thread shows, or tracks a process */
  #shown = new Map();
  /** @type {Row[]} from the top down */
  rows = [];
  end = 0;
  height = 0;

  /** @param {Parts["timeline"]} timeline */
  constructor(timeline) {
    const { processes, threads } = timeline;
    this.processes = processes;
    this.threads = threads;
    for (const process of processes) {
      process.threads = [];
      this.#adopt(process, process);
      this.#shown.set(process, processes.length <= MOST_OPEN_PROCESSES ? Infinity : 0);
    }
    const callRows = Math.max(FEWEST_CALL_ROWS, Math.floor(CALL_ROWS_TO_SHARE / threads.length));
    for (const thread of threads) {
      processes[thread.process - 1].threads.push(thread);
      this.#adopt(thread, processes[thread.process - 1]);
      this.#shown.set(
        thread,
        threads.length === 1
          ? Infinity
          : threads.length <= MOST_OPEN_THREADS || thread === threads[0]
            ? callRows
            : 0,
      );
    }
    this.rows = processes.flatMap((process) =>
      [process, ...process.threads].flatMap((lane) => lane.rows),
    );
    this.#stack();
  }

  /**
   * @param {Lane} lane
   * @param {ProcessLane} process
   */
  #adopt(lane, process) {
    for (const row of lane.rows) {
      Object.assign(row, {
        lane,
        process,
        end: row.length.map((length, i) => row.start[i] + length),
      });
      this.end = Math.max(this.end, row.end.at(-1) ?? 0);
    }
  }

  /** @param {Lane} lane */
  isOpen(lane) {
    return this.#shown.get(lane) !== 0;
  }

  /**
   * @param {Lane} lane
   * @param {boolean} isOpen
   */
  setOpen(lane, isOpen) {
    this.#shown.set(lane, isOpen ? Infinity : 0);
    this.#stack();
  }

  /** Folds all threads, or opens all if they are folded. */
  toggleThreads() {
    const shown = this.threads.some((thread) => this.isOpen(thread)) ? 0 : Infinity;
    for (const thread of this.threads) this.#shown.set(thread, shown);
    this.#stack();
  }

  /** @param {Row} row */
  bandOf(row) {
    return this.#bandOfRow.get(row);
  }

  /** @param {number} y */
  bandAt(y) {
    return this.between(y, y).at(0);
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    const first = firstAtLeast(this.#bottoms, top);
    return this.bands
      .slice(first, firstAtLeast(this.#bottoms, bottom) + 1)
      .filter((band) => band.y <= bottom);
  }

  #stack() {
    this.bands = [];
    this.#bandOfRow.clear();
    this.height = 0;
    for (const process of this.processes) {
      this.#addProcess(process);
      for (const thread of process.threads) this.#addThread(thread);
    }
    this.#bottoms = this.bands.map((band) => band.y + band.height);
  }

  /** @param {Omit<Band, "y" | "height">} parts */
  #add(parts) {
    const band = { ...parts, y: this.height, height: BAND_HEIGHTS[parts.type] };
    this.bands.push(band);
    this.height += band.height;
    if (band.row) this.#bandOfRow.set(band.row, band);
  }

  /** @param {ProcessLane} lane */
  #addProcess(lane) {
    this.#add({ type: "process", lane, title: `Process ${lane.number}`, folds: true });
    this.height += LANE_GAP;
    for (const row of lane.rows)
      this.#add({ type: "row", lane, row, title: row.depth ? "" : `${row.kind}s` });
    if (this.isOpen(lane))
      for (const track of tracksOf(lane))
        this.#add({ type: "track", lane, track, title: track.title });
    this.height += LANE_GAP;
  }

  /** @param {ThreadLane} lane */
  #addThread(lane) {
    const shown = this.#shown.get(lane) ?? 0;
    const hidden = lane.rows.filter((row) => row.kind === "call" && row.depth >= shown);
    this.height += LANE_GAP;
    for (const row of lane.rows.slice(0, lane.rows.length - hidden.length)) {
      const folds = row === lane.rows[0];
      const title = folds ? threadTitle(lane) : row.depth ? "" : `${row.kind}s`;
      this.#add({ type: "row", lane, row, title, folds });
    }
    if (shown && hidden.length)
      this.#add({
        type: "deeper",
        lane,
        title: `show ${spellAmount(hidden.length, "more level")}`,
      });
    this.height += LANE_GAP;
  }
}

/** @param {Lane} lane */
export function threadTitle(lane) {
  return `Thread ${lane.number}${lane.name && ` ${lane.name}`}`;
}
