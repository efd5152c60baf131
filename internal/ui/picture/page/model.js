// The picture's data, indexed. Names are only ever keys of a Map, since a directory may be called __proto__.
const data = JSON.parse(document.getElementById("data").textContent);
// The lookups of plain roots are shown as adopt and convert would leave them, in place of their rows with no unit.
data.lookups = data.lookups.filter((lookup) => !lookup.root).concat(data.adoption?.lookups ?? []);
const leftRoots = new Map(data.adoption?.left.map((left) => [left.root, left]));

const STATES = new Map([
  ["done", "no lookup left"], ["ready", "ready to convert"], ["blocked", "needs a person"], ["accepted", "kept by the config"],
  ["not-inspected", "not inspected"], ["plain", "plain root, ready to adopt"], ["left", "plain root that needs a person"],
  ["out-of-scope", "out of scope"], ["not-a-unit", "not a unit"],
]);
const LINES = new Map([
  ["declared", "dependency"], ["lookup", "lookup"], ["undeclared", "undeclared lookup"], ["cycle", "on a cycle"], ["call", "runs or calls"],
]);
const STATUSES = new Map([["convertible", "ready"], ["unused", "ready"], ["converted", "done"], ["kept", "blocked"]]);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const baseName = (dir) => dir.slice(dir.lastIndexOf("/") + 1);
const lineOf = (edge) => (edge.cycle ? "cycle" : !edge.declared && !edge.plain ? "undeclared" : edge.lookups ? "lookup" : "declared");
const isPlain = (unit) => unit?.state === "plain" || unit?.state === "left";
const inScope = (unit) => unit.state !== "out-of-scope" && unit.state !== "not-a-unit";

const units = new Map(data.units.map((unit) => [unit.dir, { ...unit, environment: unit.environment ?? "", reads: [], readers: [], lookups: [] }]));
const modules = new Map(data.modules.map((module) => [module.dir, { dir: module.dir, isModule: true, calls: [], callers: [], runners: [], lookups: [] }]));
const edges = data.edges.map((edge) => ({ ...edge, from: units.get(edge.from), to: units.get(edge.to), line: lineOf(edge) }));

for (const edge of edges) {
  edge.from.reads.push(edge);
  edge.to.readers.push(edge);
}
for (const { dir, calls } of data.modules) {
  for (const called of calls.map((call) => modules.get(call)).filter(Boolean)) {
    modules.get(dir).calls.push(called);
    called.callers.push(modules.get(dir));
  }
}
for (const unit of units.values()) modules.get(unit.module)?.runners.push(unit);
for (const lookup of data.lookups) {
  units.get(lookup.unit)?.lookups.push(lookup);
  modules.get(lookup.module)?.lookups.push(lookup);
}

const environments = new Map([...groupBy([...units.values()].filter(inScope), (unit) => unit.environment)].sort(([a], [b]) => naturally(a, b)));
const namesakes = groupBy(new Set([...units.values()].map((unit) => unit.environment)), baseName);

// An environment goes by its last name, where that is its alone.
const environmentName = (dir) => (dir === "" ? "no environment" : dir === "." ? "(root)" : namesakes.get(baseName(dir))?.length === 1 ? baseName(dir) : dir);
const localName = (unit) => (unit.environment && unit.dir.startsWith(unit.environment + "/") ? unit.dir.slice(unit.environment.length + 1) : unit.dir);
const fullName = (item) => (item.isModule || localName(item) === item.dir ? item.dir : `${environmentName(item.environment)}/${localName(item)}`);

// closure gives all that next leads to from the starts. A start is among them only if something leads back to it.
function closure(starts, next) {
  const found = new Set(starts.flatMap(next));
  for (const item of found) next(item).forEach((further) => found.add(further));
  return [...found];
}

const producersOf = (unit) => unit.reads.map((edge) => edge.to);
const readersOf = (unit) => unit.readers.map((edge) => edge.from);
const chainOf = (module) => [...new Set([module, ...closure([module], (m) => m.calls)])];
const usersOf = (module) => [...new Set([module, ...closure([module], (m) => m.callers)])].flatMap((m) => m.runners);

// downstreamOf gives the other units that a change to these units' outputs could reach.
function downstreamOf(changed) {
  const own = new Set(changed);
  return closure(changed, readersOf).filter((unit) => !own.has(unit));
}

const mentions = (view, ...texts) => texts.some((text) => text?.toLowerCase().includes(view.q.toLowerCase()));

function lookupMatches(view, lookup) {
  return (!view.env || lookup.environment === view.env) && (!view.status || lookup.status === view.status) &&
    (!view.reason || lookup.reason === view.reason) && (view.flag !== "undeclared" || lookup.undeclared) &&
    (view.flag !== "inexact" || lookup.exact === false) &&
    (view.flag !== "cycle" || units.get(lookup.unit)?.reads.some((edge) => edge.cycle && edge.to.dir === lookup.producer)) &&
    (!view.q || mentions(view, lookup.unit, lookup.address, lookup.module, units.get(lookup.unit)?.module));
}

function unitMatches(view, unit) {
  if (!inScope(unit) || (view.env && unit.environment !== view.env) || (view.flag === "cycle" && !unit.reads.some((edge) => edge.cycle))) return false;
  const narrowsLookups = view.status || view.reason || (view.flag && view.flag !== "cycle");
  return (!narrowsLookups && (!view.q || mentions(view, unit.dir, unit.module))) || unit.lookups.some((lookup) => lookupMatches(view, lookup));
}
