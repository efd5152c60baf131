// The panel of filters. A count is that of the view which its row leads to, so it heeds the other filters.
import { el, fill, painted, row } from "./elements.js";
import { matchesOf } from "./matches.js";
import { environmentName, environments, isSettled, lookups, STATE_NAMES, STATES, unitsInScope } from "./model.js";
import { groupBy, largestGroupsFirst, numeral } from "./text.js";
import { STATUSES, unchosen } from "./view.js";

/** @import { Unit } from "./model.js" */
/** @import { State, Status } from "./data.js" */
/** @import { View, ViewKey } from "./view.js" */

/** @typedef {{ key: ViewKey, value: string, name: string, colour?: string, title?: string }} Filter */

/** @type {Record<Status, string>} */
const STATUS_COLOURS = { convertible: "ready", unused: "ready", converted: "done", kept: "module" };

/** @type {Filter[]} */
const UNIT_FILTERS = [
  ...STATES.filter((state) => unitsInScope.some((unit) => unit.state === state)).map(stateFilter),
  { key: "flag", value: "cycle", name: "on a cycle", colour: "cycle" },
];

/** @type {Filter[]} */
const LOOKUP_FILTERS = [
  ...STATUSES.map(statusFilter),
  ...reasonFilters(),
  {
    key: "flag",
    value: "undeclared",
    name: "undeclared",
    colour: "undeclared",
    title: "Terragrunt may run their units before the producers",
  },
  {
    key: "flag",
    value: "inexact",
    name: "of an inexact type",
    colour: "not-inspected",
    title: "tfrewire types pull makes these exact",
  },
];

/** @param {State} state @returns {Filter} */
function stateFilter(state) {
  return { key: "state", value: state, name: STATE_NAMES[state], colour: state };
}

/** @param {Status} status @returns {Filter} */
function statusFilter(status) {
  return { key: "status", value: status, name: status, colour: STATUS_COLOURS[status] };
}

/** @returns {Filter[]} */
function reasonFilters() {
  const kept = lookups.filter((lookup) => lookup.status === "kept");
  return largestGroupsFirst(kept, (lookup) => lookup.reason ?? "").map(([reason, same]) => ({
    key: "reason",
    value: reason,
    name: reason,
    colour: same.every((lookup) => lookup.accepted) ? "accepted" : "blocked",
  }));
}

/** Gives the view with a filter on. @param {View} view @param {Filter} filter @returns {View} */
function withFilter(view, { key, value }) {
  // Only a kept lookup has a reason, so a status and a reason take each other's place.
  const replaced = key === "status" || key === "reason" ? { status: undefined, reason: undefined } : {};
  return { ...unchosen(view), ...replaced, [key]: value };
}

/**
 * Gives a row that turns its filter on, or off again.
 * @param {View} view
 * @param {Filter} filter
 * @param {string} note
 * @param {HTMLElement} [meter]
 */
function filterRow(view, filter, note, meter) {
  const isOn = view[filter.key] === filter.value;
  const to = isOn ? { ...unchosen(view), [filter.key]: undefined } : withFilter(view, filter);
  const link = row({ ...filter, to, note, meter });
  link.dataset.filter = `${filter.key}=${filter.value}`;
  link.classList.toggle("inner", filter.key === "reason");
  if (isOn) link.setAttribute("aria-current", "true");
  return link;
}

/** @param {View} view @param {Filter[]} filters @param {"units" | "lookups"} counted */
function countingRows(view, filters, counted) {
  return filters.map((filter) => {
    const count = matchesOf(withFilter(view, filter))[counted].length;
    return filterRow(view, filter, numeral(count));
  });
}

/** @param {View} view @param {string} dir @param {Unit[]} members */
function environmentRow(view, dir, members) {
  const byState = groupBy(members, (unit) => unit.state);
  const shares = STATES.map((state) => {
    const share = painted("share", state);
    share.style.flexGrow = String(byState.get(state)?.length ?? 0);
    return share;
  });
  const progress = `${members.filter(isSettled).length}/${members.length}`;
  const meter = el("span", { className: "meter" }, shares);
  return filterRow(view, { key: "env", value: dir, name: environmentName(dir), title: dir }, progress, meter);
}

/** @param {View} view */
export function showFilters(view) {
  const environmentRows = [...environments].map(([dir, members]) => environmentRow(view, dir, members));
  fill(
    "filters",
    el("section", { id: "unit-filters" }, el("h3", {}, "Units"), countingRows(view, UNIT_FILTERS, "units")),
    el("section", { id: "lookup-filters" }, el("h3", {}, "Lookups"), countingRows(view, LOOKUP_FILTERS, "lookups")),
    el("section", {}, el("h3", {}, "Units done, by environment"), environmentRows),
  );
}
