// All about one function: its costs, its callers and callees, and its lines.

import { element } from "./dom.js";
import { functionLink } from "./function_link.js";
import { listingCards } from "./listing.js";
import { spellCalls, spellCount } from "./numbers.js";
import { loadPart } from "./parts.js";
import { numberCell, paneCard, shareCell } from "./tables.js";

const MOST_NEIGHBOURS = 12;

/**
 * @param {Run} run
 * @param {Parts["functions"]} profile
 * @param {number} index
 * @param {string} metric
 * @param {"caller" | "callee"} side
 */
function neighbourCard(run, { edges, inclusive }, index, metric, side) {
  const own = side === "caller" ? edges.callee : edges.caller;
  /** @param {number} edge */
  const cost = (edge) => edges.inclusive[metric]?.[edge] ?? 0;
  const found = [];
  for (let edge = own.indexOf(index); edge >= 0; edge = own.indexOf(index, edge + 1))
    found.push(edge);
  found.sort((a, b) => cost(b) - cost(a) || edges.calls[b] - edges.calls[a]);
  const rows = found.map((edge) =>
    element(
      "tr",
      {},
      shareCell(cost(edge), inclusive[metric][index]),
      numberCell({ text: spellCalls(edges.calls[edge]) }),
      element(
        "td",
        { class: "elastic" },
        functionLink(edges[side][edge], run.functions.name[edges[side][edge]]),
      ),
    ),
  );
  const card = paneCard(
    `${side === "caller" ? "Callers" : "Callees"} (${spellCount(rows.length)})`,
    [" inclusive", " calls", "function"],
    rows,
  );
  card.classList.toggle("long", rows.length > MOST_NEIGHBOURS);
  return card;
}

/**
 * @param {Run} run
 * @param {Parts["functions"]} profile
 * @param {number} index
 */
function metricsCard(run, { self, inclusive }, index) {
  const rows = run.metrics
    .filter(({ name }) => inclusive[name]?.[index])
    .map(({ name, noun, total }) =>
      element(
        "tr",
        {},
        shareCell(self[name][index], total),
        shareCell(inclusive[name][index], total),
        element("td", {}, noun),
      ),
    );
  return paneCard("All metrics", [" self", " inclusive", "metric"], rows);
}

/**
 * @param {Run} run
 * @param {number} index
 * @param {string} metric
 */
export async function functionPane(run, index, metric) {
  const profile = await loadPart("functions");
  const { functions } = run;
  return [
    element("h2", {}, functions.brief[index]),
    functions.signature[index] !== functions.brief[index] &&
      element("p", { class: "code" }, functions.signature[index]),
    element("div", { class: "faint" }, run.objects[functions.object[index]]),
    ...(await listingCards(profile, index, metric)),
    neighbourCard(run, profile, index, metric, "caller"),
    neighbourCard(run, profile, index, metric, "callee"),
    metricsCard(run, profile, index),
  ];
}
