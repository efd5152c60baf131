// A view is the filters, and the unit or module that is chosen. The address holds all of it, so Back works and a view
// can be shared as a link.
import { environments, lookups, modules, STATES, units } from "./model.js";

/** @import { Item } from "./model.js" */
/** @import { Status } from "./data.js" */

/**
 * @typedef {"env" | "state" | "status" | "reason" | "flag" | "q" | "unit" | "module"} ViewKey
 * @typedef {Partial<Record<ViewKey, string>>} View
 */

/** @type {Status[]} */
export const STATUSES = ["convertible", "unused", "converted", "kept"];

/** What each key is called, and whether this page knows a value. @type {Record<ViewKey, ViewPart>} */
export const VIEW_PARTS = {
  env: { name: "environment", knows: (dir) => environments.has(dir) },
  state: { name: "state", knows: (state) => STATES.some((known) => known === state) },
  status: { name: "status", knows: (status) => STATUSES.some((known) => known === status) },
  reason: { name: "reason", knows: (reason) => lookups.some((lookup) => lookup.reason === reason) },
  flag: { name: "risk", knows: (flag) => ["undeclared", "inexact", "cycle"].includes(flag) },
  q: { name: "search", knows: () => true },
  unit: { name: "unit", knows: (dir) => units.has(dir) },
  module: { name: "module", knows: (dir) => modules.has(dir) },
};
/** @typedef {{ name: string, knows: (value: string) => boolean }} ViewPart */

const VIEW_KEYS = /** @type {ViewKey[]} */ (Object.keys(VIEW_PARTS));

/** @returns {View} */
export function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(VIEW_KEYS.map((key) => [key, given.get(key) ?? undefined]));
}

/** Lists what a view sets. "" counts, since it is the environment of a unit that has none. @param {View} view */
export function partsOf(view) {
  return VIEW_KEYS.flatMap((key) => {
    const value = view[key];
    return value === undefined ? [] : [{ key, value }];
  });
}

/** Finds what a link names and this page lacks, as when the link is older than the page. @param {View} view */
export const missingPart = (view) => partsOf(view).find(({ key, value }) => !VIEW_PARTS[key].knows(value));

/** @param {View} view */
export const hashOf = (view) => `#${new URLSearchParams(partsOf(view).map(({ key, value }) => [key, value]))}`;

/** @param {View} view */
export const chosenIn = (view) => units.get(view.unit) ?? modules.get(view.module);

/** @type {(view: View) => View} */
export const unchosen = (view) => ({ ...view, unit: undefined, module: undefined });

/** @type {(view: View, item: Item) => View} */
export const choosing = (view, item) => ({ ...unchosen(view), [item.isModule ? "module" : "unit"]: item.dir });

/** Drops the chosen unit or module, or else the search, or else the filters. @param {View} view @returns {View} */
export function stepBack(view) {
  if (view.unit !== undefined || view.module !== undefined) return unchosen(view);
  return view.q === undefined ? {} : { ...view, q: undefined };
}
