// The pieces that the panels are made of. All is built from elements and text nodes, so a name is never read as markup.
import { fullName, kindOf } from "./model.js";
import { numeral, printable } from "./text.js";
import { choosing, hashOf } from "./view.js";

/** @import { Item } from "./model.js" */
/** @import { View } from "./view.js" */

/**
 * Content may nest, and what is false or undefined is left out.
 * @typedef {Node | string | false | undefined | Contents} Content
 * @typedef {{ [index: number]: Content, length: number }} Contents
 */

const MOST_LISTED = 12;

/** @param {Content} content @returns {(Node | string)[]} */
function nodesOf(content) {
  if (!content) return [];
  if (typeof content === "string" || content instanceof Node) return [content];
  return Array.from(content).flatMap(nodesOf);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Content[]} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties, ...content) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...nodesOf(content));
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`page.html has no #${id}`);
  return element;
}

/** @type {(id: string, ...content: Content[]) => void} */
export const fill = (id, ...content) => byId(id).replaceChildren(...nodesOf(content));

/** @param {Content[]} content */
export const paragraph = (...content) => el("p", {}, content);

/** @param {string | undefined} text */
export const code = (text) => text && el("pre", {}, text);

/** A long path wraps after a slash, and is never cut, since any part may tell it from the next. @param {string} path */
export const wrappable = (path) =>
  printable(path)
    .split(/(?<=\/)/)
    .map((part) => [part, el("wbr", {})]);

/** The title of the details, which takes the focus after a choice. @param {string} text */
export const heading = (text) => el("h2", { id: "heading", tabIndex: -1 }, wrappable(text));

/** @param {string} className @param {string} colour The name of a variable in style.css. */
export function painted(className, colour) {
  const element = el("span", { className });
  element.style.color = `var(--${colour})`;
  return element;
}

/**
 * @param {object} parts
 * @param {View} parts.to
 * @param {string} parts.name
 * @param {string} [parts.title]
 * @param {string} [parts.colour]
 * @param {Content} [parts.meter]
 * @param {string} [parts.note]
 */
export function row({ to, name, title = name, colour, meter, note }) {
  return el(
    "a",
    { className: "row", href: hashOf(to), title },
    colour && painted("dot", colour),
    el("span", { className: "name" }, wrappable(name)),
    meter,
    el("span", { className: "note" }, note),
  );
}

/** @type {(view: View, item: Item, note?: string) => HTMLElement} */
export const itemRow = (view, item, note) =>
  row({ to: choosing(view, item), name: fullName(item), title: item.dir, colour: kindOf(item), note });

/** @type {(...content: Content[]) => HTMLElement} */
export const card = (...content) => el("div", { className: "card", tabIndex: -1 }, content);

/**
 * Lists the first few items, and the rest on request.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} render
 * @returns {Content}
 */
export function listed(items, render, most = MOST_LISTED) {
  const more = el("button", { type: "button" }, `Show ${numeral(items.length - most)} more`);
  more.addEventListener("click", () => {
    const rest = items.slice(most).map((item) => render(item));
    more.replaceWith(...rest);
    rest[0]?.focus();
  });
  return [items.slice(0, most).map((item) => render(item)), items.length > most && more];
}

/**
 * Gives a list under a title, or nothing for an empty one.
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} render
 */
export function section(title, items, render, most = MOST_LISTED) {
  if (items.length === 0) return undefined;
  const list = el("section", {}, el("h3", {}, `${title} · ${numeral(items.length)}`), listed(items, render, most));
  list.dataset.list = title;
  return list;
}
