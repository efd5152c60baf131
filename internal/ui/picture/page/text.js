// Words and lists, with no knowledge of the repository.

export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** @param {number} n */
export const numeral = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string) => string} */
export const nounFor = (n, noun) => (n === 1 ? noun : `${noun}s`);

/** @type {(n: number, noun: string) => string} */
export const plural = (n, noun) => `${numeral(n)} ${nounFor(n, noun)}`;

/** @param {string} dir */
export const baseName = (dir) => dir.slice(dir.lastIndexOf("/") + 1);

/** Hides the characters that would break a line, or reorder it. @param {string} name */
export const printable = (name) => name.replace(/\p{C}/gu, "�");

/** Joins the parts that apply. @param {(string | false | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @type {<T>(items: Iterable<T>) => T[]} */
export const distinct = (items) => [...new Set(items)];

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, [T, ...T[]]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @type {<T, K>(items: Iterable<T>, keyOf: (item: T) => K) => [K, [T, ...T[]]][]} */
export const largestGroupsFirst = (items, keyOf) =>
  [...groupBy(items, keyOf)].sort(([, a], [, b]) => b.length - a.length);
