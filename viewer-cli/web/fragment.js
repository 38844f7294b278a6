// Keeps the view in the URL's fragment, as in #tab=timeline&from=100&to=900.

// Browsers refuse to rewrite the address many times a second.
const SAVE_DELAY_MS = 150;

let viewState = new URLSearchParams(location.hash.slice(1));
let saveTimer = 0;

/** @param {string} key */
export function recall(key) {
  return viewState.get(key) ?? "";
}

/**
 * @param {string} key
 * @param {number} fallback
 */
export function recallNumber(key, fallback) {
  const number = parseFloat(recall(key));
  return Number.isFinite(number) ? number : fallback;
}

/** @param {Record<string, string | number>} values an empty one is dropped */
export function remember(values) {
  for (const [key, value] of Object.entries(values)) {
    if (value === "") viewState.delete(key);
    else viewState.set(key, String(value));
  }
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveView, SAVE_DELAY_MS);
}

function saveView() {
  history.replaceState(null, "", `#${viewState}`);
}

/**
 * Moves to another view, in a way that the browser's Back undoes.
 * @param {Record<string, string | number>} values
 */
export function navigate(values) {
  saveView();
  remember(values);
  clearTimeout(saveTimer);
  location.hash = String(viewState);
}

/** @param {() => void} listener */
export function onNavigation(listener) {
  addEventListener("hashchange", () => {
    clearTimeout(saveTimer);
    viewState = new URLSearchParams(location.hash.slice(1));
    listener();
  });
}
