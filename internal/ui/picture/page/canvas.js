// The drawing. A scene is units and modules with the links between them; past MOST_LABELLED it is drawn as tiles.
const MOST_LABELLED = 130, MOST_LABEL_LENGTH = 44, FONT = "Helvetica, Arial, sans-serif";
const colours = getComputedStyle(document.documentElement), colour = (name) => colours.getPropertyValue("--" + name).trim();
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `13px ${FONT}` });

const cy = cytoscape({
  container: document.getElementById("canvas"),
  minZoom: 0.05, maxZoom: 3, boxSelectionEnabled: false, autounselectify: true, autoungrabify: true,
  style: [
    { selector: "node", style: { shape: "round-rectangle", "font-family": FONT, "font-size": 13, color: colour("ink") } },
    { selector: ".named", style: { label: "data(label)", width: "data(width)", height: NODE_HEIGHT, "text-valign": "center", "border-width": 1.5 } },
    { selector: ".tile", style: { width: TILE - 4, height: TILE - 4 } },
    ...[...STATES.keys(), "module"].flatMap((state) => [
      { selector: `.named.${state}`, style: { "background-color": colour(state + "-fill"), "border-color": colour(state) } },
      { selector: `.tile.${state}`, style: { "background-color": colour(state) } },
    ]),
    { selector: ".named.module", style: { shape: "cut-rectangle" } },
    { selector: ".holder", style: { "border-color": colour("ready"), "border-style": "double", "border-width": 4 } },
    { selector: ".chosen", style: { "border-width": 3.5, "border-color": colour("ink"), "border-style": "solid" } },
    { selector: ".box", style: { label: "data(label)", "font-size": 16, "font-weight": "bold", "text-margin-y": -5, padding: 10, "background-color": "#fff", "border-color": colour("rule") } },
    { selector: "edge", style: { width: 1.4, opacity: 0.7, "curve-style": "bezier", "target-arrow-shape": "triangle", "arrow-scale": 0.9 } },
    { selector: ".leftward", style: { "source-endpoint": "-50% 0", "target-endpoint": "50% 0", "curve-style": "straight" } },
    ...[...LINES.keys()].map((line) => ({ selector: `edge.${line}`, style: { "line-color": colour(line), "target-arrow-color": colour(line) } })),
    { selector: "edge.dashed", style: { "line-style": "dashed", "line-dash-pattern": [6, 3] } },
    { selector: "edge.crowded", style: { opacity: 0.35 } },
    { selector: "edge.cycle, edge.lit", style: { width: 2.4, opacity: 1 } },
    { selector: ".faded, edge.faded", style: { opacity: 0.13 } },
  ],
});

const kindOf = (item) => (item.isModule ? "module" : item.state);
const linksAmong = (items) => { const among = new Set(items); return edges.filter((edge) => among.has(edge.from) && among.has(edge.to)); };

function callsAmong(items) {
  const among = new Set(items);
  return items.flatMap((from) => (from.isModule ? from.calls : [modules.get(from.module)]).filter((to) => among.has(to)).map((to) => ({ from, to, line: "call" })));
}

// sceneOf chooses what a view shows. With a unit or a module chosen, that is all it leads to and all that leads to it.
function sceneOf(view) {
  const unit = units.get(view.unit), module = modules.get(view.module);
  if (unit) {
    const around = (next) => { const all = closure([unit], next); return all.length < MOST_LABELLED / 3 ? all : next(unit); };
    const near = [...new Set([unit, ...around(producersOf), ...around(readersOf)])], chain = modules.has(unit.module) ? chainOf(modules.get(unit.module)) : [];
    return { items: [...near, ...chain], links: [...linksAmong(near), ...callsAmong([unit, ...chain])], chosen: unit, joined: true };
  }
  if (module) {
    const users = usersOf(module), code = [...new Set([...chainOf(module), ...closure([module], (m) => m.callers)])];
    if (users.length + code.length <= MOST_LABELLED) return { items: [...code, ...users], links: callsAmong([...code, ...users]), chosen: module, joined: true };
    return { items: [...environments.values()].flat(), links: [], marked: new Set(users) };
  }
  const matches = [...units.values()].filter((candidate) => unitMatches(view, candidate)), marked = new Set(matches);
  const shown = [...new Set([...matches, ...matches.flatMap(producersOf)])];
  if (shown.length <= MOST_LABELLED || (view.env && shown.length <= 4 * MOST_LABELLED)) {
    return { items: shown, links: matches.flatMap((match) => match.reads), named: true };
  }
  return { items: view.env ? environments.get(view.env) : [...environments.values()].flat(), links: [], marked };
}

function nodeOf(item, id, scene) {
  const foreign = scene.joined && (item.isModule || item.environment !== scene.chosen.environment);
  const name = foreign ? fullName(item) : item.isModule ? item.dir : localName(item);
  const label = (name.length > MOST_LABEL_LENGTH ? "…" + name.slice(-MOST_LABEL_LENGTH) : name).replace(/\p{C}/gu, "�");
  return { item, id: "n" + id, label, width: Math.ceil(ruler.measureText(label).width) + 20 };
}

function boxesOf(scene, nodes, links, named) {
  const groups = [...groupBy(nodes, (node) => (scene.joined ? Boolean(scene.chosen.isModule || node.item.isModule) : node.item.environment))];
  if (!scene.joined) groups.sort(([a], [b]) => naturally(a, b));
  const order = [...STATES.keys()], byState = (a, b) => order.indexOf(a.item.state) - order.indexOf(b.item.state);
  const boxes = groups.map(([key, members], i) => ({
    id: "b" + i, nodes: members, environment: scene.joined ? undefined : key,
    label: !scene.joined ? environmentName(key) : !key ? "Units" : scene.chosen.isModule ? "Modules, and the units that run them" : "Module chain",
    ...(named ? layered(members, links) : tiled(members.sort(byState))),
  }));
  shelve(boxes, cy.width() / cy.height());
  return boxes;
}

// draw replaces the drawing, and gives the states and lines that it used, for the legend.
function draw(scene) {
  const named = scene.named || (!scene.marked && scene.items.length <= 4 * MOST_LABELLED);
  const nodes = new Map(scene.items.map((item, id) => [item, nodeOf(item, id, scene)]));
  const links = named ? scene.links.map((link) => ({ ...link, from: nodes.get(link.from), to: nodes.get(link.to) })) : [];
  const classes = (flags) => Object.keys(flags).filter((name) => flags[name]);
  const elements = boxesOf(scene, [...nodes.values()], links, named).flatMap((box) => [
    { data: { id: box.id, label: box.label }, classes: "box", scratch: { environment: box.environment }, pannable: true },
    ...box.nodes.map(({ item, id, label, width, x, y }) => ({
      data: { id, label, width, parent: box.id }, position: { x, y }, scratch: { item }, pannable: true,
      classes: classes({
        item: true, named, tile: !named, [kindOf(item)]: true, chosen: item === scene.chosen, faded: scene.marked && !scene.marked.has(item),
        holder: item.isModule && item.lookups.length > 0,
      }),
    })),
  ]);
  const lines = links.map(({ from, to, line, lookups }) => ({
    data: { source: from.id, target: to.id },
    classes: classes({ [line]: true, dashed: lookups, crowded: links.length > 60, leftward: line !== "cycle" && to.x + to.width / 2 < from.x - from.width / 2 }),
  }));
  cy.batch(() => { cy.elements().remove(); cy.add([...elements, ...lines]); });
  fit();
  return { states: new Set(scene.items.map(kindOf)), lines: new Set(links.map((link) => link.line)), named };
}

function fit() {
  cy.resize().fit(undefined, 20);
  if (cy.zoom() > 1.25) cy.zoom(1.25).center();
}

// Pointing at a node names it, and fades all that it does not touch.
const tip = document.getElementById("tip");

function unpoint() {
  tip.hidden = true;
  cy.container().style.cursor = "";
  cy.batch(() => cy.elements(".named, edge").removeClass("faded lit"));
}

cy.on("mouseout tap", ".item", unpoint);
cy.on("mouseover", ".item", ({ target, originalEvent }) => {
  const item = target.scratch("item");
  tip.textContent = `${item.dir} · ${item.isModule ? "module" : STATES.get(item.state)}`;
  Object.assign(tip.style, { left: originalEvent.clientX + 12 + "px", top: originalEvent.clientY + 14 + "px" });
  tip.hidden = false;
  cy.container().style.cursor = "pointer";
  cy.batch(() => {
    cy.elements(".named, edge").difference(target.closedNeighborhood()).addClass("faded");
    target.connectedEdges().addClass("lit");
  });
});
