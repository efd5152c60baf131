// The text around the drawing. Everything is built from elements and text nodes, so a name is never read as markup.
const MOST_LISTED = 12;

function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

const fill = (id, ...children) => document.getElementById(id).replaceChildren(...children.flat(2).filter(Boolean));
const hashOf = (view) => "#" + new URLSearchParams(Object.entries(view).filter(([, value]) => value));
const unfocused = (view) => ({ ...view, unit: "", module: "" });
const focusOn = (view, item) => ({ ...unfocused(view), [item.isModule ? "module" : "unit"]: item.dir });
const painted = (className, name, style = "") => el("span", { className, style: `background: var(--${name}); ${style}` });
const shellWord = (word) => (/^[\w@%+:,./][\w@%+:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function row({ to, dot, name, title = name, meter, count, current, inner }) {
  const link = el("a", { className: inner ? "row inner" : "row", href: hashOf(to), title }, dot && painted("dot", dot),
    el("span", { className: "name" }, name), meter, el("span", { className: "count" }, count?.toLocaleString("en")));
  if (current) link.setAttribute("aria-current", "true");
  return link;
}

const itemRow = (view, item, count, inner) => row({ to: focusOn(view, item), dot: kindOf(item), name: fullName(item), title: item.dir, count, inner });

// section lists the first few items, and the rest on request.
function section(title, items, render, most = MOST_LISTED) {
  if (!items.length) return [];
  const more = el("button", { type: "button", onclick: () => more.replaceWith(...items.slice(most).map(render)) }, `Show ${(items.length - most).toLocaleString("en")} more`);
  return [el("h2", {}, `${title} · ${items.length.toLocaleString("en")}`), ...items.slice(0, most).map(render), items.length > most && more];
}

const isSettled = (unit) => unit.state === "done" || unit.state === "accepted";

function showTotals() {
  const all = [...environments.values()].flat(), { summary } = data, plain = all.filter(isPlain).length;
  const counted = (test) => data.lookups.filter(test).length;
  const total = (n, text) => el("span", {}, el("b", {}, n.toLocaleString("en")), " " + text);
  fill("totals", total(all.filter(isSettled).length, `of ${plural(all.length, "unit")} done`), plain > 0 && total(plain, "still plain"),
    total(counted((lookup) => STATUSES.get(lookup.status) === "ready"), plain ? "would convert" : "ready to convert"),
    total(counted((lookup) => lookup.status === "kept" && !lookup.accepted), "to decide"), total(summary.undeclared, "undeclared"), total(data.cycles.length, data.cycles.length === 1 ? "cycle" : "cycles"));
}

function showFilters(view) {
  const toggle = (key, value, others) => ({ to: { ...unfocused(view), ...others, [key]: view[key] === value ? "" : value }, current: view[key] === value });
  const lookups = data.lookups.filter((lookup) => !view.env || lookup.environment === view.env);
  const byStatus = groupBy(lookups, (lookup) => lookup.status), reasons = [...groupBy(byStatus.get("kept") ?? [], (lookup) => lookup.reason)];
  const flagged = (flag) => lookups.filter((lookup) => lookupMatches({ flag }, lookup)).length;
  const cycles = data.cycles.filter((cycle) => !view.env || cycle.some((dir) => units.get(dir)?.environment === view.env));
  fill("filters", el("h2", {}, "Lookups"),
    [...STATUSES].map(([status, dot]) => row({ ...toggle("status", status, { reason: "" }), dot, name: status, count: byStatus.get(status)?.length ?? 0 })),
    reasons.sort(([, a], [, b]) => b.length - a.length).map(([reason, kept]) => row({ ...toggle("reason", reason, { status: "" }), name: reason, count: kept.length, inner: true })),
    el("h2", {}, "Risks"),
    row({ ...toggle("flag", "undeclared"), dot: "undeclared", name: "undeclared dependencies", title: "Terragrunt may run these units before their producers", count: flagged("undeclared") }),
    row({ ...toggle("flag", "cycle"), dot: "cycle", name: "cycles", count: cycles.length }),
    row({ ...toggle("flag", "inexact"), dot: "not-inspected", name: "inexact types", title: "tfrewire types pull makes these exact", count: flagged("inexact") }),
    el("h2", {}, "Units done, by environment"),
    [...environments].map(([dir, members]) => {
      const byState = groupBy(members, (unit) => unit.state);
      const meter = el("span", { className: "meter" }, [...STATES.keys()].map((state) => painted("", state, `flex: ${byState.get(state)?.length ?? 0}`)));
      return row({ ...toggle("env", dir), name: environmentName(dir), title: dir, meter, count: `${members.filter(isSettled).length}/${members.length}` });
    }));
}

function lookupCard(view, lookup, others = 0) {
  const producer = units.get(lookup.producer), unit = units.get(lookup.unit);
  const verdict = [lookup.status, lookup.reason, lookup.accepted && "accepted", lookup.undeclared && "undeclared", lookup.exact === false && "inexact"];
  return el("div", { className: "card" }, el("b", {}, lookup.address.replace("data.terraform_remote_state.", "")),
    el("p", {}, verdict.filter(Boolean).join(" · ")), el("p", {}, `${lookup.file}:${lookup.line}`),
    unit && unit.dir !== view.unit && itemRow(view, unit, others ? `and ${others} more` : "reads"), producer && itemRow(view, producer, "producer"),
    lookup.detail && el("p", {}, lookup.detail), lookup.config && el("pre", {}, lookup.config));
}

// blockCards shows a block once for each verdict, however many units reach it.
function blockCards(view, title, lookups) {
  const blocks = [...groupBy(lookups, (lookup) => JSON.stringify([lookup.file, lookup.block, lookup.status, lookup.reason])).values()];
  return section(title, blocks.sort((a, b) => b.length - a.length), (same) => lookupCard(view, same[0], new Set(same.map((lookup) => lookup.unit)).size - 1), 4);
}

function chainRows(view, module) {
  const blocks = (m) => new Set(m.lookups.map((lookup) => lookup.block)).size;
  return section("Module chain", chainOf(module), (m) => itemRow(view, m, blocks(m) ? plural(blocks(m), "block") : "", m !== module));
}

function unitDetails(view, unit) {
  const left = leftRoots.get(unit.dir);
  const direct = new Set(readersOf(unit)), convertible = unit.lookups.some((lookup) => STATUSES.get(lookup.status) === "ready");
  return [el("h3", {}, unit.dir), el("p", {}, [!isPlain(unit) && "Unit", STATES.get(unit.state), unit.region].filter(Boolean).join(" · ")),
    unit.region_mismatch && el("p", {}, "Its provider or an input names another region than its directory. See tfrewire check."),
    left && [el("p", {}, left.detail), left.config && el("pre", {}, left.config)],
    unit.state === "plain" && el("pre", {}, `tfrewire adopt --only ${shellWord(unit.dir)} --dry-run`),
    convertible && !isPlain(unit) && el("pre", {}, `tfrewire convert ${shellWord(unit.dir)} --dry-run`),
    modules.has(unit.module) && chainRows(view, modules.get(unit.module)),
    section("Producers", unit.reads, (edge) => itemRow(view, edge.to, LINES.get(edge.line) + (edge.cross_region ? ", cross-region" : ""))),
    section("A change would touch", downstreamOf([unit]), (other) => itemRow(view, other, direct.has(other) ? "reads it" : "indirectly")),
    section("Lookups", unit.lookups, (lookup) => lookupCard(view, lookup))];
}

function moduleDetails(view, module) {
  const users = usersOf(module), downstream = downstreamOf(users), spread = new Set(users.map((unit) => unit.environment)).size;
  const producers = [...new Set(module.lookups.map((lookup) => units.get(lookup.producer)).filter(Boolean))], list = (item) => itemRow(view, item);
  return [el("h3", {}, module.dir), el("p", {}, `Module · a change would touch ${plural(users.length, "unit")} in ${plural(spread, "environment")}, and could reach ${downstream.length} more through their outputs.`),
    chainRows(view, module), section("Called by", module.callers, list, 6), section("Runs in", users, list, 6), section("Producers", producers, list, 6),
    section("Downstream", downstream, list, 6), blockCards(view, "Blocks", module.lookups)];
}

// planDetails answers "where do we start?" for whatever the filters leave.
function planDetails(view) {
  const matches = [...units.values()].filter((unit) => unitMatches(view, unit)), lookups = data.lookups.filter((lookup) => lookupMatches(view, lookup));
  const left = lookups.filter((lookup) => lookup.status !== "converted" && !lookup.accepted), filtered = view.q || view.status || view.reason || view.flag;
  const most = (index, keyOf) => [...groupBy(left, keyOf)].filter(([dir]) => index.has(dir)).sort(([, a], [, b]) => b.length - a.length).map(([dir, found]) => [index.get(dir), found.length]);
  const counted = ([item, n]) => itemRow(view, item, n), matching = new Set(matches.map((unit) => unit.dir));
  return [el("h3", {}, filtered ? "Matches" : view.env || "Whole repository"), el("p", {}, `${plural(matches.length, "unit")}, with ${plural(left.length, "lookup")} left.`),
    !filtered && matches.some(isPlain) && el("pre", {}, "tfrewire adopt --dry-run"),
    !filtered && left.some((lookup) => lookup.status !== "kept" && !lookup.root) && el("pre", {}, `tfrewire convert ${view.env ? `--env ${shellWord(view.env)} ` : ""}--dry-run`),
    filtered && section("Units", matches, (unit) => itemRow(view, unit)),
    view.q && section("Modules", [...modules.values()].filter((module) => mentions(view, module.dir)), (module) => itemRow(view, module)),
    !filtered && section("Regions", data.regions.filter((region) => !view.env || region.environment === view.env),
      (region) => el("p", {}, `${environmentName(region.environment)}/${region.name} · ${region.units ? plural(region.units, "unit") : "missing"}`)),
    section("Cycles", data.cycles.filter((cycle) => cycle.some((dir) => matching.has(dir))),
      (cycle) => el("div", { className: "card" }, cycle.map((dir, i) => (units.has(dir) ? itemRow(view, units.get(dir), i < cycle.length - 1 ? "reads" : "") : el("p", {}, dir)))), 3),
    section("Roots that adopt would leave", matches.filter((unit) => unit.state === "left"), (unit) => itemRow(view, unit, leftRoots.get(unit.dir).reason), 6),
    blockCards(view, "Blocks that need a person", left.filter((lookup) => lookup.status === "kept")),
    section("Modules by lookups left", most(modules, (lookup) => lookup.module), counted, 8),
    section("Producers by lookups left", most(units, (lookup) => lookup.producer), counted, 8)];
}

function showDetails(view) {
  const unit = units.get(view.unit), module = modules.get(view.module);
  fill("details", unit ? unitDetails(view, unit) : module ? moduleDetails(view, module) : planDetails(view));
  document.getElementById("details").scrollTop = 0;
}

function showFrame(view, drawn) {
  const hint = !drawn.states.size ? "No unit matches." : drawn.named ? "An arrow points at what is read. Choose a unit to follow it." : "Each square is a unit. Choose one, or an environment.";
  fill("crumbs", Object.entries(view).filter(([, value]) => value).map(([key, value]) => el("a", { href: hashOf({ ...view, [key]: "" }), title: "Remove" }, `${key === "q" ? "search" : key}: ${value} ×`)), el("span", {}, hint));
  const stroke = (line) => el("span", { className: "stroke", style: `color: var(--${line}); border-top-style: ${line === "lookup" || line === "undeclared" ? "dashed" : "solid"}` });
  fill("legend", [...STATES].filter(([state]) => drawn.states.has(state)).map(([state, text]) => el("span", {}, painted("dot", state), text)),
    drawn.states.has("module") && el("span", {}, painted("dot", "module"), "module (double border: holds a lookup)"),
    [...LINES].filter(([line]) => drawn.lines.has(line)).map(([line, text]) => el("span", {}, stroke(line), text)));
}
