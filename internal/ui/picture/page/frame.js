// What stands around the drawing: the totals, the parts of the view, and the legend.
import { el, fill, painted } from "./elements.js";
import {
  data,
  isPlain,
  isSettled,
  isUndeclared,
  kindOf,
  LINE_NAMES,
  LINES,
  lookups,
  STATE_NAMES,
  STATES,
  stateOfLookup,
  unitsInScope,
} from "./model.js";
import { nounFor, numeral, plural, printable } from "./text.js";
import { hashOf, partsOf, VIEW_PARTS } from "./view.js";

/** @import { Scene } from "./scene.js" */
/** @import { View } from "./view.js" */

/** @type {(n: number, text: string) => HTMLElement} */
const total = (n, text) => el("span", {}, el("b", {}, numeral(n)), ` ${text}`);

/** Gives "5 lookups to convert". @type {(n: number, noun: string, rest?: string) => HTMLElement} */
const totalOf = (n, noun, rest = "") => total(n, `${nounFor(n, noun)} ${rest}`.trim());

export function showTotals() {
  const plain = unitsInScope.filter(isPlain).length;
  const unread = unitsInScope.filter((unit) => unit.state === "not-inspected").length;
  const ready = lookups.filter((lookup) => stateOfLookup(lookup) === "ready").length;
  const blocked = lookups.filter((lookup) => stateOfLookup(lookup) === "blocked").length;
  fill("scope", data.scope && `only ${data.scope}`);
  fill(
    "totals",
    total(unitsInScope.filter(isSettled).length, `of ${plural(unitsInScope.length, "unit")} done`),
    plain > 0 && totalOf(plain, "plain root"),
    unread > 0 && totalOf(unread, "unit", "not inspected"),
    totalOf(ready, "lookup", plain > 0 ? "would convert" : "to convert"),
    totalOf(blocked, "lookup", "to decide"),
    totalOf(lookups.filter(isUndeclared).length, "lookup", "undeclared"),
    totalOf(data.cycles.length, "cycle"),
  );
}

/** @param {Scene} scene */
function hintFor(scene) {
  if (scene.items.length === 0) return "There is nothing to draw.";
  if (scene.isTiled) return "Each square is a unit. Choose one, or an environment.";
  return "An arrow points at what is read. Choose a unit to follow it.";
}

/** @param {View} view @param {Scene} scene */
export function showCrumbs(view, scene) {
  const crumbs = partsOf(view).map(({ key, value }) => {
    const text = `${VIEW_PARTS[key].name}: ${printable(value)}`;
    return el("a", { href: hashOf({ ...view, [key]: undefined }), title: `Remove ${text}` }, `${text} ×`);
  });
  fill("crumbs", crumbs, el("span", { id: "hint" }, hintFor(scene)));
}

/** Explains only what the scene has. @param {Scene} scene */
export function showLegend(scene) {
  const kinds = new Set(scene.items.map(kindOf));
  const lines = new Set(scene.links.map((link) => link.line));
  const { marked } = scene;
  const judged = data.scope ? "lookup in scope" : "lookup";
  /** @type {(sample: HTMLElement, text: string) => HTMLElement} */
  const entry = (sample, text) => el("span", {}, sample, text);
  fill(
    "legend",
    STATES.filter((state) => kinds.has(state)).map((state) => entry(painted("dot", state), STATE_NAMES[state])),
    kinds.has("module") && entry(painted("dot", "module"), `module (double border: holds a ${judged})`),
    LINES.filter((line) => lines.has(line)).map((line) => entry(painted(`stroke ${line}`, line), LINE_NAMES[line])),
    marked && marked.size < scene.items.length && entry(painted("dot pale", "module"), "pale: not a match"),
  );
}
