// Shows the view that the address holds, and turns the keyboard and the pointer into new views.
import { cy, draw, fit } from "./canvas.js";
import { showDetails } from "./details.js";
import { byId } from "./elements.js";
import { showFilters } from "./filters.js";
import { showCrumbs, showLegend, showTotals } from "./frame.js";
import { environments } from "./model.js";
import { sceneOf } from "./scene.js";
import { choosing, currentView, hashOf, stepBack, unchosen } from "./view.js";

/** @import { Item } from "./model.js" */
/** @import { View } from "./view.js" */

const TYPING_PAUSE_MS = 150;

const search = /** @type {HTMLInputElement} */ (byId("search"));
let typingTimer = 0;
/** A search is one entry of the history: its first keystroke adds the entry, and the others rewrite it. */
let searchHasEntry = false;

function render() {
  const view = currentView();
  const scene = sceneOf(view);
  if (search.value.trim() !== (view.q ?? "")) search.value = view.q ?? "";
  showFilters(view);
  showDetails(view);
  showCrumbs(view, scene);
  showLegend(scene);
  draw(scene);
  document.body.dataset.shown = location.hash;
}

/** Shows a new view. The link that led to it is drawn anew, so the focus needs a place to go. */
function showChoice() {
  clearTimeout(typingTimer);
  searchHasEntry = false;
  const focused = document.activeElement;
  const filter = focused?.getAttribute("data-filter");
  render();
  if (focused !== document.body && focused?.isConnected) return;
  const sameFilter = [...byId("filters").querySelectorAll("a")].find((link) => link.dataset.filter === filter);
  (sameFilter ?? byId("heading")).focus();
}

/** @param {View} view */
function go(view) {
  if (hashOf(view) !== hashOf(currentView())) history.pushState(null, "", hashOf(view));
  showChoice();
}

function showSearch() {
  clearTimeout(typingTimer);
  const view = currentView();
  const q = search.value.trim() || undefined;
  if (q === view.q) return;
  const hash = hashOf({ ...unchosen(view), q });
  if (searchHasEntry) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
  searchHasEntry = true;
  render();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  const isInSearch = event.target === search;
  if (event.key === "/" && !isInSearch) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "Enter" && isInSearch) {
    showSearch();
    byId("heading").focus();
  } else if (event.key === "Escape") {
    // Chromium would empty the box by itself, and Firefox would not.
    event.preventDefault();
    showSearch();
    go(stepBack(currentView()));
  }
}

/** @param {cytoscape.EventObjectNode} event */
function onTap({ target }) {
  /** @type {Item | undefined} */
  const item = target.scratch("item");
  /** @type {string | undefined} */
  const env = target.scratch("environment");
  if (item) go(choosing(currentView(), item));
  else if (env !== undefined && environments.has(env)) go({ ...unchosen(currentView()), env });
}

/** In a narrow window, the filters lie over the drawing while they are wanted. */
function toggleFilters() {
  const isOpen = document.body.classList.toggle("filtering");
  byId("toggle").setAttribute("aria-expanded", String(isOpen));
}

search.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(showSearch, TYPING_PAUSE_MS);
});
search.addEventListener("focus", () => {
  searchHasEntry = false;
});
document.addEventListener("keydown", onKey);
byId("fit").addEventListener("click", fit);
byId("toggle").addEventListener("click", toggleFilters);
cy.on("tap", "node", onTap);
addEventListener("hashchange", showChoice);
new ResizeObserver(fit).observe(byId("canvas"));

// A canvas has no elements, so this is how a test sees what is drawn.
Object.assign(window, { cy });
showTotals();
render();
