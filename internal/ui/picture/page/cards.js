// The cards of lookups: one for a single lookup, and one for a block that many units reach.
import { card, code, el, itemRow, listed, paragraph, section, wrappable } from "./elements.js";
import { fullName, isInexact, isUndeclared, units, unitsWith } from "./model.js";
import { dotted, groupBy, largestGroupsFirst, numeral, plural } from "./text.js";

/** @import { Lookup } from "./data.js" */
/** @import { View } from "./view.js" */

/** @param {Lookup} lookup */
const verdictOf = (lookup) => dotted(lookup.status, lookup.reason, lookup.accepted && "accepted");

/** Names the risks that any of the lookups has. They differ between the units of one block. @param {Lookup[]} some */
const risksOf = (some) => dotted(some.some(isUndeclared) && "undeclared", some.some(isInexact) && "inexact");

/** @param {Lookup} lookup */
const placeOf = (lookup) => paragraph(wrappable(`${lookup.file}:${lookup.line}`));

/** @param {View} view @param {Lookup} lookup */
export function lookupCard(view, lookup) {
  const unit = units.get(lookup.unit);
  const producer = units.get(lookup.producer);
  return card(
    el("b", { className: "title" }, lookup.address.replace("data.terraform_remote_state.", "")),
    paragraph(dotted(verdictOf(lookup), risksOf([lookup]))),
    placeOf(lookup),
    unit && unit.dir !== view.unit && itemRow(view, unit, "reads"),
    producer && itemRow(view, producer, "producer"),
    lookup.detail && paragraph(lookup.detail),
    code(lookup.config),
  );
}

/** Gives "15 of 48 undeclared", or nothing. @param {Lookup[]} all @param {Lookup[]} some @param {string} risk */
function shareOf(all, some, risk) {
  return some.length > 0 && el("p", { className: "risk" }, `${numeral(some.length)} of ${numeral(all.length)} ${risk}`);
}

/** @param {View} view @param {[Lookup, ...Lookup[]]} same The lookups of one block that have one verdict. */
function blockCard(view, same) {
  const [first] = same;
  const firstUnit = units.get(first.unit);
  if (same.length === 1 || !firstUnit) return lookupCard(view, first);

  const undeclared = same.filter(isUndeclared);
  const inexact = same.filter(isInexact);
  const readers = unitsWith([...undeclared, ...inexact, ...same]);
  const byUnit = groupBy(same, (lookup) => lookup.unit);
  // "No unit has the state prod/vpc" is true of one unit only.
  const varies = same.some((lookup) => lookup.detail !== first.detail || lookup.config !== first.config);
  return card(
    el("b", { className: "title" }, first.data_source ? `data.${first.data_source}.${first.block}` : first.block),
    paragraph(verdictOf(first)),
    placeOf(first),
    shareOf(same, undeclared, "undeclared"),
    shareOf(same, inexact, "inexact"),
    first.detail && paragraph(varies && `In ${fullName(firstUnit)}: `, first.detail),
    code(first.config),
    el(
      "details",
      {},
      el("summary", {}, `${plural(same.length, "lookup")} in ${plural(readers.length, "unit")}`),
      listed(readers, (unit) => itemRow(view, unit, risksOf(byUnit.get(unit.dir) ?? []))),
    ),
  );
}

/** Shows a block once for each verdict. @param {View} view @param {string} title @param {Lookup[]} some */
export function blockSection(view, title, some) {
  /** @param {Lookup} lookup */
  const keyOf = (lookup) => JSON.stringify([lookup.file, lookup.data_source, lookup.block, verdictOf(lookup)]);
  return section(title, largestGroupsFirst(some, keyOf), ([, same]) => blockCard(view, same), 4);
}
