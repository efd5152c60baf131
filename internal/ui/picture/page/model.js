// The picture's data, indexed. Names are only ever keys of a Map, since a directory may be called __proto__.
import { baseName, distinct, groupBy, naturally } from "./text.js";

/** @import { Data, EdgeData, Lookup, State, UnitData } from "./data.js" */

/**
 * @typedef {"declared" | "lookup" | "undeclared" | "cycle" | "call"} Line
 * @typedef {Omit<EdgeData, "from" | "to"> & { from: Unit, to: Unit, line: Line }} Edge
 * @typedef {UnitData & UnitLinks} Unit
 * @typedef {Unit | Module} Item
 *
 * @typedef {object} UnitLinks
 * @property {false} isModule
 * @property {string} environment
 * @property {Module | undefined} runs
 * @property {Edge[]} reads
 * @property {Edge[]} readers
 * @property {Lookup[]} lookups
 *
 * @typedef {object} Module
 * @property {true} isModule
 * @property {string} dir
 * @property {Module[]} calls
 * @property {Module[]} callers
 * @property {Unit[]} runners
 * @property {Lookup[]} lookups
 */

/** @type {Record<State, string>} */
export const STATE_NAMES = {
  done: "no lookup left",
  ready: "ready to convert",
  blocked: "needs a person",
  accepted: "kept by the config",
  "not-inspected": "not inspected",
  plain: "plain root, ready to adopt",
  left: "plain root that needs a person",
  "out-of-scope": "out of scope",
  "not-a-unit": "not a unit",
};
export const STATES = /** @type {State[]} */ (Object.keys(STATE_NAMES));

/** @type {Record<Line, string>} */
export const LINE_NAMES = {
  declared: "dependency",
  lookup: "lookup",
  undeclared: "undeclared lookup",
  cycle: "on a cycle",
  call: "runs or calls",
};
export const LINES = /** @type {Line[]} */ (Object.keys(LINE_NAMES));

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

// The lookups of plain roots are shown as adopt and convert would leave them, in place of their rows with no unit.
export const lookups = data.lookups.filter((lookup) => !lookup.root).concat(data.adoption?.lookups ?? []);
export const leftRoots = new Map(data.adoption?.left.map((left) => [left.root, left]));

/** @type {Map<string | undefined, Module>} */
export const modules = new Map();
for (const { dir } of data.modules) {
  modules.set(dir, { isModule: true, dir, calls: [], callers: [], runners: [], lookups: [] });
}
for (const { dir, calls } of data.modules) {
  const caller = modules.get(dir);
  for (const call of calls) {
    const called = modules.get(call);
    if (!caller || !called) continue;
    caller.calls.push(called);
    called.callers.push(caller);
  }
}

/** @type {Map<string | undefined, Unit>} */
export const units = new Map();
for (const given of data.units) {
  const runs = modules.get(given.module);
  /** @type {Unit} */
  const unit = { environment: "", ...given, isModule: false, runs, reads: [], readers: [], lookups: [] };
  units.set(unit.dir, unit);
  runs?.runners.push(unit);
}

for (const given of data.edges) {
  const from = units.get(given.from);
  const to = units.get(given.to);
  if (!from || !to) continue;
  const edge = { ...given, from, to, line: lineOf(given) };
  from.reads.push(edge);
  to.readers.push(edge);
}

for (const lookup of lookups) {
  units.get(lookup.unit)?.lookups.push(lookup);
  modules.get(lookup.module)?.lookups.push(lookup);
}

/** @param {EdgeData} edge @returns {Line} */
function lineOf(edge) {
  if (edge.cycle) return "cycle";
  // A plain root has nowhere to declare what it reads.
  if (!edge.declared && !edge.plain) return "undeclared";
  return edge.lookups > 0 ? "lookup" : "declared";
}

/** @param {Item} item */
export const kindOf = (item) => (item.isModule ? "module" : item.state);

/** @param {Unit} unit */
export const isPlain = (unit) => unit.state === "plain" || unit.state === "left";

/** @param {Unit} unit */
export const isSettled = (unit) => unit.state === "done" || unit.state === "accepted";

/** @param {Unit} unit */
export const inScope = (unit) => unit.state !== "out-of-scope" && unit.state !== "not-a-unit";

/** @param {Lookup} lookup */
export const isUndeclared = (lookup) => lookup.undeclared === true;

/** @param {Lookup} lookup */
export const isInexact = (lookup) => lookup.exact === false;

/** Gives the state that a unit would have with this lookup alone. @param {Lookup} lookup @returns {State} */
export function stateOfLookup(lookup) {
  if (lookup.status === "kept") return lookup.accepted ? "accepted" : "blocked";
  return lookup.status === "converted" ? "done" : "ready";
}

/** @param {Lookup[]} some */
export const unitsWith = (some) => distinct(some.flatMap((lookup) => units.get(lookup.unit) ?? []));

export const unitsInScope = [...units.values()].filter(inScope);

/** The units in scope, by the directory of their environment. */
export const environments = new Map(
  [...groupBy(unitsInScope, (unit) => unit.environment)].sort(([a], [b]) => naturally(a, b)),
);

const namesakes = groupBy(distinct([...units.values()].map((unit) => unit.environment)), baseName);

/** An environment goes by its last name, where that is its alone. @param {string} dir */
export function environmentName(dir) {
  if (dir === "") return "no environment";
  if (dir === ".") return "(root)";
  return namesakes.get(baseName(dir))?.length === 1 ? baseName(dir) : dir;
}

/** Gives a unit's path from its environment. @param {Item} item */
export function localName(item) {
  const isBelow = !item.isModule && item.dir.startsWith(`${item.environment}/`);
  return isBelow ? item.dir.slice(item.environment.length + 1) : item.dir;
}

/** @param {Item} item */
export function fullName(item) {
  if (item.isModule || localName(item) === item.dir) return item.dir;
  return `${environmentName(item.environment)}/${localName(item)}`;
}

/**
 * Gives the starts, and all that next leads to from them.
 * @template T
 * @param {T[]} starts
 * @param {(item: T) => T[]} next
 */
export function closure(starts, next) {
  const found = new Set(starts);
  for (const item of found) {
    for (const further of next(item)) found.add(further);
  }
  return [...found];
}

/** @param {Unit} unit */
export const producersOf = (unit) => unit.reads.map((edge) => edge.to);

/** @param {Unit} unit */
export const readersOf = (unit) => unit.readers.map((edge) => edge.from);

/** Gives a module, and those that it calls at any depth. @param {Module | undefined} module */
export const chainOf = (module) => closure(module ? [module] : [], (caller) => caller.calls);

/** Gives a module, and those that call it at any depth. @param {Module} module */
export const modulesAbove = (module) => closure([module], (called) => called.callers);

/** @param {Module} module */
export const usersOf = (module) => modulesAbove(module).flatMap((above) => above.runners);

/** Gives the other units that a change to these units' outputs could reach. @param {Unit[]} changed */
export const downstreamOf = (changed) => closure(changed, readersOf).slice(changed.length);
