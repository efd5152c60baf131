// The panel of details: of a unit, of a module, of all that the filters leave, or of a link that leads nowhere.
import { blockSection, lookupCard } from "./cards.js";
import { byId, card, code, el, fill, heading, itemRow, paragraph, section } from "./elements.js";
import { asksForLookups, matchesOf, otherMatchesOf } from "./matches.js";
import {
  chainOf,
  data,
  downstreamOf,
  environmentName,
  inScope,
  isPlain,
  LINE_NAMES,
  leftRoots,
  modules,
  readersOf,
  STATE_NAMES,
  stateOfLookup,
  units,
  usersOf,
} from "./model.js";
import { baseName, distinct, dotted, groupBy, largestGroupsFirst, numeral, plural } from "./text.js";
import { chosenIn, hashOf, missingPart, VIEW_PARTS } from "./view.js";

/** @import { Content } from "./elements.js" */
/** @import { Item, Module, Unit } from "./model.js" */
/** @import { Lookup, State } from "./data.js" */
/** @import { Matches } from "./matches.js" */
/** @import { View, ViewKey } from "./view.js" */

const unitCommands = new Map(Object.entries(data.commands.units));
const environmentCommands = new Map(Object.entries(data.commands.environments));

/** The line under the heading, which a screen reader is told. @param {string} text */
const summary = (text) => el("p", { id: "summary" }, text);

/** A line would otherwise wrap inside --dry-run. @param {string} line */
function command(line) {
  const words = line
    .split(/( )/)
    .map((word) => (word.startsWith("--") ? el("span", { className: "flag" }, word) : word));
  return el("pre", {}, words);
}

/** @param {string[]} [lines] */
function commands(lines = []) {
  const flags = data.other_flags?.join(", ");
  return lines.length > 0 && [lines.map(command), flags && paragraph(`Add the ${flags} that this page was made with.`)];
}

/** Gives " (3 out of scope)", or nothing. @param {Unit[]} some */
function shareOutside(some) {
  const outside = some.filter((unit) => !inScope(unit)).length;
  return outside > 0 ? ` (${numeral(outside)} out of scope)` : "";
}

/** @param {View} view @param {Module | undefined} top */
function chainSection(view, top) {
  return section("Module chain", chainOf(top), (module) => {
    const blocks = distinct(module.lookups.map((lookup) => lookup.block)).length;
    const link = itemRow(view, module, blocks > 0 ? plural(blocks, "block") : "");
    link.classList.toggle("inner", module !== top);
    return link;
  });
}

/** @param {View} view @param {Unit} unit @returns {Content} */
function unitDetails(view, unit) {
  const left = leftRoots.get(unit.dir);
  const direct = new Set(readersOf(unit));
  const isUnit = !isPlain(unit) && inScope(unit);
  return [
    heading(unit.dir),
    summary(dotted(isUnit && "Unit", STATE_NAMES[unit.state], unit.region)),
    unit.state === "out-of-scope" && paragraph("This page has its edges, and no verdict on its lookups."),
    unit.not_inspected && paragraph(unit.not_inspected),
    unit.region_mismatch &&
      paragraph("Its provider or an input names another region than its directory. See tfrewire check."),
    left && [paragraph(left.detail), code(left.config)],
    commands(unitCommands.get(unit.dir)),
    chainSection(view, unit.runs),
    section("Producers", unit.reads, (edge) =>
      itemRow(view, edge.to, dotted(LINE_NAMES[edge.line], edge.cross_region && "cross-region")),
    ),
    section("A change would touch", downstreamOf([unit]), (other) =>
      itemRow(view, other, dotted(direct.has(other) ? "reads it" : "indirectly", !inScope(other) && "out of scope")),
    ),
    section("Lookups", unit.lookups, (lookup) => lookupCard(view, lookup)),
  ];
}

/** @param {View} view @param {Module} module @returns {Content} */
function moduleDetails(view, module) {
  const users = usersOf(module);
  const downstream = downstreamOf(users);
  const spread = distinct(users.map((unit) => unit.environment)).length;
  const touched = `${plural(users.length, "unit")} in ${plural(spread, "environment")}${shareOutside(users)}`;
  const reached = `${numeral(downstream.length)} more through their outputs${shareOutside(downstream)}`;
  const producers = distinct(module.lookups.flatMap((lookup) => units.get(lookup.producer) ?? []));
  // Only the lookups of the units in scope were judged.
  const limit = data.scope ? ", for the units in scope" : "";
  /** @type {(title: string, items: Item[]) => Content} */
  const short = (title, items) => section(title, items, (item) => itemRow(view, item), 6);
  return [
    heading(module.dir),
    summary(`Module · a change would touch ${touched}, and could reach ${reached}.`),
    blockSection(view, `Blocks${limit}`, module.lookups),
    chainSection(view, module),
    short("Called by", module.callers),
    short("Runs in", distinct([...users.filter(inScope), ...users])),
    short(`Producers${limit}`, producers),
    short("Downstream", downstream),
  ];
}

/** @type {[State, string][]} */
const OUTLOOKS = [
  ["ready", "to convert"],
  ["blocked", "to decide"],
  ["accepted", "kept by the config"],
  ["done", "converted"],
];

/** Starts with the count that the filter's row showed. @param {View} view @param {Matches} matches */
function countsOf(view, matches) {
  const unitCount = plural(matches.units.length, "unit");
  const lookupCount = plural(matches.lookups.length, "lookup");
  const byState = groupBy(matches.lookups, stateOfLookup);
  const shares = OUTLOOKS.flatMap(([state, outlook]) => {
    const same = byState.get(state);
    return same ? `${numeral(same.length)} ${outlook}` : [];
  });
  const judged = shares.length > 0 ? `${lookupCount} (${shares.join(", ")})` : lookupCount;
  return asksForLookups(view) ? `${judged} in ${unitCount}.` : `${unitCount}, with ${judged}.`;
}

/** Answers "where do we start?". @param {View} view @param {Lookup[]} some @returns {Content} */
function rankings(view, some) {
  const left = some.filter((lookup) => ["ready", "blocked"].includes(stateOfLookup(lookup)));
  /** @type {(title: string, itemOf: (lookup: Lookup) => Item | undefined) => Content} */
  const ranking = (title, itemOf) => {
    const ranked = largestGroupsFirst(left, itemOf).flatMap(([item, same]) => (item ? { item, same } : []));
    return section(title, ranked, ({ item, same }) => itemRow(view, item, plural(same.length, "lookup")), 8);
  };
  return [
    ranking("Modules with lookups left", (lookup) => modules.get(lookup.module)),
    ranking("Producers with lookups left", (lookup) => units.get(lookup.producer)),
  ];
}

/** @param {View} view @param {Unit[]} some */
function cycleSection(view, some) {
  const dirs = new Set(some.map((unit) => unit.dir));
  const cycles = data.cycles.filter((cycle) => cycle.some((dir) => dirs.has(dir)));
  /** @param {string[]} cycle */
  const cycleCard = (cycle) => {
    const members = cycle.flatMap((dir) => units.get(dir) ?? []);
    return card(members.map((unit, i) => itemRow(view, unit, i < members.length - 1 ? "reads" : "")));
  };
  return section("Cycles", cycles, cycleCard, 3);
}

/** @param {View} view @param {Unit[]} some */
function notInspectedSection(view, some) {
  const unread = some.filter((unit) => unit.not_inspected);
  return section(
    "Why a unit was not inspected",
    unread,
    (unit) => card(itemRow(view, unit), paragraph(unit.not_inspected)),
    3,
  );
}

/** @param {View} view */
function regionSection(view) {
  const regions = data.regions.filter((region) => view.env === undefined || region.environment === view.env);
  return section("Regions", regions, ({ environment, name, units: count }) =>
    el(
      "p",
      { tabIndex: -1 },
      dotted(`${environmentName(environment)}/${name}`, count ? plural(count, "unit") : "missing"),
    ),
  );
}

/** The details of the page's whole scope, or of one environment. @param {View} view @returns {Content} */
function overview(view) {
  const matches = matchesOf(view);
  const whole = data.scope ? `Scope: ${data.scope}` : "Whole repository";
  const left = matches.units.filter((unit) => unit.state === "left");
  const blocked = matches.lookups.filter((lookup) => stateOfLookup(lookup) === "blocked");
  return [
    heading(view.env === undefined ? whole : view.env || environmentName("")),
    summary(countsOf(view, matches)),
    commands(view.env === undefined ? data.commands.scope : environmentCommands.get(view.env)),
    regionSection(view),
    cycleSection(view, matches.units),
    section("Roots that adopt would leave", left, (unit) => itemRow(view, unit, leftRoots.get(unit.dir)?.reason), 6),
    blockSection(view, "Blocks that need a person", blocked),
    notInspectedSection(view, matches.units),
    rankings(view, matches.lookups),
  ];
}

/** The details of what a search or a filter leaves. @param {View} view @returns {Content} */
function results(view) {
  const matches = matchesOf(view);
  const others = otherMatchesOf(view);
  return [
    heading("Matches"),
    summary(countsOf(view, matches)),
    section("Modules", others.modules, (module) => itemRow(view, module, plural(usersOf(module).length, "unit")), 4),
    section("Units", matches.units, (unit) => itemRow(view, unit, leftRoots.get(unit.dir)?.reason)),
    section("Units out of scope", others.outside, (unit) => itemRow(view, unit), 4),
    cycleSection(view, matches.units),
    notInspectedSection(view, matches.units),
    blockSection(view, "Blocks", matches.lookups),
    rankings(view, matches.lookups),
  ];
}

/** @param {View} view @param {{ key: ViewKey, value: string }} missing @returns {Content} */
function notFound(view, { key, value }) {
  const { name } = VIEW_PARTS[key];
  const rest = { ...view, [key]: undefined };
  const candidates = { unit: [...units.values()], module: [...modules.values()] };
  // A unit that has moved keeps its last name, as a rule.
  const namesakes = key === "unit" || key === "module" ? candidates[key] : [];
  return [
    heading(`No such ${name}`),
    summary(`The link names the ${name} ${value}, which is not on this page.`),
    paragraph("The repository may have changed since the link was made."),
    data.scope && paragraph(`This page was made only for ${data.scope}.`),
    paragraph(el("a", { className: "link", href: hashOf(rest) }, `Go on without that ${name}`)),
    section(
      "With the same last name",
      namesakes.filter((item) => baseName(item.dir) === baseName(value)),
      (item) => itemRow(rest, item),
    ),
  ];
}

/** @param {View} view @returns {Content} */
function detailsOf(view) {
  const missing = missingPart(view);
  if (missing) return notFound(view, missing);
  const chosen = chosenIn(view);
  if (chosen) return chosen.isModule ? moduleDetails(view, chosen) : unitDetails(view, chosen);
  return view.q || view.state || view.status || view.reason || view.flag ? results(view) : overview(view);
}

/** @param {View} view */
export function showDetails(view) {
  fill("details", detailsOf(view));
  byId("details").scrollTop = 0;
  fill("status", byId("summary").textContent);
}
