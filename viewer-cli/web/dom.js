// Builds elements. Text only ever becomes text nodes, so no name from a program can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Content} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  fill(node, ...children);
  return node;
}

/**
 * @param {Element} node
 * @param {...Content} children
 */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat()) if (child) node.append(child);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Content} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * @param {string} label
 * @param {string[][]} choices each a value and its text
 * @param {() => void} onChange
 */
export function chooser(label, choices, onChange) {
  const options = choices.map(([value, text]) => element("option", { value }, text));
  const node = element("select", { "aria-label": label }, options);
  node.addEventListener("change", onChange);
  return node;
}

/**
 * Falls back to the first choice.
 * @param {HTMLSelectElement} select
 * @param {string} value
 */
export function choose(select, value) {
  select.value = value;
  select.selectedIndex = Math.max(select.selectedIndex, 0);
}

/**
 * @param {string} label
 * @param {() => void} onInput
 */
export function searchBox(label, onInput) {
  const node = element("input", { type: "search", placeholder: label, "aria-label": label });
  node.spellcheck = false;
  node.addEventListener("input", onInput);
  node.addEventListener("keydown", (event) => event.key === "Escape" && !node.value && node.blur());
  return node;
}

/**
 * @param {string[][]} pairs each a term and its value; one without a value is left out
 * @param {string} style
 */
export function factList(pairs, style = "") {
  const items = pairs
    .filter(([, value]) => value)
    .flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  return element("dl", { class: `facts ${style}` }, items);
}

/** @param {string} colour */
export function swatch(colour) {
  return element("span", { class: "swatch", style: `background: ${colour}` });
}

/**
 * @param {MouseEvent} event
 * @param {string[]} lines none to hide it
 */
export function showTooltip(event, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = lines.length === 0;
  fill(
    tooltip,
    lines.map((line) => element("div", {}, line)),
  );
  const below = event.clientY + 18;
  const fitsBelow = below + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = "0";
  tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${fitsBelow ? below : event.clientY - tooltip.offsetHeight - 8}px`;
}

/**
 * Runs the action for a key, unless the key belongs to a control or to the browser.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions by the key's name in lower case
 */
export function dispatchKey(event, actions) {
  const key = event.key.toLowerCase();
  const owners = key === "enter" ? "input, select, dialog, button" : "input, select, dialog";
  const isTaken = /** @type {Element} */ (event.target).closest(owners) || event.defaultPrevented;
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !actions[key]) return;
  event.preventDefault();
  actions[key]();
}
