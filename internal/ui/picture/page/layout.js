// Layouts are computed here in one pass, since a force layout takes seconds on a large estate and differs each time.
// A layout gives its size, and sets x and y on each spot: its centre, from the top left corner.
import { groupBy } from "./text.js";

/**
 * @typedef {{ x: number, y: number, width: number }} Spot
 * @typedef {{ width: number, height: number }} Size
 * @typedef {Size & { spots: Spot[] }} Box
 */

export const NODE_HEIGHT = 26;
export const TILE = 20;
const ROW = 36;
const RANK_GAP = 64;
const COLUMN_GAP = 20;
const BOX_GAP = 56;
const BOX_TITLE = 12;

/**
 * Puts what is read before what reads it.
 * @param {Spot[]} spots
 * @param {(spot: Spot) => Spot[]} targetsOf
 */
function ranksOf(spots, targetsOf) {
  /** @type {Map<Spot, number>} */
  const ranks = new Map();
  /** @param {Spot} spot @returns {number} */
  const rankOf = (spot) => {
    const known = ranks.get(spot);
    if (known !== undefined) return known;
    // An edge that closes a cycle finds this, and so counts for nothing.
    ranks.set(spot, -1);
    const rank = 1 + Math.max(-1, ...targetsOf(spot).map(rankOf));
    ranks.set(spot, rank);
    return rank;
  };
  return [...groupBy(spots, rankOf)].sort(([a], [b]) => a - b).map(([, rank]) => rank);
}

/**
 * Lays spots out in columns, each next to the mean of what it points at. A long rank wraps.
 * @param {Spot[]} spots
 * @param {{ from: Spot, to: Spot }[]} links
 * @returns {Size}
 */
export function layered(spots, links) {
  const own = new Set(spots);
  const inner = links.filter((link) => own.has(link.from) && own.has(link.to));
  const outgoing = groupBy(inner, (link) => link.from);
  const linked = new Set(inner.flatMap((link) => [link.from, link.to]));
  const joined = spots.filter((spot) => linked.has(spot));
  /** @param {Spot} spot */
  const targetsOf = (spot) => outgoing.get(spot)?.map((link) => link.to) ?? [];
  /** @param {Spot} spot */
  const pullOn = (spot) => targetsOf(spot).reduce((sum, target, _, all) => sum + target.y / all.length, 0);

  const mostRows = Math.max(8, Math.ceil(Math.sqrt(joined.length) * 3));
  let left = 0;
  let height = 0;
  for (const rank of ranksOf(joined, targetsOf)) {
    rank.sort((a, b) => pullOn(a) - pullOn(b));
    const columns = Math.ceil(rank.length / mostRows);
    for (let c = 0; c < columns; c++) {
      const column = rank.filter((_, i) => i % columns === c);
      const width = Math.max(...column.map((spot) => spot.width));
      for (const [i, spot] of column.entries()) {
        spot.x = left + width / 2;
        spot.y = (i - (column.length - 1) / 2) * ROW;
      }
      left += width + (c === columns - 1 ? RANK_GAP : COLUMN_GAP);
      height = Math.max(height, column.length * ROW);
    }
  }
  for (const spot of joined) spot.y += height / 2;
  const loose = spots.filter((spot) => !linked.has(spot));
  return below({ width: Math.max(0, left - RANK_GAP), height }, loose);
}

/** Puts the spots that have no edge in a grid under the others. @param {Size} size @param {Spot[]} loose */
function below(size, loose) {
  if (loose.length === 0) return size;
  const cell = { width: Math.max(...loose.map((spot) => spot.width)) + 12, height: ROW };
  const top = size.height > 0 ? size.height + ROW / 2 : 0;
  const forSquare = Math.ceil(Math.sqrt((loose.length * ROW) / cell.width));
  const columns = Math.min(loose.length, Math.max(Math.floor(size.width / cell.width), forSquare));
  const rest = grid(loose, columns, cell, top);
  return { width: Math.max(size.width, rest.width), height: rest.height };
}

/** Lays spots out as a block of small squares. @param {Spot[]} spots */
export function tiled(spots) {
  const columns = Math.max(6, Math.ceil(Math.sqrt(spots.length * 1.6)));
  return grid(spots, columns, { width: TILE, height: TILE }, 0);
}

/** @type {(spots: Spot[], columns: number, cell: Size, top: number) => Size} */
function grid(spots, columns, cell, top) {
  for (const [i, spot] of spots.entries()) {
    spot.x = ((i % columns) + 0.5) * cell.width;
    spot.y = top + (Math.floor(i / columns) + 0.5) * cell.height;
  }
  return { width: columns * cell.width, height: top + Math.ceil(spots.length / columns) * cell.height };
}

/** Gives the corner of each box, in rows no wider than limit. @param {Box[]} boxes @param {number} limit */
function inRows(boxes, limit) {
  const corners = [];
  const size = { width: 0, height: 0 };
  let x = 0;
  let y = 0;
  for (const box of boxes) {
    if (x > 0 && x + box.width > limit) {
      x = 0;
      y = size.height + BOX_GAP + BOX_TITLE;
    }
    corners.push({ box, x, y });
    size.width = Math.max(size.width, x + box.width);
    size.height = Math.max(size.height, y + box.height);
    x += box.width + BOX_GAP;
  }
  return { corners, ...size };
}

/**
 * Moves the boxes into rows, as many to a row as shows them largest.
 * @param {Box[]} boxes
 * @param {number} aspect The width of the view, over its height.
 */
export function shelve(boxes, aspect) {
  /** @param {Size} size */
  const extent = (size) => Math.max(size.width / aspect, size.height);
  let best = inRows(boxes, 0);
  let limit = 0;
  for (const box of boxes) {
    limit += box.width + BOX_GAP;
    const tried = inRows(boxes, limit);
    if (extent(tried) < extent(best)) best = tried;
  }
  for (const { box, x, y } of best.corners) {
    for (const spot of box.spots) {
      spot.x += x;
      spot.y += y;
    }
  }
}
