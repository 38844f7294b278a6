// Finds the blocks whose name or text holds a piece of text, in either case.

import { firstAtLeast } from "./numbers.js";
import { loadPart } from "./parts.js";

/**
 * @param {string[]} texts
 * @param {string} query
 */
export function matchTexts(texts, query) {
  const needle = query.toLowerCase();
  return Uint8Array.from(texts, (text) => Number(text.toLowerCase().includes(needle)));
}

export class Search {
  /** @type {Map<Row, number[]>} the indexes of the matches */
  #matches = new Map();
  #query = "";
  count = 0;

  get isActive() {
    return this.#matches.size > 0;
  }

  /**
   * Undefined without a search.
   * @param {Row} row
   */
  matchesIn(row) {
    return this.#matches.get(row);
  }

  /**
   * @param {Scene} scene
   * @param {string} query
   */
  async run({ run, labels, lanes }, query) {
    this.#query = query;
    const details = query ? await loadPart("details") : undefined;
    if (query !== this.#query) return;
    this.#matches.clear();
    this.count = 0;
    if (!details) return;
    const [inFunctions, inLabels, inTexts] = [run.functions.name, labels, details.texts].map(
      (texts) => matchTexts(texts, query),
    );
    for (const row of lanes.rows) {
      const inNames = row.kind === "call" ? inFunctions : inLabels;
      const { text } = details.rows[row.id];
      const matches = [];
      for (let i = 0; i < text.length; i++)
        if (inNames[row.label[i]] || (text[i] && row.kind !== "phase" && inTexts[text[i] - 1]))
          matches.push(i);
      this.#matches.set(row, matches);
      this.count += matches.length;
    }
  }

  /**
   * How many of a row's matches come before `pick`, by start and then from the top down.
   * @param {Row} row
   * @param {BlockRef} pick
   */
  #countBefore(row, pick) {
    const start = pick.row.start[pick.index];
    const index =
      row === pick.row
        ? pick.index
        : firstAtLeast(row.start, row.id < pick.row.id ? start + 1 : start);
    return firstAtLeast(this.#matches.get(row) ?? [], index);
  }

  /**
   * From 1, or 0 if it is no match.
   * @param {BlockRef} pick
   */
  ordinalOf(pick) {
    if (this.#matches.get(pick.row)?.[this.#countBefore(pick.row, pick)] !== pick.index) return 0;
    return [...this.#matches.keys()].reduce((sum, row) => sum + this.#countBefore(row, pick), 1);
  }

  /**
   * The match after or before `pick`. It goes round at the ends.
   * @param {BlockRef | undefined} pick
   * @param {number} direction 1 or -1
   * @returns {BlockRef | undefined}
   */
  step(pick, direction) {
    const candidates = [...this.#matches].flatMap(([row, matches]) => {
      let at = pick ? this.#countBefore(row, pick) : direction > 0 ? 0 : matches.length;
      if (direction < 0) at--;
      else if (row === pick?.row && matches[at] === pick.index) at++;
      return at in matches ? { row, index: matches[at] } : [];
    });
    candidates.sort(
      (a, b) => direction * (a.row.start[a.index] - b.row.start[b.index] || a.row.id - b.row.id),
    );
    return candidates[0] ?? (pick && this.step(undefined, direction));
  }
}
