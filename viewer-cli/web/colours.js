// The light and dark themes, and the colours of blocks.

import { element, swatch } from "./dom.js";
import { recall } from "./fragment.js";

// Paul Tol's "light" scheme, which colour-blind readers can tell apart and which takes dark text.
export const HUES = ["#77aadd", "#eedd88", "#44bb99", "#ee8866", "#99ddff", "#ffaabb", "#bbcc33"];
export const OTHER_HUE = "#c9ccd2";
export const ON_HUE = "#10141a";

/** The style sheet's colours, for canvases. */
export const theme = {
  paper: "",
  panel: "",
  line: "",
  grid: "",
  ink: "",
  faint: "",
  accent: "",
  track: "",
  syscall: "",
  failed: "",
  signal: "",
  "on-strong": "",
};

export const darkPreference = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  return recall("theme") ? recall("theme") === "dark" : darkPreference.matches;
}

export function applyTheme() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  const style = getComputedStyle(document.documentElement);
  for (const name of /** @type {(keyof theme)[]} */ (Object.keys(theme)))
    theme[name] = style.getPropertyValue(`--${name}`).trim();
  dispatchEvent(new Event("themechange"));
}

/**
 * @param {string} from as #rrggbb
 * @param {string} to
 * @param {number} share of `to`
 */
export function blend(from, to, share) {
  const channels = [1, 3, 5].map((at) => {
    const [a, b] = [from, to].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(a + share * (b - a));
  });
  return `rgb(${channels})`;
}

// Neighbouring functions of one library differ a little, so that the eye can follow one.
const SHADES = [...HUES, OTHER_HUE].map((hue) =>
  [0, 0.14, 0.28].map((share) => blend(hue, "#ffffff", share)),
);

/**
 * @param {Run} run
 * @param {number} index of a function
 */
export function objectColour(run, index) {
  return HUES[run.functions.object[index]] ?? OTHER_HUE;
}

/**
 * @param {Run} run
 * @param {number} index of a function
 */
export function functionColour(run, index) {
  const shades = SHADES[Math.min(run.functions.object[index], HUES.length)];
  return shades[index % shades.length];
}

/** @param {string[][]} entries each a colour and its meaning */
export function legend(entries) {
  const items = entries.map(([colour, name]) => element("span", {}, swatch(colour), name));
  return element("div", { class: "legend" }, items);
}

/** @param {Run} run */
export function objectLegend(run) {
  const names = [...run.objects.slice(0, HUES.length), "other"].slice(0, run.usedObjects);
  return legend(names.map((name, rank) => [HUES[rank] ?? OTHER_HUE, name]));
}
