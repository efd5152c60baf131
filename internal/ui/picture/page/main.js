// The address holds the whole view, so Back works and a view can be shared as a link.
const VIEW_KEYS = ["env", "status", "reason", "flag", "q", "unit", "module"];
const search = document.getElementById("search");

function currentView() {
  const given = new URLSearchParams(location.hash.slice(1)), view = Object.fromEntries(VIEW_KEYS.map((key) => [key, given.get(key) ?? ""]));
  // A link may be older than the page.
  for (const [key, known] of [["env", environments], ["unit", units], ["module", modules]]) if (!known.has(view[key])) view[key] = "";
  return view;
}

function show() {
  const view = currentView();
  if (search.value.trim() !== view.q) search.value = view.q;
  showFilters(view);
  showDetails(view);
  showFrame(view, draw(sceneOf(view)));
  document.body.dataset.shown = location.hash;
}

cy.on("tap", "node", ({ target }) => {
  const item = target.scratch("item"), environment = target.scratch("environment");
  if (item) location.hash = hashOf(focusOn(currentView(), item));
  else if (environments.has(environment)) location.hash = hashOf({ ...unfocused(currentView()), env: environment });
});

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => location.replace(hashOf({ ...unfocused(currentView()), q: search.value.trim() })), 150);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  } else if (event.key === "Escape" && event.target !== search) {
    const view = currentView();
    location.hash = hashOf(view.unit || view.module ? unfocused(view) : {});
  }
});
document.getElementById("fit").addEventListener("click", fit);
addEventListener("hashchange", show);
new ResizeObserver(fit).observe(cy.container());
showTotals();
show();
