// A scene is what a view draws: units and modules in boxes, with their labels and the links between them.
import { matchesOf } from "./matches.js";
import {
  chainOf,
  closure,
  environmentName,
  environments,
  fullName,
  localName,
  modulesAbove,
  producersOf,
  readersOf,
  unitsInScope,
  usersOf,
} from "./model.js";
import { distinct, groupBy, naturally, printable } from "./text.js";
import { chosenIn, missingPart } from "./view.js";

/** @import { Item, Line, Module, Unit } from "./model.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {{ from: Item, to: Item, line: Line, lookups?: number }} Link
 * @typedef {{ title: string, items: Item[], environment?: string }} Group
 *
 * @typedef {object} Scene
 * @property {Item[]} items
 * @property {Group[]} groups
 * @property {Link[]} links
 * @property {boolean} isTiled There are too many for names and links, so each is a small square.
 * @property {Item} [chosen]
 * @property {Set<Item>} [marked] If it is set, the other items are pale.
 */

const MOST_NAMED = 130;
/** One environment, or all that one unit touches, is worth reading even if that takes zooming. */
const MOST_NAMED_ON_REQUEST = 4 * MOST_NAMED;
const LABEL_START = 14;
const LABEL_END = 30;

/** @param {Unit[]} some @returns {Group[]} */
function byEnvironment(some) {
  return [...groupBy(some, (unit) => unit.environment)]
    .sort(([a], [b]) => naturally(a, b))
    .map(([environment, items]) => ({ title: environmentName(environment), items, environment }));
}

/** @param {Item[]} some @returns {Link[]} */
function callsAmong(some) {
  const among = new Set(some);
  return some.flatMap((from) => {
    const called = from.isModule ? from.calls : [from.runs];
    return called.flatMap((to) => (to && among.has(to) ? { from, to, line: /** @type {Line} */ ("call") } : []));
  });
}

/** @param {Unit[]} items @param {Unit[]} marked @returns {Scene} */
const tiles = (items, marked) => ({
  items,
  groups: byEnvironment(items),
  links: [],
  isTiled: true,
  marked: new Set(marked),
});

/** Shows all that a unit leads to, and all that leads to it. @param {Unit} unit @returns {Scene} */
function unitScene(unit) {
  /** Stops at the neighbours where there is too much beyond them. @param {(unit: Unit) => Unit[]} next */
  const around = (next) => {
    const all = closure([unit], next);
    return all.length <= MOST_NAMED / 3 ? all : next(unit);
  };
  const near = new Set([unit, ...around(producersOf), ...around(readersOf)]);
  const nearUnits = [...near];
  if (near.size > MOST_NAMED_ON_REQUEST) return { ...tiles(nearUnits, nearUnits), chosen: unit };

  const chain = chainOf(unit.runs);
  const edges = nearUnits.flatMap((from) => from.reads.filter((edge) => near.has(edge.to)));
  const groups = [
    { title: "Units", items: nearUnits },
    { title: "Module chain", items: chain },
  ];
  return {
    items: [...near, ...chain],
    groups: groups.filter((group) => group.items.length > 0),
    links: [...edges, ...callsAmong([unit, ...chain])],
    isTiled: false,
    chosen: unit,
  };
}

/** @param {Module} module @returns {Scene} */
function moduleScene(module) {
  const users = usersOf(module);
  const items = distinct([...chainOf(module), ...modulesAbove(module), ...users]);
  if (items.length > MOST_NAMED) return tiles(distinct([...unitsInScope, ...users]), users);
  const groups = [{ title: "Modules, and the units that run them", items }];
  return { items, groups, links: callsAmong(items), isTiled: false, chosen: module };
}

/** Shows what the filters leave, and its producers. @param {View} view @returns {Scene} */
function matchesScene(view) {
  const matching = matchesOf(view).units;
  const items = distinct([...matching, ...matching.flatMap(producersOf)]);
  const environment = view.env === undefined ? undefined : environments.get(view.env);
  if (items.length > (environment ? MOST_NAMED_ON_REQUEST : MOST_NAMED)) {
    return tiles(environment ?? unitsInScope, matching);
  }
  const links = matching.flatMap((unit) => unit.reads);
  return { items, groups: byEnvironment(items), links, isTiled: false, marked: new Set(matching) };
}

/** @param {View} view @returns {Scene} */
export function sceneOf(view) {
  if (missingPart(view)) return { items: [], groups: [], links: [], isTiled: false };
  const chosen = chosenIn(view);
  if (!chosen) return matchesScene(view);
  return chosen.isModule ? moduleScene(chosen) : unitScene(chosen);
}

/** Gives each item's label. A long name loses its middle, unless it would then read as another. @param {Scene} scene */
export function labelsOf({ items, chosen }) {
  /** A box for each environment tells namesakes apart, and a chosen item's scene has none. @param {Item} item */
  const nameOf = (item) => {
    const isAtHome = !chosen || (!chosen.isModule && !item.isModule && item.environment === chosen.environment);
    return printable(isAtHome ? localName(item) : fullName(item));
  };
  /** @param {string} name */
  const shortened = (name) =>
    name.length > LABEL_START + LABEL_END + 1 ? `${name.slice(0, LABEL_START)}…${name.slice(-LABEL_END)}` : name;
  const lookalikes = groupBy(distinct(items.map(nameOf)), shortened);
  return new Map(
    items.map((item) => {
      const name = nameOf(item);
      return [item, lookalikes.get(shortened(name))?.length === 1 ? shortened(name) : name];
    }),
  );
}
