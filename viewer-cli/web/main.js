// Starts the page: the heading, the theme and the tabs. A tab is built when it is first shown.

import { applyTheme, darkPreference, isDark } from "./colours.js";
import { openCauses, openChanges } from "./compare.js";
import { documentView, scrollingPanel } from "./documents.js";
import { button, byId, dispatchKey, element, fill } from "./dom.js";
import { openFlame } from "./flame.js";
import { navigate, onNavigation, recall, remember } from "./fragment.js";
import { openFunctions } from "./functions.js";
import { openHeap } from "./heap.js";
import { hasPart, loadPart } from "./parts.js";
import { openStartup } from "./startup.js";
import { openTimeline } from "./timeline.js";

/**
 * @param {"summary" | "memory" | "sharing"} part
 * @returns {OpenTab}
 */
function openDocuments(part) {
  return async (run) => ({
    content: scrollingPanel((await loadPart(part)).map((analysis) => documentView(run, analysis))),
  });
}

/** Each is shown if the page has its part, and the first of those at the start. */
const TAB_KINDS = [
  { id: "causes", title: "Causes", part: "compare", open: openCauses },
  { id: "changes", title: "Changes", part: "compare", open: openChanges },
  { id: "timeline", title: "Timeline", part: "timeline", open: openTimeline },
  { id: "summary", title: "Summary", part: "summary", open: openDocuments("summary") },
  { id: "startup", title: "Start-up", part: "startup", open: openStartup },
  { id: "flame", title: "Flame graph", part: "flame-instructions", open: openFlame },
  { id: "functions", title: "Functions", part: "functions", open: openFunctions },
  { id: "heap", title: "Heap", part: "heap", open: openHeap },
  { id: "memory", title: "Memory", part: "memory", open: openDocuments("memory") },
  { id: "sharing", title: "Sharing", part: "sharing", open: openDocuments("sharing") },
];

class Tabs {
  #run;
  #slots;
  #current;

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
    this.#slots = TAB_KINDS.filter(({ part }) => hasPart(part)).map(({ id, title, open }) => ({
      id,
      open,
      label: button(title, () => navigate({ tab: id }), {
        role: "tab",
        id: `tab-${id}`,
        "aria-controls": `panel-${id}`,
      }),
      panel: element("section", {
        role: "tabpanel",
        id: `panel-${id}`,
        "aria-labelledby": `tab-${id}`,
      }),
      /** @type {Promise<Tab> | undefined} */ opening: undefined,
      /** @type {Tab | undefined} */ tab: undefined,
    }));
    this.#current = this.#slots[0];
    fill(
      byId("tabs"),
      this.#slots.map(({ label }) => label),
    );
    fill(
      byId("panels"),
      this.#slots.map(({ panel }) => panel),
    );
    byId("tabs").addEventListener("keydown", (event) =>
      dispatchKey(event, { arrowleft: () => this.#step(-1), arrowright: () => this.#step(1) }),
    );
    addEventListener("keydown", (event) =>
      dispatchKey(event, {
        ...this.#current.tab?.keys,
        "/": () => this.#current.panel.querySelector("input")?.select(),
        "?": showHelp,
      }),
    );
  }

  /** @param {number} direction */
  #step(direction) {
    const slot = this.#slots.at(
      (this.#slots.indexOf(this.#current) + direction) % this.#slots.length,
    );
    slot?.label.focus();
    slot?.label.click();
  }

  async restore() {
    const slot = this.#slots.find(({ id }) => id === recall("tab")) ?? this.#slots[0];
    this.#current = slot;
    byId("tooltip").hidden = true;
    for (const { label, panel } of this.#slots) {
      panel.hidden = panel !== slot.panel;
      label.ariaSelected = String(!panel.hidden);
      label.tabIndex = panel.hidden ? -1 : 0;
    }
    slot.opening ??= slot.open(this.#run).then((tab) => {
      fill(slot.panel, tab.content);
      return tab;
    });
    slot.tab = await slot.opening;
    slot.tab.restore?.();
  }
}

function showHelp() {
  /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

/** @param {Run} run */
function showMasthead(run) {
  document.title = `${run.title} · vgtimeline`;
  byId("finding").textContent = byId("finding").title = run.finding;
  fill(
    byId("notices"),
    run.notices.map((text) => element("p", { class: "notice" }, text)),
  );
  byId("show-help").addEventListener("click", showHelp);
  byId("theme").addEventListener("click", () => {
    remember({ theme: isDark() ? "light" : "dark" });
    applyTheme();
  });
  byId("masthead").hidden = false;
}

async function startPage() {
  applyTheme();
  darkPreference.addEventListener("change", applyTheme);
  const run = await loadPart("run");
  showMasthead(run);
  const tabs = new Tabs(run);
  onNavigation(() => {
    applyTheme();
    tabs.restore();
  });
  await tabs.restore();
}

startPage().catch((error) => {
  fill(
    byId("notices"),
    element("p", { class: "notice" }, `This page is damaged, or the browser is too old: ${error}`),
  );
  throw error;
});
