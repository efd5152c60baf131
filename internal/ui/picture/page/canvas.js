// The drawing of a scene, with Cytoscape.js.
import { byId } from "./elements.js";
import { layered, NODE_HEIGHT, shelve, TILE, tiled } from "./layout.js";
import { kindOf, LINES, STATE_NAMES, STATES } from "./model.js";
import { labelsOf } from "./scene.js";
import { dotted, printable } from "./text.js";

/** @import { Spot } from "./layout.js" */
/** @import { Item } from "./model.js" */
/** @import { Link, Scene } from "./scene.js" */

/** @typedef {Spot & { id: string, item: Item, label: string }} ItemSpot */

const FONT = "Helvetica, Arial, sans-serif";
const LARGEST_ZOOM_TO_FIT = 1.25;
const MOST_BOLD_LINKS = 60;
const KINDS = [...STATES, "module"];

/** @param {string} name A variable of style.css. */
const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @type {cytoscape.StylesheetStyle[]} */
const NODE_STYLES = [
  {
    selector: "node",
    style: { shape: "round-rectangle", "font-family": FONT, "font-size": 13, color: colourOf("ink") },
  },
  {
    selector: ".named",
    style: {
      label: "data(label)",
      width: "data(width)",
      height: NODE_HEIGHT,
      "text-valign": "center",
      "border-width": 1.5,
    },
  },
  { selector: ".tile", style: { width: TILE - 4, height: TILE - 4 } },
  ...KINDS.map((kind) => ({
    selector: `.named.${kind}`,
    style: { "background-color": colourOf(`${kind}-fill`), "border-color": colourOf(kind) },
  })),
  ...KINDS.map((kind) => ({ selector: `.tile.${kind}`, style: { "background-color": colourOf(kind) } })),
  { selector: ".named.module", style: { shape: "cut-rectangle" } },
  {
    selector: ".named.holder",
    style: { "border-color": colourOf("ready"), "border-style": "double", "border-width": 4 },
  },
  {
    selector: ".item.chosen",
    style: { "border-width": 3.5, "border-color": colourOf("ink"), "border-style": "solid" },
  },
  { selector: ".named.pale", style: { opacity: 0.55 } },
  { selector: ".tile.pale, .named.faded", style: { opacity: 0.13 } },
  {
    selector: ".box",
    style: {
      label: "data(label)",
      "font-size": 16,
      "font-weight": "bold",
      "text-margin-y": -5,
      padding: "10px",
      "background-color": "#fff",
      "border-color": colourOf("rule"),
    },
  },
];

/** @type {cytoscape.StylesheetStyle[]} */
const EDGE_STYLES = [
  {
    selector: "edge",
    style: { width: 1.4, opacity: 0.7, "curve-style": "bezier", "target-arrow-shape": "triangle", "arrow-scale": 0.9 },
  },
  {
    selector: "edge.leftward",
    style: { "source-endpoint": "-50% 0", "target-endpoint": "50% 0", "curve-style": "straight" },
  },
  ...LINES.map((line) => ({
    selector: `edge.${line}`,
    style: { "line-color": colourOf(line), "target-arrow-color": colourOf(line) },
  })),
  { selector: "edge.dashed", style: { "line-style": "dashed", "line-dash-pattern": [6, 3] } },
  { selector: "edge.crowded", style: { opacity: 0.35 } },
  { selector: "edge.cycle, edge.lit", style: { width: 2.4, opacity: 1 } },
  { selector: "edge.faded", style: { opacity: 0.13 } },
];

export const cy = cytoscape({
  container: byId("canvas"),
  minZoom: 0.05,
  maxZoom: 3,
  boxSelectionEnabled: false,
  autounselectify: true,
  autoungrabify: true,
  style: [...NODE_STYLES, ...EDGE_STYLES],
});

const ruler = document.createElement("canvas").getContext("2d");

/** @param {string} text @param {string} size The start of a CSS font. */
function widthOf(text, size) {
  if (!ruler) throw new Error("This browser cannot draw on a canvas");
  ruler.font = `${size} ${FONT}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** @param {Record<string, boolean | undefined>} classes */
const classesThatHold = (classes) => Object.keys(classes).filter((name) => classes[name]);

/** @param {Scene} scene @param {ItemSpot} spot @param {string} parent @returns {cytoscape.ElementDefinition} */
function nodeOf(scene, { id, item, label, width, x, y }, parent) {
  const classes = classesThatHold({
    item: true,
    [scene.isTiled ? "tile" : "named"]: true,
    [kindOf(item)]: true,
    chosen: item === scene.chosen,
    pale: scene.marked && !scene.marked.has(item),
    holder: item.isModule && item.lookups.length > 0,
  });
  return { data: { id, label, width, parent }, position: { x, y }, scratch: { item }, pannable: true, classes };
}

/**
 * @param {Scene} scene
 * @param {Omit<Link, "from" | "to"> & { from: ItemSpot, to: ItemSpot }} link
 * @returns {cytoscape.ElementDefinition}
 */
function edgeOf(scene, { from, to, line, lookups = 0 }) {
  const classes = classesThatHold({
    [line]: true,
    dashed: lookups > 0,
    crowded: scene.links.length > MOST_BOLD_LINKS,
    leftward: line !== "cycle" && to.x + to.width / 2 < from.x - from.width / 2,
  });
  return { data: { source: from.id, target: to.id }, classes };
}

/** @param {Scene} scene @returns {cytoscape.ElementDefinition[]} */
function elementsOf(scene) {
  /** @type {Map<Item, ItemSpot>} */
  const spots = new Map();
  for (const [item, label] of labelsOf(scene)) {
    const width = scene.isTiled ? TILE : widthOf(label, "13px") + 20;
    spots.set(item, { id: `n${spots.size}`, item, label, width, x: 0, y: 0 });
  }
  const links = scene.links.flatMap((link) => {
    const from = spots.get(link.from);
    const to = spots.get(link.to);
    return from && to ? { ...link, from, to } : [];
  });
  /** @type {(a: ItemSpot, b: ItemSpot) => number} */
  const byKind = (a, b) => KINDS.indexOf(kindOf(a.item)) - KINDS.indexOf(kindOf(b.item));
  const boxes = scene.groups.map(({ title, items, environment }, i) => {
    const members = items.flatMap((item) => spots.get(item) ?? []);
    const size = scene.isTiled ? tiled(members.toSorted(byKind)) : layered(members, links);
    // A title that is wider than its box must not run into the next one.
    const overhang = Math.max(0, widthOf(title, "bold 16px") - size.width);
    for (const spot of members) spot.x += overhang / 2;
    return { id: `b${i}`, title, environment, spots: members, width: size.width + overhang, height: size.height };
  });
  shelve(boxes, cy.width() / cy.height());
  const nodes = boxes.flatMap(({ id, title, environment, spots: members }) => [
    { data: { id, label: printable(title) }, classes: "box", scratch: { environment }, pannable: true },
    ...members.map((spot) => nodeOf(scene, spot, id)),
  ]);
  return [...nodes, ...links.map((link) => edgeOf(scene, link))];
}

export function fit() {
  cy.resize();
  cy.fit(undefined, 20);
  if (cy.zoom() > LARGEST_ZOOM_TO_FIT) {
    cy.zoom(LARGEST_ZOOM_TO_FIT);
    cy.center();
  }
}

/** @param {Scene} scene */
export function draw(scene) {
  unpoint();
  // The crumbs and the legend may have changed the room that is left.
  cy.resize();
  const elements = elementsOf(scene);
  cy.batch(() => {
    cy.elements().remove();
    cy.add(elements);
  });
  fit();
}

const tip = byId("tip");

/** Names the node under the pointer, and fades all that it does not touch. @param {cytoscape.EventObjectNode} event */
function point({ target, originalEvent }) {
  /** @type {Item} */
  const item = target.scratch("item");
  tip.textContent = dotted(printable(item.dir), item.isModule ? "module" : STATE_NAMES[item.state]);
  tip.hidden = false;
  tip.style.left = `${Math.max(0, Math.min(originalEvent.clientX + 12, innerWidth - tip.offsetWidth))}px`;
  tip.style.top = `${originalEvent.clientY + 14}px`;
  byId("canvas").style.cursor = "pointer";
  cy.batch(() => {
    cy.elements(".named, edge").difference(target.closedNeighborhood()).addClass("faded");
    target.connectedEdges().addClass("lit");
  });
}

function unpoint() {
  tip.hidden = true;
  byId("canvas").style.cursor = "";
  cy.elements(".faded, .lit").removeClass("faded lit");
}

cy.on("mouseover", ".item", point);
cy.on("mouseout", ".item", unpoint);
