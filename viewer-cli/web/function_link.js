// Any function's name leads to its row in the table of functions.

import { button } from "./dom.js";
import { navigate } from "./fragment.js";

/**
 * @param {number} index of the function
 * @param {string} text
 * @param {string} style
 */
export function functionLink(index, text, style = "") {
  return button(text, () => navigate({ tab: "functions", function: index }), {
    class: `link ${style}`,
    title: text,
  });
}
