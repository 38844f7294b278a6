// Spells numbers as the terminal does, and finds them in sorted series.

const COUNT_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const BRIEF_FORMAT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const UNIT_PREFIXES = ["", "k", "M", "G", "T", "P"];

/** @param {number} count */
export function spellCount(count) {
  return COUNT_FORMAT.format(count);
}

/** @param {number} change */
export function spellChange(change) {
  return (change > 0 ? "+" : "") + spellCount(change);
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export function spellAmount(count, noun) {
  return `${spellCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Three digits, as in 12.3M.
 * @param {number} amount
 */
export function spellBrief(amount) {
  const unit = Math.floor(Math.log10(Math.max(1, Number(amount.toPrecision(3)))) / 3);
  return BRIEF_FORMAT.format(amount / 1000 ** unit) + UNIT_PREFIXES[unit];
}

/**
 * With just the digits that tell neighbouring ticks apart.
 * @param {number} time
 * @param {number} step
 */
export function spellTick(time, step) {
  const unit = Math.floor(Math.log10(step * 10) / 3);
  if (!unit || !time) return spellCount(time);
  const size = 1000 ** unit;
  const digits = step < size ? 1 : 0;
  return (
    (time / size).toLocaleString("en-US", { minimumFractionDigits: digits }) + UNIT_PREFIXES[unit]
  );
}

/**
 * Says 0% and 100% only when they are exact.
 * @param {number} part
 * @param {number} whole
 */
export function spellShare(part, whole) {
  if (part === 0 || whole === 0) return "0%";
  if (part === whole) return "100%";
  const percent = (100 * part) / whole;
  if (percent < 0.05) return "<0.1%";
  return `${(part < whole ? Math.min(percent, 99.9) : percent).toFixed(1)}%`;
}

/**
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 */
export function clamp(value, lowest, highest) {
  return Math.max(lowest, Math.min(value, highest));
}

/**
 * The first index from `low` on whose number is at least `value`, or the length.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function firstAtLeast(sorted, value, low = 0) {
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Reads between the samples of a counter as if it rose evenly.
 * @param {Series} times
 * @param {Series | undefined} values undefined for one that stays 0
 * @param {number} time
 */
export function interpolate(times, values, time) {
  if (!values) return 0;
  const next = firstAtLeast(times, time);
  if (next === 0 || next === times.length) return values[Math.min(next, times.length - 1)];
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

/**
 * An inlined function runs without being called, so it has no count.
 * @param {number} calls
 */
export function spellCalls(calls) {
  return calls ? spellCount(calls) : "";
}
