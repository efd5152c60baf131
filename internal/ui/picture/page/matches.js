// What the filters and the search leave. The counts, the lists and the drawing all come from here, so they agree.
import {
  chainOf,
  isInexact,
  isUndeclared,
  leftRoots,
  lookups,
  modules,
  units,
  unitsInScope,
  unitsWith,
} from "./model.js";
import { distinct } from "./text.js";

/** @import { Unit } from "./model.js" */
/** @import { Lookup } from "./data.js" */
/** @import { View } from "./view.js" */

/** @typedef {{ units: Unit[], lookups: Lookup[] }} Matches */

/** @param {(string | undefined)[]} parts */
const searchable = (...parts) => parts.join("\n").toLowerCase();

/** A unit is found by every module that it runs, however far down, and by the reason for its state. */
const unitTexts = new Map(
  unitsInScope.map((unit) => {
    const chain = chainOf(unit.runs).map((module) => module.dir);
    const left = leftRoots.get(unit.dir);
    return [unit.dir, searchable(unit.dir, ...chain, unit.not_inspected, left?.reason, left?.detail)];
  }),
);

/** A lookup is found by what finds its unit, too. */
const lookupTexts = new Map(
  lookups.map((lookup) => {
    const { address, file, line, location, reason, detail } = lookup;
    return [lookup, searchable(address, `${file}:${line}`, location, reason, detail, unitTexts.get(lookup.unit))];
  }),
);

/** Gives the test that a text in lower case holds every word of the search. @param {View} view */
function searchOf(view) {
  const words = view.q?.toLowerCase().split(/\s+/) ?? [];
  return (text = "") => words.every((word) => text.includes(word));
}

/** @type {(wanted: string | undefined, value: string | undefined) => boolean} */
const allows = (wanted, value) => wanted === undefined || wanted === value;

/** @param {View} view @param {Unit | undefined} unit It is undefined for a block that no unit reaches. */
function unitPasses(view, unit) {
  if (view.flag === "cycle" && !unit?.reads.some((edge) => edge.cycle)) return false;
  return allows(view.env, unit?.environment) && allows(view.state, unit?.state);
}

/** @param {View} view @param {Lookup} lookup */
function lookupPasses(view, lookup) {
  if (view.flag === "undeclared" && !isUndeclared(lookup)) return false;
  if (view.flag === "inexact" && !isInexact(lookup)) return false;
  if (!allows(view.status, lookup.status) || !allows(view.reason, lookup.reason)) return false;
  return unitPasses(view, units.get(lookup.unit));
}

/** Reports whether a filter asks for lookups, and so for no unit that lacks one. @param {View} view */
export const asksForLookups = (view) =>
  Boolean(view.status || view.reason || view.flag === "undeclared" || view.flag === "inexact");

/** @param {View} view @returns {Matches} */
export function matchesOf(view) {
  const finds = searchOf(view);
  const found = lookups.filter((lookup) => lookupPasses(view, lookup) && finds(lookupTexts.get(lookup)));
  if (asksForLookups(view)) return { units: unitsWith(found), lookups: found };

  const passing = unitsInScope.filter((unit) => unitPasses(view, unit) && finds(unitTexts.get(unit.dir)));
  // A search for "vpc" lists the unit of that name before those that only read it.
  const named = passing.filter((unit) => finds(searchable(unit.dir)));
  return { units: distinct([...named, ...passing, ...unitsWith(found)]), lookups: found };
}

/** Gives the modules, and the units beyond the page's scope, whose paths the search finds. @param {View} view */
export function otherMatchesOf(view) {
  const finds = searchOf(view);
  /** @param {{ dir: string }} item */
  const isFound = (item) => Boolean(view.q) && finds(searchable(item.dir));
  return {
    modules: [...modules.values()].filter(isFound),
    outside: [...units.values()].filter((unit) => unit.state === "out-of-scope" && isFound(unit)),
  };
}
